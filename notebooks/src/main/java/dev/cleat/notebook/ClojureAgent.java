package dev.cleat.notebook;

import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.security.CodeSource;
import java.security.ProtectionDomain;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Internal: a Java agent that applies {@link CheckpointInserter} to the classes that Clojure
 * compiles. Clojure's compiler creates its own class loaders, so only an agent can intercept them.
 */
public final class ClojureAgent implements ClassFileTransformer {
  /** The classes behind infinite sequences. A loop over one may never call the code of a cell. */
  private static final Set<String> SEQUENCE_CLASSES =
      Set.of(
          "clojure/lang/Cycle",
          "clojure/lang/Iterate",
          "clojure/lang/LazySeq",
          "clojure/lang/LongRange",
          "clojure/lang/Range",
          "clojure/lang/Repeat");

  private ClojureAgent() {}

  /**
   * The entry point for {@code -javaagent}.
   *
   * @param options ignored
   * @param instrumentation the service with which the transformer is registered
   */
  public static void premain(@Nullable String options, Instrumentation instrumentation) {
    instrumentation.addTransformer(new ClojureAgent());
  }

  @Override
  public byte @Nullable [] transform(
      @Nullable ClassLoader loader,
      @Nullable String className,
      @Nullable Class<?> redefined,
      @Nullable ProtectionDomain domain,
      byte[] classFile) {
    if (loader == null || className == null || domain == null) {
      return null;
    }
    return SEQUENCE_CLASSES.contains(className)
            || isCompiledFromSource(loader, domain.getCodeSource())
        ? CheckpointInserter.insertCheckpoints(classFile)
        : null;
  }

  /** Compares the class loader by name, because this may run while the JVM loads that class. */
  private static boolean isCompiledFromSource(ClassLoader loader, @Nullable CodeSource codeSource) {
    return loader.getClass().getName().equals("clojure.lang.DynamicClassLoader")
        && (codeSource == null || codeSource.getLocation() == null);
  }
}
