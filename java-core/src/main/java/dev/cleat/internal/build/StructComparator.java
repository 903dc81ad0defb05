package dev.cleat.internal.build;

import dev.cleat.BuildException;
import dev.cleat.Type.Field;
import dev.cleat.internal.types.Codec;
import dev.cleat.internal.types.NumericCodec;
import dev.cleat.internal.types.StructCodec;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Compares the layout of one device struct with a host struct, by expressions that a {@link
 * TypeProbe} evaluates. A <em>path</em> names a field within the device struct, as in {@code
 * tags[0].id}.
 *
 * <p>A <em>flat array</em>, a one-dimensional host array of numbers, also matches a device array
 * with more dimensions and the same size. The comparison is repeated with one more subscript while
 * such an array's elements are not numbers on the device.
 */
final class StructComparator {
  /**
   * One property of a struct layout.
   *
   * @param expression computes the property on the device
   * @param description names the property in a message
   * @param isTypeCode whether the values are type codes, and not byte counts
   * @param flatArrayPath the path of the flat array whose element type this checks, or null
   */
  private record LayoutCheck(
      String expression,
      long hostValue,
      String description,
      boolean isTypeCode,
      @Nullable String flatArrayPath) {
    String formatValue(long value) {
      return isTypeCode ? TypeProbe.getTypeName(value) : Long.toString(value);
    }
  }

  /** Limits the builds for a type that can be subscripted without end. */
  private static final int MAX_FLAT_ARRAY_RANK = 8;

  private final TypeProbe probe;
  private final String typeName;
  private final StructCodec<?> hostStruct;
  private final List<LayoutCheck> checks = new ArrayList<>();

  /** The number of device dimensions of each flat array that has more than one, by its path. */
  private final Map<String, Integer> flatArrayRanks = new HashMap<>();

  StructComparator(TypeProbe probe, String typeName, StructCodec<?> hostStruct) {
    this.probe = probe;
    this.typeName = typeName;
    this.hostStruct = hostStruct;
  }

  /** Describes the first difference, if there is one. */
  Optional<String> findMismatch() {
    Optional<String> mismatch = Optional.empty();
    try {
      long[] deviceValues;
      do {
        deviceValues = evaluateChecks();
        mismatch = findFirstMismatch(deviceValues);
      } while (raiseFlatArrayRanks(deviceValues));
      if (mismatch.isEmpty() && hostStruct.hasPadding()) {
        checkNoExtraFields();
      }
      return mismatch;
    } catch (BuildException e) {
      // If a further subscript failed to build, the previous round's mismatch is the real one.
      return Optional.of(mismatch.orElseGet(() -> describeBuildFailure(e)));
    }
  }

  private long[] evaluateChecks() {
    checks.clear();
    addFieldChecks("", 0, hostStruct);
    addByteCheck("sizeof(" + typeName + ")", hostStruct.getByteSize(), "its size");
    return probe.evaluate("", checks.stream().map(LayoutCheck::expression).toList());
  }

  /** Adds a dimension to each flat array of non-numbers, and returns whether there was one. */
  private boolean raiseFlatArrayRanks(long[] deviceValues) {
    boolean isRaised = false;
    for (int i = 0; i < deviceValues.length; i++) {
      String path = checks.get(i).flatArrayPath;
      if (path != null && deviceValues[i] == TypeProbe.NON_NUMERIC_CODE) {
        int rank = flatArrayRanks.getOrDefault(path, 1);
        if (rank < MAX_FLAT_ARRAY_RANK) {
          flatArrayRanks.put(path, rank + 1);
          isRaised = true;
        }
      }
    }
    return isRaised;
  }

  private int getRank(Field field, String path) {
    return flatArrayRanks.getOrDefault(path, field.dimensions().size());
  }

  /** Adds checks for each field of {@code struct}, which is at {@code baseOffset}. */
  private void addFieldChecks(String pathPrefix, long baseOffset, StructCodec<?> struct) {
    for (int i = 0; i < struct.getFields().size(); i++) {
      Field field = struct.getFields().get(i);
      String path = pathPrefix + probe.toDeviceName(field.name());
      int rank = getRank(field, path);
      String elementPath = path + "[0]".repeat(rank);
      long offset = baseOffset + struct.getFieldOffset(i);
      if (Codec.of(field.type()) instanceof StructCodec<?> nested) {
        addFieldChecks(elementPath + ".", offset, nested);
      } else {
        long typeCode = NumericCodec.ALL.indexOf(Codec.of(field.type())) + 1L;
        String typeOf = "CLEAT_TYPE(__typeof__(" + formatMember(elementPath) + "))";
        String flatArrayPath = field.dimensions().size() == 1 ? path : null;
        checks.add(new LayoutCheck(typeOf, typeCode, "the type of " + path, true, flatArrayPath));
      }
      addSizeChecks(field, path);
      // A subscript in offsetof fails to build on a pointer, which must not pass for a dimension.
      String offsetOf =
          "__builtin_offsetof(" + typeName + ", " + (rank > 1 ? elementPath : path) + ")";
      addByteCheck(offsetOf, offset, "the offset of " + path);
    }
  }

  /** Adds checks for the size of a field, and for that of a row in each of its dimensions. */
  private void addSizeChecks(Field field, String path) {
    long bytes = StructCodec.computeFieldBytes(field);
    addByteCheck("sizeof(" + formatMember(path) + ")", bytes, "the size of " + path);
    for (int depth = 1; depth < field.dimensions().size(); depth++) {
      bytes /= field.dimensions().get(depth - 1);
      String rowPath = path + "[0]".repeat(depth);
      addByteCheck("sizeof(" + formatMember(rowPath) + ")", bytes, "the size of " + rowPath);
    }
  }

  private void addByteCheck(String expression, long hostBytes, String description) {
    checks.add(new LayoutCheck(expression, hostBytes, description, false, null));
  }

  private String formatMember(String path) {
    return "((" + typeName + "*) 0)->" + path;
  }

  private Optional<String> findFirstMismatch(long[] deviceValues) {
    for (int i = 0; i < deviceValues.length; i++) {
      LayoutCheck check = checks.get(i);
      String device = check.formatValue(deviceValues[i]);
      String host = check.formatValue(check.hostValue);
      if (!toStorageName(device).equals(toStorageName(host))) {
        return Optional.of(
            check.description + " is " + device + " on the device and " + host + " on the host");
      }
    }
    return Optional.empty();
  }

  /**
   * Throws {@link BuildException} if the device struct has a field in the host struct's padding,
   * which the host would overwrite with zeros.
   */
  private void checkNoExtraFields() {
    String declarations =
        """
        #pragma clang diagnostic error "-Wmissing-field-initializers"
        void cleat_count(%s* cleat_from) { %s cleat_to = %s; }
        """
            .formatted(typeName, typeName, formatInitializer("", hostStruct));
    probe.evaluate(declarations, List.of("0"));
  }

  /** Returns a C initializer that copies each of the host's fields from {@code cleat_from}. */
  private String formatInitializer(String pathPrefix, StructCodec<?> struct) {
    StringJoiner items = new StringJoiner(", ", "{", "}");
    for (Field field : struct.getFields()) {
      String path = pathPrefix + probe.toDeviceName(field.name());
      int rank = getRank(field, path);
      String elementPath = path + "[0]".repeat(rank);
      String item =
          Codec.of(field.type()) instanceof StructCodec<?> nested
              ? formatInitializer(elementPath + ".", nested)
              : "cleat_from->" + elementPath;
      items.add("{".repeat(rank) + item + "}".repeat(rank));
    }
    return items.toString();
  }

  private static String describeBuildFailure(BuildException failure) {
    Matcher missingField = Pattern.compile("no member named '([^']+)'").matcher(failure.log());
    return missingField.find()
        ? "it has no field " + missingField.group(1)
        : "it has additional fields, or fields of other types";
  }

  /** Signed matches unsigned, and char matches bool, as for the elements of buffers. */
  private static String toStorageName(String typeName) {
    return typeName.equals("bool") ? "char" : typeName.replaceFirst("^u", "");
  }
}
