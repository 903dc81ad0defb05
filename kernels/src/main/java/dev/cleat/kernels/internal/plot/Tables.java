package dev.cleat.kernels.internal.plot;

import dev.cleat.Buffer;
import dev.cleat.Device;
import dev.cleat.internal.util.Sizes;
import dev.cleat.kernels.internal.downsample.ColumnLayout;
import dev.cleat.kernels.internal.downsample.ScalarColumn;
import dev.cleat.kernels.internal.render.TableView;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/** Creates the tables of buffers, maps and devices. */
public final class Tables {
  /** The content of each cell in the row that represents omitted elements. */
  private static final String VERTICAL_ELLIPSIS = "⋮";

  private Tables() {}

  /**
   * Returns all elements or, if there are more than {@code maxRowCount}, the first and the last.
   */
  public static TableView ofBuffer(Buffer<?> buffer, int maxRowCount) {
    ColumnLayout layout = ColumnLayout.of(buffer.type());
    List<String> columnNames = new ArrayList<>(List.of("index"));
    for (ScalarColumn column : layout.columns()) {
      columnNames.add(column.name().isEmpty() ? "value" : column.name());
    }
    long length = buffer.length();
    boolean isTruncated = length > maxRowCount;
    int tailLength = maxRowCount / 2;
    List<List<Object>> rows =
        readRows(buffer, layout, 0, isTruncated ? maxRowCount - tailLength : length);
    if (isTruncated) {
      rows.add(Collections.nCopies(columnNames.size(), VERTICAL_ELLIPSIS));
      rows.addAll(readRows(buffer, layout, length - tailLength, length));
    }
    String caption = buffer.label() + ", " + Sizes.formatBytes(buffer.bytes());
    return TableView.of(caption, columnNames, rows, Captions.formatFootnotes(layout));
  }

  /** Returns a table with a row for each map and a column for each distinct key. */
  public static TableView ofMaps(Iterable<? extends Map<?, ?>> maps) {
    List<Map<?, ?>> leadingMaps = takeLeadingRows(maps);
    Set<Object> keys = new LinkedHashSet<>();
    leadingMaps.forEach(map -> keys.addAll(map.keySet()));
    List<Object> columns = keys.stream().limit(TableView.MAX_COLUMN_COUNT + 1).toList();
    List<List<?>> rows = new ArrayList<>();
    for (Map<?, ?> map : leadingMaps) {
      // A sorted or immutable map may throw on a lookup of another map's key. A HashMap does not.
      Map<?, ?> copy = new HashMap<>(map);
      rows.add(columns.stream().map(copy::get).toList());
    }
    return TableView.of("", columns, rows, List.of());
  }

  /** Returns a table with a row for each property in {@link Device#info}. */
  public static TableView ofDevice(Device device) {
    List<List<String>> rows = new ArrayList<>();
    device.info().forEach((key, value) -> rows.add(List.of(key, formatProperty(key, value))));
    return TableView.of("", List.of("property", "value"), rows, List.of());
  }

  /** Returns a table with a row for each device. */
  public static TableView ofDevices(Iterable<Device> devices) {
    List<Device> allDevices = Device.all();
    return TableView.of(
        "",
        List.of("index", "name", "kind", "units", "memory", "platform"),
        takeLeadingRows(devices).stream()
            .map(device ->
                List.of(
                    allDevices.indexOf(device),
                    device.name(),
                    device.kind(),
                    device.computeUnits(),
                    Sizes.formatBytes(device.globalMemory()),
                    device.platform().name().replace("Portable Computing Language", "PoCL")))
            .toList(),
        List.of());
  }

  /**
   * Returns the rows that a table shows, plus one so that it can detect truncation. {@code rows}
   * may be an infinite Clojure sequence.
   */
  public static <T> List<T> takeLeadingRows(Iterable<? extends T> rows) {
    List<T> leadingRows = new ArrayList<>();
    Iterator<? extends T> iterator = rows.iterator();
    while (leadingRows.size() <= TableView.MAX_ROW_COUNT && iterator.hasNext()) {
      leadingRows.add(iterator.next());
    }
    return leadingRows;
  }

  private static String formatProperty(String key, Object value) {
    if (value instanceof Long byteCount && key.matches(".*-memory|max-allocation|alignment")) {
      return Sizes.formatBytes(byteCount);
    }
    return value instanceof Collection<?> items
        ? items.stream()
            .map(String::valueOf)
            .collect(Collectors.joining(value instanceof List ? " × " : " "))
        : value.toString();
  }

  /** Returns a row for each element in the range: its index, followed by its scalars. */
  private static List<List<Object>> readRows(
      Buffer<?> buffer, ColumnLayout layout, long fromIndex, long toIndex) {
    List<List<Object>> rows = new ArrayList<>();
    for (long index = fromIndex; index < toIndex; index++) {
      rows.add(new ArrayList<>(List.of(index)));
    }
    for (ScalarColumn column : layout.columns()) {
      List<Object> values = column.readValues(buffer.slice(fromIndex, toIndex));
      for (int i = 0; i < rows.size(); i++) {
        rows.get(i).add(values.get(i));
      }
    }
    return rows;
  }
}
