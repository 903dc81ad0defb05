package dev.cleat.internal.ir.bytecode.capture;

import java.io.IOException;
import java.io.ObjectOutputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.lang.invoke.SerializedLambda;
import org.jspecify.annotations.Nullable;

/** Finds the implementation method of a serializable lambda, even in a module that is not open. */
public final class Lambdas {
  /** A stream that keeps the serialized form of the first object, and serializes nothing. */
  private static final class Interceptor extends ObjectOutputStream {
    private @Nullable Object serializedForm;

    Interceptor() throws IOException {
      super(OutputStream.nullOutputStream());
      enableReplaceObject(true);
    }

    @Override
    protected @Nullable Object replaceObject(Object object) {
      serializedForm = object;
      return null;
    }
  }

  private Lambdas() {}

  public static boolean isLambdaClass(Class<?> type) {
    return type.isHidden() && type.isSynthetic();
  }

  /** Returns the description of a serializable lambda or method reference. */
  public static SerializedLambda describe(Object lambda) {
    try (Interceptor stream = new Interceptor()) {
      stream.writeObject(lambda);
      if (stream.serializedForm instanceof SerializedLambda description) {
        return description;
      }
      throw new IllegalArgumentException(
          "Expected a lambda, but got an instance of " + lambda.getClass().getName() + ".");
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
