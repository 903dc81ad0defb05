package dev.cleat.kernels.internal.downsample;

import dev.cleat.Type;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * An element type, flattened into scalar columns.
 *
 * @param columns the first {@value #MAX_COLUMN_COUNT} columns
 * @param totalColumnCount the number of columns, including those that {@code columns} omits
 */
public record ColumnLayout(List<ScalarColumn> columns, long totalColumnCount) {
  private static final int MAX_COLUMN_COUNT = 16;

  public static ColumnLayout of(Type<?> elementType) {
    return elementType.offsets().isEmpty() ? flattenLanes(elementType) : flattenStruct(elementType);
  }

  /** Flattens a vector type, or a scalar type, which has one lane. */
  private static ColumnLayout flattenLanes(Type<?> type) {
    Type<?> scalarType = Type.named(type.name().replaceAll("\\d", ""));
    List<ScalarColumn> columns = new ArrayList<>();
    for (int lane = 0; lane < type.lanes(); lane++) {
      String laneName =
          type.lanes() > 4 ? "s" + Integer.toHexString(lane) : "xyzw".substring(lane, lane + 1);
      columns.add(
          new ScalarColumn(
              "", type.equals(scalarType) ? "" : laneName, scalarType, lane * scalarType.bytes()));
    }
    return new ColumnLayout(columns, columns.size());
  }

  private static ColumnLayout flattenStruct(Type<?> structType) {
    List<ScalarColumn> columns = new ArrayList<>();
    long totalColumnCount = 0;
    for (Map.Entry<Type.Field, Integer> fieldOffset : structType.offsets().entrySet()) {
      Type.Field field = fieldOffset.getKey();
      ColumnLayout fieldLayout = of(field.type());
      // A field that is not an array has length 0.
      int elementCount = Math.max(1, field.length());
      for (int i = 0; i < elementCount && columns.size() < MAX_COLUMN_COUNT; i++) {
        String path = field.name() + formatSubscripts(field.dimensions(), i);
        int byteOffset = fieldOffset.getValue() + i * field.type().bytes();
        for (ScalarColumn nested : fieldLayout.columns) {
          String name = nested.name().isEmpty() ? path : path + "." + nested.name();
          columns.add(
              new ScalarColumn(
                  field.name(), name, nested.scalarType(), byteOffset + nested.byteOffset()));
        }
      }
      totalColumnCount += elementCount * fieldLayout.totalColumnCount;
    }
    return new ColumnLayout(columns.stream().limit(MAX_COLUMN_COUNT).toList(), totalColumnCount);
  }

  /** Returns the subscripts of the element at a row-major index, such as {@code [1][2]}. */
  private static String formatSubscripts(List<Integer> dimensions, int flatIndex) {
    StringBuilder subscripts = new StringBuilder();
    int remainingIndex = flatIndex;
    for (int length : dimensions.reversed()) {
      subscripts.insert(0, "[" + remainingIndex % length + "]");
      remainingIndex /= length;
    }
    return subscripts.toString();
  }
}
