package dev.cleat.clj.semantics;

import dev.cleat.Type;
import dev.cleat.internal.ir.Array;
import java.util.List;

/**
 * A Clojure value at compile time. Only scalars exist on the device: a collection is the list of
 * its members, and a function is inlined.
 */
public interface Value {
  /** Returns the value's type for an error message, with an article. */
  String describeType();

  /** A keyword, without its colon. */
  record Keyword(String name) implements Value {
    @Override
    public String describeType() {
      return "the keyword :" + name;
    }
  }

  /** A closed-over element type. */
  record ElementType(Type<?> type) implements Value {
    @Override
    public String describeType() {
      return "the type " + type;
    }
  }

  /** A vector of fixed length. */
  record Vector(List<Value> items) implements Value {
    @Override
    public String describeType() {
      return "a vector of " + items.size() + (items.size() == 1 ? " item" : " items");
    }
  }

  /** A map from the names of keywords to values, which is how a struct appears. */
  record Struct(List<String> keys, List<Value> values) implements Value {
    /** Returns the index of {@code key}, or -1. Hyphens match underscores, as in struct fields. */
    int findKey(String key) {
      int index = keys.indexOf(key);
      for (int i = 0; index < 0 && i < keys.size(); i++) {
        if (toFieldName(keys.get(i)).equals(key) || keys.get(i).equals(toFieldName(key))) {
          index = i;
        }
      }
      return index;
    }

    /** Returns the name in OpenCL C of the struct field for a keyword. */
    static String toFieldName(String key) {
      return key.substring(key.indexOf('/') + 1).replace('-', '_');
    }

    @Override
    public String describeType() {
      return "a map with the keys " + keys.stream().map(key -> ":" + key).toList();
    }
  }

  /** A buffer, a Java array, or a local or private array. */
  record DeviceArray(Array array, Type<?> elementType, String name) implements Value {
    /** The name of a new array until it is bound. */
    public static final String ANONYMOUS = "array";

    @Override
    public String describeType() {
      return "the array " + name;
    }
  }

  /** A bit matrix, whose rows are {@code stride} 32-bit words apart. */
  record Bits(DeviceArray words, Numeric rows, Numeric columns, Numeric stride) implements Value {
    @Override
    public String describeType() {
      return "the bit matrix " + words.name();
    }
  }

  /** A closed-over value that the device cannot represent. Any use of it is an error. */
  record Unsupported(String name, String text) implements Value {
    @Override
    public String describeType() {
      return text;
    }
  }
}
