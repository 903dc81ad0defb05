package dev.cleat.bench.lambda;

import dev.cleat.KernelBody;
import dev.cleat.bench.harness.Tasks;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.Objects;
import java.util.Set;

/** Defines the classes of the lambdas again, so that Cleat has no compiled form of them. */
public final class ReloadingClassLoader extends ClassLoader {
  /** Their nested classes are reloaded too. */
  private static final Set<String> RELOADED_NAMES =
      Set.of(BufferLambdas.class.getName(), Formulas.class.getName());

  /** Creates a loader that has defined no class yet. */
  public ReloadingClassLoader() {
    super(BufferLambdas.class.getClassLoader());
  }

  /** Calls this loader's copy of {@link BufferLambdas#createBody}. */
  public KernelBody createBody(Algorithm algorithm, int size, List<?> buffers) {
    return (KernelBody)
        Tasks.callUnchecked(() ->
            loadClass(BufferLambdas.class.getName())
                .getMethod("createBody", Algorithm.class, int.class, List.class)
                .invoke(null, algorithm, size, buffers));
  }

  @Override
  protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
    if (RELOADED_NAMES.stream().noneMatch(name::startsWith)) {
      return super.loadClass(name, resolve);
    }
    Class<?> loaded = findLoadedClass(name);
    if (loaded != null) {
      return loaded;
    }
    try (InputStream input = getResourceAsStream(name.replace('.', '/') + ".class")) {
      byte[] bytes = Objects.requireNonNull(input, name).readAllBytes();
      return defineClass(name, bytes, 0, bytes.length);
    } catch (IOException e) {
      throw new ClassNotFoundException(name, e);
    }
  }
}
