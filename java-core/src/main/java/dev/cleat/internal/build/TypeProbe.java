package dev.cleat.internal.build;

import dev.cleat.internal.context.DeviceContext;
import dev.cleat.internal.driver.NativeKernel.ParameterInfo;
import dev.cleat.internal.types.NumericCodec;
import dev.cleat.internal.types.ScalarKind;
import dev.cleat.internal.types.StructCodec;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/**
 * Resolves a program's typedefs and compares its struct layouts with the host's. Drivers report
 * typedefs unresolved, and only the compiler evaluates macros and {@code #if} exactly. So the
 * program is built again with a {@link CompilerProbe} that evaluates constant expressions.
 *
 * <p>The probe identifies a numeric type by a <em>type code</em>: 1 + its index in the list of all
 * numeric types.
 */
public final class TypeProbe {
  private record LayoutKey(String deviceTypeName, StructCodec<?> hostStruct) {}

  private static final int VOID_CODE = -1;
  static final int NON_NUMERIC_CODE = 0;
  private static final int CHAR_CODE = 1;

  private final DeviceContext context;
  private final BuildRequest request;

  /** The element types in the kernel signatures that are not built-in types. */
  private final List<String> userTypeNames;

  private final Map<LayoutKey, Optional<String>> layoutMismatches = new HashMap<>();
  private long @Nullable [] userTypeCodes;
  private @Nullable Set<String> sourceIdentifiers;

  TypeProbe(
      DeviceContext context, BuildRequest request, Collection<List<ParameterInfo>> signatures) {
    this.context = context;
    this.request = request;
    this.userTypeNames =
        signatures.stream()
            .flatMap(List::stream)
            .filter(parameter -> !ParameterTypes.isOpaque(parameter))
            .map(ParameterTypes::getElementTypeName)
            .filter(name -> !name.equals("void") && NumericCodec.find(name).isEmpty())
            .distinct()
            .toList();
  }

  /** Returns the built-in type that {@code typeName} is an alias of, or else {@code typeName}. */
  public synchronized String resolveTypedef(String typeName) {
    int index = userTypeNames.indexOf(typeName);
    if (index < 0) {
      return typeName;
    }
    if (userTypeCodes == null) {
      userTypeCodes =
          evaluate("", userTypeNames.stream().map(name -> "CLEAT_TYPE(" + name + ")").toList());
    }
    return userTypeCodes[index] == NON_NUMERIC_CODE ? typeName : getTypeName(userTypeCodes[index]);
  }

  /** Describes the first difference between a device struct and a host struct, if there is one. */
  public synchronized Optional<String> findLayoutMismatch(
      String deviceTypeName, StructCodec<?> hostStruct) {
    return layoutMismatches.computeIfAbsent(
        new LayoutKey(deviceTypeName, hostStruct),
        _ -> new StructComparator(this, deviceTypeName, hostStruct).findMismatch());
  }

  /** Returns {@code mass_kg} for {@code massKg} if only the former occurs in the source. */
  String toDeviceName(String fieldName) {
    String snakeCase = fieldName.replaceAll("([a-z\\d])([A-Z])", "$1_$2").toLowerCase(Locale.ROOT);
    if (snakeCase.equals(fieldName)) {
      return fieldName;
    }
    if (sourceIdentifiers == null) {
      sourceIdentifiers = request.source().findIdentifiers();
    }
    return sourceIdentifiers.contains(snakeCase) && !sourceIdentifiers.contains(fieldName)
        ? snakeCase
        : fieldName;
  }

  static String getTypeName(long typeCode) {
    return switch ((int) typeCode) {
      case VOID_CODE -> "void";
      case NON_NUMERIC_CODE -> "not a number";
      default -> NumericCodec.ALL.get((int) typeCode - 1).getName();
    };
  }

  /** Evaluates {@code expressions} after the program's source and {@code declarations}. */
  long[] evaluate(String declarations, List<String> expressions) {
    StringBuilder text = new StringBuilder(request.source().text());
    // The user may have redefined a type's name, as in `#define float double`.
    NumericCodec.ALL.forEach(type -> text.append("\n#undef ").append(type.getName()));
    text.append("\n").append(declarations);
    text.append("\n#define CLEAT_TYPE(T) ").append(formatTypeCodeExpression());
    StringBuilder statements = new StringBuilder();
    for (int i = 0; i < expressions.size(); i++) {
      statements.append("cleat_answers[" + i + "] = " + expressions.get(i) + ";\n");
    }
    return CompilerProbe.evaluate(
        context, request, text.toString(), statements.toString(), expressions.size());
  }

  /** Returns a C expression for the type code of {@code T}, over the types the device supports. */
  private String formatTypeCodeExpression() {
    Set<String> extensions = context.getDevice().extensions;
    StringJoiner cases =
        new StringJoiner("", "({ typedef T cleat_type; ", NON_NUMERIC_CODE + "; })");
    cases.add(formatTypeCase("void", VOID_CODE)).add(formatTypeCase("signed char", CHAR_CODE));
    for (int i = 0; i < NumericCodec.ALL.size(); i++) {
      NumericCodec<?> type = NumericCodec.ALL.get(i);
      boolean isUnsupported =
          (type.getKind() == ScalarKind.DOUBLE && !extensions.contains("cl_khr_fp64"))
              || (type.getKind() == ScalarKind.HALF
                  && type.getLaneCount() > 1
                  && !extensions.contains("cl_khr_fp16"));
      if (!isUnsupported) {
        cases.add(formatTypeCase(type.getName(), i + 1));
      }
    }
    return cases.toString();
  }

  private static String formatTypeCase(String typeName, int typeCode) {
    return "__builtin_types_compatible_p(cleat_type, " + typeName + ") ? " + typeCode + " : ";
  }
}
