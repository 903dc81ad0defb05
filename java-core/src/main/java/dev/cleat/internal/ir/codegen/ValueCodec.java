package dev.cleat.internal.ir.codegen;

import dev.cleat.Type;
import dev.cleat.internal.types.Codec;
import dev.cleat.internal.types.NumericCodec;
import dev.cleat.internal.types.StructCodec;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;

/** Converts between a C value of a scalar, vector or struct type and the IR's scalars. */
final class ValueCodec {
  /** One scalar of a C value. A half in a struct is stored as its bits. */
  private record Member(String lvalue, boolean isHalfBits) {}

  private final HelperLibrary helpers;

  ValueCodec(HelperLibrary helpers) {
    this.helpers = helpers;
  }

  /** Returns the name of {@code type} as a parameter or a result. */
  static String formatType(Type<?> type) {
    return Codec.of(type).isHalf() ? type.name().replace("half", "float") : type.name();
  }

  /** Returns an expression for each scalar of the variable {@code name}. */
  List<String> formatReads(Type<?> type, String name) {
    return listMembers(type, name).stream()
        .map(m -> m.isHalfBits() ? AccessWriter.formatHalfLoad(helpers, m.lvalue()) : m.lvalue())
        .toList();
  }

  /**
   * Returns the statements that assign {@code values} to the scalars of the variable {@code name}.
   */
  String formatWrites(Type<?> type, String name, List<String> values) {
    List<Member> members = listMembers(type, name);
    StringJoiner statements = new StringJoiner(" ");
    for (int index = 0; index < members.size(); index++) {
      Member member = members.get(index);
      String value = values.get(index);
      String stored = member.isHalfBits() ? AccessWriter.formatHalfBits(helpers, value) : value;
      statements.add(member.lvalue() + " = " + stored + ";");
    }
    return statements.toString();
  }

  private static List<Member> listMembers(Type<?> type, String name) {
    List<Member> members = new ArrayList<>();
    addMembers(type, name, false, members);
    return members;
  }

  private static void addMembers(Type<?> type, String path, boolean isField, List<Member> members) {
    switch (Codec.of(type)) {
      case NumericCodec<?> numeric -> {
        for (int lane = 0; lane < type.lanes(); lane++) {
          if (isField && numeric.isHalf()) {
            members.add(new Member("((ushort*)&" + path + ")[" + lane + "]", true));
          } else {
            String suffix = type.lanes() == 1 ? "" : ".s" + Integer.toHexString(lane);
            members.add(new Member(path + suffix, false));
          }
        }
      }
      case StructCodec<?> struct -> {
        for (Type.Field field : struct.getFields()) {
          for (int item = 0; item < Math.max(1, field.length()); item++) {
            String member = path + "." + field.name() + formatSubscripts(field.dimensions(), item);
            addMembers(field.type(), member, true, members);
          }
        }
      }
    }
  }

  private static String formatSubscripts(List<Integer> dimensions, int item) {
    StringBuilder subscripts = new StringBuilder();
    int rest = item;
    for (int extent : dimensions.reversed()) {
      subscripts.insert(0, "[" + (rest % extent) + "]");
      rest /= extent;
    }
    return subscripts.toString();
  }
}
