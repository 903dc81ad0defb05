package dev.cleat;

import dev.cleat.internal.buffer.BufferStorage;
import dev.cleat.internal.buffer.ImageStorage;
import dev.cleat.internal.context.DeviceContext;
import dev.cleat.internal.launch.ApiUnwrapper;
import dev.cleat.internal.launch.CompiledKernel;
import dev.cleat.internal.launch.NdRange;
import org.jspecify.annotations.Nullable;

/** Gives internal packages access to the package-private state of the API classes. */
final class DefaultApiUnwrapper extends ApiUnwrapper {
  @Override
  public DeviceContext unwrapContext(Resource context) {
    return ((Context) context).state;
  }

  @Override
  public CompiledKernel unwrapKernel(Resource kernel) {
    return ((Kernel) kernel).compiled;
  }

  @Override
  public @Nullable BufferStorage<?> unwrapBuffer(@Nullable Object value) {
    return value instanceof BufferBacked backed ? backed.buffer().storage : null;
  }

  @Override
  public @Nullable BufferStorage<?> unwrapPlacement(@Nullable Object value) {
    return value instanceof Buffer.Placement placement ? placement.slice().storage : null;
  }

  @Override
  public @Nullable ImageStorage<?> unwrapImage(@Nullable Object value) {
    return value instanceof DeviceImage<?> image ? image.storage : null;
  }

  @Override
  public NdRange unwrapRange(Range range) {
    return range.toNdRange();
  }
}
