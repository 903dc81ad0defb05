package dev.cleat.internal.clc.ast;

import java.util.Locale;

/** The memory region of an object. */
public enum AddressSpace {
  /** No qualifier: private for a variable; for a pointee private, or generic in OpenCL C 2.0. */
  DEFAULT,
  PRIVATE,
  GLOBAL,
  LOCAL,
  CONSTANT,
  GENERIC;

  /** Returns the qualifier, such as {@code __global}, or an empty string for {@link #DEFAULT}. */
  public String getKeyword() {
    return this == DEFAULT ? "" : "__" + name().toLowerCase(Locale.ROOT);
  }
}
