package dev.cleat.lambda;

import java.io.Serializable;

/** The interface of a class that {@link MethodGenerator} writes. */
public interface GeneratedMethods extends Serializable {
  /** Calls the generated method with the index {@code method} on the other arguments. */
  long evaluate(int method, int i, long j, float f, double d, int id, int[] table);
}
