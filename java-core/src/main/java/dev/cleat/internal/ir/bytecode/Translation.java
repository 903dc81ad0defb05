package dev.cleat.internal.ir.bytecode;

import dev.cleat.internal.ir.IrBuilder;
import dev.cleat.internal.ir.IrLimitException;
import dev.cleat.internal.ir.bytecode.capture.CapturePlanner;
import dev.cleat.internal.ir.bytecode.classfile.ClassFiles;
import dev.cleat.internal.ir.bytecode.classfile.UnsupportedCodeException;
import dev.cleat.internal.ir.bytecode.value.ArrayAccess;
import dev.cleat.internal.ir.bytecode.value.CallStack;
import dev.cleat.internal.ir.bytecode.value.Emitter;
import dev.cleat.internal.ir.bytecode.value.Exceptions;
import dev.cleat.internal.ir.bytecode.value.HostValues;
import dev.cleat.internal.ir.bytecode.value.ObjectAccess;
import dev.cleat.internal.ir.bytecode.value.RecordElements;
import dev.cleat.internal.ir.bytecode.value.UnreachableSignal;
import dev.cleat.internal.ir.bytecode.value.ValueMerger;

/** The parts of one compilation, which emits into one builder. */
final class Translation {
  final IrBuilder builder;
  final ClassFiles classFiles = new ClassFiles();
  final Emitter emitter;
  final HostValues host;
  final ObjectAccess objects;
  final ArrayAccess arrays;
  final RecordElements records;
  final ValueMerger merger;
  final Exceptions exceptions;
  final Jumps jumps;
  final Arithmetic arithmetic;
  final Calls calls;

  Translation(IrBuilder builder, Object lambda, StackTraceElement origin) {
    this.builder = builder;
    this.emitter = new Emitter(builder, new CallStack(origin));
    this.host = new HostValues(emitter, new CapturePlanner(lambda));
    this.objects = new ObjectAccess(emitter, host, classFiles);
    this.arrays = new ArrayAccess(emitter, host);
    this.records = new RecordElements(emitter, objects, arrays);
    this.merger = new ValueMerger(emitter, objects);
    this.exceptions = new Exceptions(emitter);
    this.jumps = new Jumps(emitter, merger);
    this.arithmetic = new Arithmetic(emitter);
    this.calls = new Calls(this);
  }

  /**
   * Emits what {@code body} translates.
   *
   * @throws IllegalArgumentException if the code cannot run on a device
   */
  void run(Runnable body) {
    try {
      builder.emitAll(jumps.resolve(builder.collect(() -> UnreachableSignal.runUntilThrown(body))));
    } catch (UnsupportedCodeException e) {
      throw emitter.calls.createError(
          emitter.calls.hideLibraryDetails(String.valueOf(e.getMessage())), e.getCause());
    } catch (IrLimitException e) {
      String limit = String.valueOf(e.getMessage());
      throw emitter.calls.createError(
          "is too large. " + limit.substring(0, limit.length() - 1), null);
    }
  }
}
