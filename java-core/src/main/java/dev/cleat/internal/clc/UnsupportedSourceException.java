package dev.cleat.internal.clc;

import dev.cleat.internal.clc.SourceMap.Location;

/** Reports OpenCL C that a driver may accept, but that Cleat cannot analyse. */
public final class UnsupportedSourceException extends RuntimeException {
  private static final long serialVersionUID = 1;

  private final transient Location location;

  /** Creates an exception whose reason is a phrase, such as "it contains inline assembly". */
  public UnsupportedSourceException(String reason, Location location) {
    super(reason, null, false, false);
    this.location = location;
  }

  public String getReason() {
    return String.valueOf(getMessage());
  }

  public Location getLocation() {
    return location;
  }
}
