package dev.cleat.internal.clc.range;

import dev.cleat.internal.clc.ast.Expression;
import java.util.ArrayList;
import java.util.List;

/** Reads the named components of abstract vectors. */
final class Swizzles {
  private static final String COORDINATE_NAMES = "xyzw";
  private static final String COLOR_NAMES = "rgba";
  private static final String DIGITS = "0123";

  private Swizzles() {}

  static Value read(Value vector, Expression.Swizzle swizzle) {
    if (vector instanceof Value.Vector(var lanes)) {
      List<Integer> indices = listIndices(swizzle, lanes.size());
      if (!indices.isEmpty()) {
        return Conversions.createLanes(swizzle.type(), i -> lanes.get(indices.get(i)));
      }
    }
    return Value.UNKNOWN;
  }

  /** Returns the index of each component, or no index for a selection such as {@code lo}. */
  static List<Integer> listIndices(Expression.Swizzle swizzle, int laneCount) {
    String components = swizzle.components();
    boolean numeric = Character.toLowerCase(components.charAt(0)) == 's';
    var indices = new ArrayList<Integer>();
    for (char component : components.substring(numeric ? 1 : 0).toCharArray()) {
      int index =
          numeric
              ? DIGITS.indexOf(component)
              : Math.max(COORDINATE_NAMES.indexOf(component), COLOR_NAMES.indexOf(component));
      if (index < 0 || index >= laneCount) {
        return List.of();
      }
      indices.add(index);
    }
    return List.copyOf(indices);
  }
}
