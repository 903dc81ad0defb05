package dev.cleat.internal.clc.pass.bounds;

import dev.cleat.internal.clc.analysis.CheckSite;
import dev.cleat.internal.clc.analysis.CheckSites;

/**
 * The 32-bit code that identifies a fault. From the lowest bit on, it holds the site's index plus
 * one, the flag {@link #ELEMENT_INDEX}, and the index of the object or of the image dimension.
 */
final class FaultCode {
  static final int FLAG_SHIFT = Integer.bitCount(CheckSites.MAX_SITE_COUNT);
  static final int OBJECT_SHIFT = FLAG_SHIFT + 1;

  /** Set if the fault's index counts the elements of a kernel argument instead of bytes. */
  static final int ELEMENT_INDEX = 1 << FLAG_SHIFT;

  /** The object of a null or uninitialized pointer. */
  static final int NO_OBJECT = CheckSites.MAX_OBJECT_COUNT;

  /** The object of a pointer that was loaded from memory or converted from an integer. */
  static final int UNKNOWN_OBJECT = NO_OBJECT + 1;

  private FaultCode() {}

  /** Returns the OpenCL C literal of a code. */
  static String format(CheckSite site, int flags, int object) {
    return formatLiteral((site.index() + 1) | flags | (object << OBJECT_SHIFT));
  }

  static int getSiteIndex(int code) {
    return (code & CheckSites.MAX_SITE_COUNT) - 1;
  }

  static int getObjectIndex(int code) {
    return code >>> OBJECT_SHIFT;
  }

  private static String formatLiteral(int code) {
    return "0x" + Integer.toHexString(code) + "u";
  }
}
