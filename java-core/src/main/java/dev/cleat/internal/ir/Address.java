package dev.cleat.internal.ir;

import java.util.Objects;

/**
 * One scalar in an array. An access does not check it: a {@link Statement.Check} must come first.
 *
 * @param array the array
 * @param index the index of the element, of any integer type
 * @param field the index of the scalar in {@link ElementLayout#fields}
 */
public record Address(Array array, Expression index, int field) {
  public Address {
    TypeRules.require(index.type().isInteger(), "An index", index);
    Objects.checkIndex(field, array.layout().fields().size());
  }

  /** Returns the type of the value at this address. */
  public ScalarType type() {
    return array.layout().fields().get(field).type();
  }
}
