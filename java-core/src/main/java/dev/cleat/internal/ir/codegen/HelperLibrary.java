package dev.cleat.internal.ir.codegen;

import dev.cleat.internal.ir.Expression.Constant;
import dev.cleat.internal.ir.ScalarType;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.StringJoiner;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Instantiates those templates of {@code helpers.cl} that one function uses. */
final class HelperLibrary {
  private static final String PREFIX = "cleat_ir_";
  private static final String TEMPLATE_MARKER = "\n//: ";
  private static final Pattern HELPER_CALL = Pattern.compile("@(\\w+)\\(");
  private static final String PHILOX_MACRO = "CLEAT_PHILOX_ROUNDS";

  /** The templates, by their name and the category of their type, such as {@code abs signed}. */
  private static final Map<String, String> TEMPLATES = parseTemplates(readResource("helpers.cl"));

  private final Set<String> definedNames = new HashSet<>();
  private final StringBuilder definitions = new StringBuilder();

  /** Returns the definitions of the helpers that were requested, each with an include guard. */
  String getDefinitions() {
    return definitions.toString();
  }

  /** Returns whether there is a template {@code name} for {@code type}. */
  static boolean hasHelper(String name, ScalarType type) {
    return findTemplate(name, type) != null;
  }

  /** Defines the helper {@code name} for {@code type}, and returns its name in OpenCL C. */
  String requireHelper(String name, ScalarType type) {
    return requireHelper(name, type, "");
  }

  /** As {@link #requireHelper(String, ScalarType)}, with {@code variant} for {@code $VARIANT}. */
  String requireHelper(String name, ScalarType type, String variant) {
    String fullName =
        PREFIX + name + (variant.isEmpty() ? "" : "_" + variant) + "_" + type.getTypeName();
    if (definedNames.add(fullName)) {
      Matcher calls =
          HELPER_CALL.matcher(instantiate(selectTemplate(name, type, variant), type, variant));
      String text =
          calls.replaceAll(call -> {
            String callee = call.group(1);
            return requireHelper(callee, type, callee.startsWith("atomic_") ? variant : "") + "(";
          });
      if (text.contains(PHILOX_MACRO)) {
        definitions.append(readResource("philox_rounds.h"));
      }
      String guard = fullName.toUpperCase(Locale.ROOT);
      definitions.append("#ifndef ").append(guard).append("\n#define ").append(guard);
      definitions.append("\nstatic inline __attribute__((always_inline))\n");
      definitions.append(text.replace("$NAME", fullName)).append("\n#endif\n");
    }
    return fullName;
  }

  @SuppressWarnings("BadInstanceof") // A type pattern tests for null and binds the value.
  private static String selectTemplate(String name, ScalarType type, String variant) {
    for (String candidate : List.of(name + "_" + variant, name)) {
      if (findTemplate(candidate, type) instanceof String template) {
        return template;
      }
    }
    // An update such as atomic_min with no template of its own is atomic_update around min.
    String update = findTemplate(name.substring(0, name.indexOf('_')) + "_update", type);
    return Objects.requireNonNull(update, name)
        .replace("$OPERATION", name.substring(name.lastIndexOf('_') + 1));
  }

  private static String instantiate(String template, ScalarType type, String variant) {
    boolean isWide = type.getBitCount() == Long.SIZE;
    String text =
        template
            .replace("$VARIANT", variant)
            .replace("$T", type.getTypeName())
            .replace("$U", type.toUnsigned().getTypeName())
            .replace("$W", isWide ? "ulong" : "uint")
            .replace("$BITS", Integer.toString(type.getBitCount()))
            .replace("$ATOMIC", isWide ? "atom" : "atomic");
    if (type.isFloatingPoint()) {
      return text.replace("$FRACTION_BITS", isWide ? "52" : "23")
          .replace("$BIAS", isWide ? "1023" : "127");
    }
    return text.replace("$MIN", Literals.format(new Constant(type, type.getMinValue())))
        .replace("$MAX", Literals.format(new Constant(type, type.getMaxValue())));
  }

  private static @Nullable String findTemplate(String name, ScalarType type) {
    List<String> categories =
        type.isFloatingPoint()
            ? List.of(type.getTypeName(), "real")
            : List.of(
                type.getTypeName(), type.isSignedInteger() ? "signed" : "unsigned", "integer");
    for (String category : categories) {
      String template = TEMPLATES.get(name + " " + category);
      if (template != null) {
        return template;
      }
    }
    return null;
  }

  private static Map<String, String> parseTemplates(String text) {
    Map<String, String> templates = new HashMap<>();
    String[] sections = text.split(TEMPLATE_MARKER, -1);
    for (int index = 1; index < sections.length; index++) {
      List<String> lines = sections[index].lines().toList();
      StringJoiner template = new StringJoiner("\n");
      for (String line : lines.subList(1, lines.size())) {
        if (!line.isBlank() && !line.startsWith("//")) {
          template.add(line);
        }
      }
      String[] header = lines.getFirst().split(" ", -1);
      for (int category = 1; category < header.length; category++) {
        templates.put(header[0] + " " + header[category], template.toString());
      }
    }
    return templates;
  }

  private static String readResource(String name) {
    try (InputStream input = HelperLibrary.class.getResourceAsStream(name)) {
      return new String(Objects.requireNonNull(input, name).readAllBytes(), StandardCharsets.UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
