/// Tuned kernels for arrays, bit matrices and hashing, with views and multi-device launches.
///
/// The module is open because an `#include` finds its OpenCL C headers through a class loader,
/// which reads resources only from open packages.
// Error Prone does not attach the comment to an open module, and dev.cleat.clj is compiled later.
@SuppressWarnings({"NotJavadoc", "module"})
open module dev.cleat.kernels {
  requires transitive dev.cleat;
  requires de.siegmar.fastcsv;

  exports dev.cleat.array;
  exports dev.cleat.bits;
  exports dev.cleat.hash;
  exports dev.cleat.split;
  exports dev.cleat.tensor;
  exports dev.cleat.view;
  exports dev.cleat.kernels.internal.fusion to
      dev.cleat.clj;
}
