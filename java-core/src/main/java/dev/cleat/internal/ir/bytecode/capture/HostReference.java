package dev.cleat.internal.ir.bytecode.capture;

import org.jspecify.annotations.Nullable;

/**
 * A host value that each launch reads again. A {@link CapturePlanner} has one for each access path.
 * The class of an object, and whether it is null, are the same in all launches of one compilation.
 */
public final class HostReference {
  final int index;
  private final String name;
  private final @Nullable Object value;

  HostReference(int index, String name, @Nullable Object value) {
    this.index = index;
    this.name = name;
    this.value = value;
  }

  /** Returns the name of the variable or field, for messages. */
  public String getName() {
    return name;
  }

  /** Returns the value at the time of compilation, with a primitive boxed. */
  public @Nullable Object getValue() {
    return value;
  }
}
