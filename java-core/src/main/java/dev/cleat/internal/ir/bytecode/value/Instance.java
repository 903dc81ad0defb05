package dev.cleat.internal.ir.bytecode.value;

import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;

/**
 * An object that is flattened to its fields: a record, a box, or an instance of a class with final
 * fields. Only its constructor changes it. It has no identity on the device.
 */
public final class Instance implements Value {
  private final Class<?> type;
  private final Map<String, Value> fields = new LinkedHashMap<>();

  public Instance(Class<?> type) {
    this.type = type;
  }

  /** Returns the key of a field, which distinguishes it from one that it hides. */
  public static String createKey(Class<?> declaringClass, String name) {
    return declaringClass.getName() + "." + name;
  }

  public Class<?> getType() {
    return type;
  }

  /** Returns the mutable map of the assigned fields, by key. */
  public Map<String, Value> getFields() {
    return fields;
  }

  /** Returns the value of a field that this object's own class declares. */
  public Value getField(String name) {
    return Objects.requireNonNull(fields.get(createKey(type, name)));
  }

  /** Assigns a field that this object's own class declares, and returns this object. */
  public Instance setField(String name, Value value) {
    fields.put(createKey(type, name), value);
    return this;
  }
}
