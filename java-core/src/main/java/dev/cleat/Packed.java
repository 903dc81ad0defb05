package dev.cleat;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Gives a record's struct, or one of its fields, {@code __attribute__((packed))}. No padding then
 * precedes the fields. See {@link Type#struct(Class)}.
 *
 * {@snippet :
 * @Packed
 * record Header(byte tag, int length) {} // 5 bytes
 * }
 */
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.TYPE, ElementType.RECORD_COMPONENT})
public @interface Packed {}
