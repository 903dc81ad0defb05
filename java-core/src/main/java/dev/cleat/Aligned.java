package dev.cleat;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Gives a record's struct, or one of its fields, {@code __attribute__((aligned(n)))}. It raises the
 * alignment, and lowers it only together with {@link Packed}. See {@link Type#struct(Class)}.
 *
 * {@snippet :
 * @Aligned(16)
 * record Point(float x, float y, float z) {} // 16 bytes
 * }
 */
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.TYPE, ElementType.RECORD_COMPONENT})
public @interface Aligned {
  /** {@return the minimum alignment in bytes, a power of two} */
  int value();
}
