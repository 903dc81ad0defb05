package dev.cleat.kernels.internal.io.edgelist;

import dev.cleat.kernels.internal.io.text.FieldList;
import java.util.List;

/** Converts a field of the current row to the index of a node, as a number or as a name. */
final class NodeParser {
  private final EdgeListRows rows;
  private final FieldList fields;
  private final EdgeListOptions options;
  private final boolean hasNames;
  private final NameTable names = new NameTable();

  NodeParser(EdgeListRows rows, EdgeListOptions options, boolean sampleHasNames) {
    this.rows = rows;
    this.fields = rows.getFields();
    this.options = options;
    this.hasNames = options.hasNames != null ? options.hasNames : sampleHasNames;
  }

  boolean hasNames() {
    return hasNames;
  }

  List<String> getNames() {
    return names.toList();
  }

  /** Returns the index of the node in a field of the current row. */
  long parseNode(int field) {
    return hasNames ? parseName(field) : parseNumber(field);
  }

  private long parseNumber(int field) {
    long number = fields.parseUnsigned(field);
    number = number >= 0 ? number : FieldType.parseUnsignedInteger(fields.get(field));
    if (number < options.firstNodeNumber) {
      rows.getLines().checkEncoding();
      throw rows.createError(
          "The node %s is not an integer of at least %s. If nodes are names, set the option names."
              .formatted(fields.quoteField(field), options.firstNodeNumber));
    }
    return Math.min(number - options.firstNodeNumber, Long.MAX_VALUE - 1);
  }

  private int parseName(int field) {
    int knownCount = names.size();
    int index = names.internName(fields.getView(field));
    if (index == knownCount) {
      checkNewName(field);
    }
    return index;
  }

  /** Rejects a name that suggests that the row was split or interpreted incorrectly. */
  private void checkNewName(int field) {
    rows.getLines().checkEncoding();
    String name = fields.get(field);
    if (name.isEmpty() || name.contains("\n")) {
      throw rows.createError(
          "The name %s is empty or spans lines. Check that the quotes in this row are closed."
              .formatted(fields.quoteField(field)));
    }
    if (options.hasNames != null || fields.isQuoted(field)) {
      return;
    }
    if (field == fields.size() - 1 && FieldType.TRAILING_COMMENT.matcher(name).find()) {
      throw rows.createError(
          fields.quoteField(field)
              + " may end in a comment. Remove it, or put quotes around the name.");
    }
    if (field == 0
        && name.endsWith(":")
        && FieldType.of(name.substring(0, name.length() - 1)).isNumber()) {
      throw rows.createError(
          fields.quoteField(field)
              + " may be a node's number. Remove the colon, or set the option names to keep it.");
    }
    if (rows.getSeparator() != '\t' && hasUnmatchedBracket(name)) {
      throw rows.createError(
          ("The name %s has an unmatched bracket, and may have been split at a separator. Put"
                  + " quotes around it, or set the option names to keep it as it is.")
              .formatted(fields.quoteField(field)));
    }
  }

  private static boolean hasUnmatchedBracket(String name) {
    return name.contains("(") != name.contains(")")
        || name.contains("[") != name.contains("]")
        || name.contains("{") != name.contains("}");
  }
}
