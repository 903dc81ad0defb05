package dev.cleat.internal.ir.bytecode;

import java.io.Serializable;
import java.lang.ref.WeakReference;
import java.util.ConcurrentModificationException;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The compilations of each lambda. They are stored in the lambda's class, so they keep no class
 * loader alive.
 */
public final class LambdaCache {
  /**
   * A compiled lambda and the current values of its captures.
   *
   * @param code the compilation
   * @param captures one value for each capture parameter: a boxed primitive, a buffer, a Java array
   *     or a {@link NestedArray}
   */
  @SuppressWarnings("ArrayRecordComponent") // It is created for each launch, and never compared.
  public record Binding(CompiledLambda code, Object[] captures) {}

  /** The number of compilations that are kept for one lambda, the newest first. */
  private static final int MAX_VARIANT_COUNT = 16;

  private static final ClassValue<LambdaCache> CACHES =
      new ClassValue<>() {
        @Override
        protected LambdaCache computeValue(Class<?> type) {
          return new LambdaCache();
        }
      };

  private volatile List<Supplier<@Nullable CompiledLambda>> variants = List.of();

  private LambdaCache() {}

  /**
   * Compiles a serializable lambda, or an instance of a class with one functional interface, unless
   * a compilation suits its captures.
   *
   * @throws IllegalArgumentException if the code cannot run on a device
   */
  public static Binding bind(Serializable lambda, LambdaSignature signature) {
    LambdaCache cache = CACHES.get(lambda.getClass());
    List<Supplier<@Nullable CompiledLambda>> known = cache.variants;
    for (int i = 0; i < known.size(); i++) {
      CompiledLambda code = known.get(i).get();
      Object[] captures = code == null ? null : code.readCaptures(lambda, signature);
      if (code != null && captures != null) {
        return new Binding(code, captures);
      }
    }
    CompiledLambda code = LambdaCompiler.compile(lambda, signature);
    cache.add(
        code.refersToOtherLoader(lambda.getClass()) ? new WeakReference<>(code)::get : () -> code);
    Object[] captures = code.readCaptures(lambda, signature);
    if (captures == null) {
      throw new ConcurrentModificationException(
          "A field that the lambda reads was changed while the lambda was being compiled.");
    }
    return new Binding(code, captures);
  }

  private synchronized void add(Supplier<@Nullable CompiledLambda> variant) {
    variants =
        Stream.concat(Stream.of(variant), variants.stream()).limit(MAX_VARIANT_COUNT).toList();
  }
}
