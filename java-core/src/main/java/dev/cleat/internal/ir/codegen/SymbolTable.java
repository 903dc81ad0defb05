package dev.cleat.internal.ir.codegen;

import dev.cleat.internal.ir.Array;
import dev.cleat.internal.ir.ElementLayout;
import dev.cleat.internal.ir.Expression.ScalarParameter;
import dev.cleat.internal.ir.Expression.Variable;
import dev.cleat.internal.ir.Parameter;
import dev.cleat.internal.ir.ScalarType;
import dev.cleat.internal.types.ScalarKind;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;

/**
 * Names the variables, parameters, arrays and structs of a function, and records which are used.
 */
final class SymbolTable {
  private static final int DECLARATORS_PER_LINE = 8;

  /** The alignment beyond which no load is wider. */
  private static final int MAX_USEFUL_ALIGNMENT = 16;

  /** An element type that is not a scalar, with the indices of the fields that are accessed. */
  private record Struct(String name, SortedSet<Integer> usedFields) {}

  private final String functionName;
  private final Map<Integer, String> userNames;
  private final Map<Integer, Integer> ordinalsById = new HashMap<>();
  private final BitSet usedIds = new BitSet();
  private final BitSet usedLengthIds = new BitSet();
  private final Map<ScalarType, List<String>> variablesByType = new TreeMap<>();
  private final List<Array> fixedArrays = new ArrayList<>();
  private final Map<ElementLayout, Struct> structs = new LinkedHashMap<>();
  private final Map<Integer, Struct> structsByArrayId = new HashMap<>();

  /** Creates a table that uses {@code userNames}, by ID, in place of the letters of names. */
  SymbolTable(String functionName, Map<Integer, String> userNames) {
    this.functionName = functionName;
    this.userNames = userNames;
  }

  boolean isUsed(Parameter parameter) {
    return usedIds.get(parameter.id());
  }

  boolean isLengthUsed(Array array) {
    return usedLengthIds.get(array.id());
  }

  List<Array> getFixedArrays() {
    return fixedArrays;
  }

  String useVariable(Variable variable) {
    String name = formatName("v", variable.id());
    if (markUsed(variable.id())) {
      variablesByType.computeIfAbsent(variable.type(), _ -> new ArrayList<>()).add(name);
    }
    return name;
  }

  String useParameter(ScalarParameter parameter) {
    usedIds.set(parameter.id());
    return formatName("p", parameter.id());
  }

  String useArray(Array array) {
    if (markUsed(array.id()) && !array.isParameter()) {
      fixedArrays.add(array);
    }
    return formatName("a", array.id());
  }

  String useLength(Array array) {
    usedLengthIds.set(array.id());
    return array.isParameter() ? formatName("a", array.id()) + "_length" : array.length() + "L";
  }

  /** Returns the member access that selects {@code field} from an element of {@code array}. */
  String useField(Array array, int field) {
    if (array.layout().isScalar()) {
      return "";
    }
    getStruct(array).usedFields().add(field);
    return ".f" + field;
  }

  /** Returns the type of an element of {@code array}, with its address space. */
  String formatElementType(Array array) {
    ElementLayout layout = array.layout();
    String name =
        layout.isScalar()
            ? formatStorageType(layout.fields().getFirst().kind())
            : getStruct(array).name();
    return formatSpace(array) + " " + name;
  }

  static String formatSpace(Array array) {
    return array.space().name().toLowerCase(Locale.ROOT);
  }

  /** Returns the declarations of the fixed arrays and the variables. */
  String formatDeclarations() {
    StringBuilder text = new StringBuilder();
    for (Array array : fixedArrays) {
      text.append("  ").append(formatElementType(array)).append(' ').append(useArray(array));
      text.append('[').append(Math.max(1, array.length())).append("];\n");
    }
    variablesByType.forEach((type, names) -> {
      for (int start = 0; start < names.size(); start += DECLARATORS_PER_LINE) {
        List<String> line =
            names.subList(start, Math.min(names.size(), start + DECLARATORS_PER_LINE));
        text.append("  ").append(type.getTypeName()).append(' ');
        text.append(String.join(" = 0, ", line)).append(" = 0;\n");
      }
    });
    return text.toString();
  }

  /**
   * Returns the typedefs of the structs, in which padding replaces the unused fields.
   *
   * @param startsAtMemoryObject whether each array starts where its memory object does. NVIDIA's
   *     are aligned, so that it can load several fields at once.
   */
  String formatTypedefs(boolean startsAtMemoryObject) {
    StringBuilder text = new StringBuilder();
    structs.forEach((layout, struct) -> {
      text.append("typedef struct {\n");
      int end = 0;
      boolean isPacked = false;
      for (int index : struct.usedFields()) {
        ElementLayout.Field field = layout.fields().get(index);
        int size = field.kind().getByteSize();
        appendPadding(text, end, field.offset());
        text.append("  " + formatStorageType(field.kind()) + " f" + index + ";\n");
        end = field.offset() + size;
        isPacked |= field.offset() % size != 0 || layout.byteSize() % size != 0;
      }
      appendPadding(text, end, layout.byteSize());
      text.append(isPacked ? "} __attribute__((packed))" : "}");
      if (startsAtMemoryObject && !isPacked) {
        int alignment = Math.min(MAX_USEFUL_ALIGNMENT, Integer.lowestOneBit(layout.byteSize()));
        text.append("\n#ifdef __NV_CL_C_VERSION\n");
        text.append("__attribute__((aligned(" + alignment + ")))\n#endif\n");
      }
      text.append(' ').append(struct.name()).append(";\n");
    });
    return text.toString();
  }

  private static void appendPadding(StringBuilder text, int start, int end) {
    if (start < end) {
      text.append("  uchar padding" + start + "[" + (end - start) + "];\n");
    }
  }

  private Struct getStruct(Array array) {
    return structsByArrayId.computeIfAbsent(
        array.id(),
        _ ->
            structs.computeIfAbsent(
                array.layout(),
                _ -> new Struct(functionName + "_element" + structs.size(), new TreeSet<>())));
  }

  private static String formatStorageType(ScalarKind kind) {
    return switch (kind) {
      case BOOL -> "uchar";
      case HALF -> "ushort";
      default -> kind.getTypeName();
    };
  }

  private boolean markUsed(int id) {
    boolean isNew = !usedIds.get(id);
    usedIds.set(id);
    return isNew;
  }

  private String formatName(String letter, int id) {
    String userName = userNames.get(id);
    return (userName == null ? letter : toIdentifier(userName) + "_") + getOrdinal(id);
  }

  /**
   * Returns the number that stands for {@code id} in the text. IDs are numbered by their first use,
   * so that code which a front end has discarded does not change the text.
   */
  int getOrdinal(int id) {
    return ordinalsById.computeIfAbsent(id, _ -> ordinalsById.size());
  }

  /** Replaces each character of {@code name} that an identifier cannot have. */
  static String toIdentifier(String name) {
    return name.replaceAll("\\W|^(?=\\d)|^$", "_");
  }
}
