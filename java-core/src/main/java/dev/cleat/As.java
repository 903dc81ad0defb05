package dev.cleat;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Specifies the OpenCL type of a record component where its Java type does not determine it: for an
 * unsigned integer, a half, a vector or an array. See {@link Type#struct(Class)}.
 *
 * <pre>{@code
 * record Particle(
 *     @As("float4") float[] position, @As("uint") int id, @As(length = 8) int[] neighbors) {}
 * }</pre>
 */
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.RECORD_COMPONENT)
public @interface As {
  /** {@return the name of a scalar or vector type, or "" to derive it from the Java type} */
  String value() default "";

  /** {@return the number of elements if the field is an array in OpenCL C, else 0} */
  int length() default 0;

  /**
   * Specifies a multi-dimensional array, in place of {@link #length}. The component is either an
   * array with as many dimensions, or one flat array in row-major order.
   *
   * @return the length of each dimension, outermost first, as in {@code {3, 4}} for {@code [3][4]}
   */
  int[] dimensions() default {};
}
