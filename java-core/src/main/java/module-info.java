/// Devices, memory and kernels: the core of Cleat.
///
/// The module is open because it loads its OpenCL C resources through a class loader.
// JOCL and TwelveMonkeys are automatic modules, and the kernels module is compiled after this one.
@SuppressWarnings({"requires-automatic", "requires-transitive-automatic", "module"})
open module dev.cleat {
  requires transitive java.desktop;
  requires transitive jocl;
  requires static transitive org.jspecify;
  requires com.twelvemonkeys.imageio.metadata;
  requires jdk.management;

  exports dev.cleat;
  exports dev.cleat.diagnose;
  exports dev.cleat.internal.io to
      dev.cleat.kernels;
  exports dev.cleat.internal.ir to
      dev.cleat.clj,
      dev.cleat.kernels;
  exports dev.cleat.internal.ir.bytecode to
      dev.cleat.clj,
      dev.cleat.kernels;
  exports dev.cleat.internal.ir.bytecode.capture to
      dev.cleat.kernels;
  exports dev.cleat.internal.ir.codegen to
      dev.cleat.kernels;
  exports dev.cleat.internal.ir.pass to
      dev.cleat.kernels;
  exports dev.cleat.internal.ir.range to
      dev.cleat.kernels;
  exports dev.cleat.internal.partition to
      dev.cleat.kernels;
  exports dev.cleat.internal.range to
      dev.cleat.clj,
      dev.cleat.kernels;
  exports dev.cleat.internal.types to
      dev.cleat.kernels;
  exports dev.cleat.internal.util to
      dev.cleat.kernels;
  exports dev.cleat.internal.parallel to
      dev.cleat.clj,
      dev.cleat.kernels;
  exports dev.cleat.internal.fault.layout to
      dev.cleat.kernels;
  exports dev.cleat.internal.lambda to
      dev.cleat.kernels;
}
