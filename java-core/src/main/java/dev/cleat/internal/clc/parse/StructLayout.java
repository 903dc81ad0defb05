package dev.cleat.internal.clc.parse;

import dev.cleat.internal.clc.ast.CType;
import dev.cleat.internal.clc.ast.QualifiedType;
import dev.cleat.internal.clc.ast.Types;
import dev.cleat.internal.util.Sizes;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;

/** Computes the offsets, size and alignment of a struct or union, as far as the host can. */
final class StructLayout {
  /** A member with the attributes of its declaration. */
  record Member(String name, QualifiedType type, Attributes attributes) {}

  /** A larger member or alignment makes the layout unknown, so that no offset overflows. */
  private static final long MAX_BYTES = 1L << 36;

  private StructLayout() {}

  /** Completes {@code struct}. Its layout is unknown if {@code hasPackPragma} is set. */
  static void define(
      CType.Struct struct, List<Member> members, Attributes attributes, boolean hasPackPragma) {
    List<CType.Field> fields = new ArrayList<>();
    boolean isKnown = !hasPackPragma;
    long size = 0;
    long alignment = 1;
    for (Member member : members) {
      boolean isPacked = attributes.contains("packed") || member.attributes().contains("packed");
      long natural = isPacked ? 1 : Types.getAlignment(member.type()).orElse(-1);
      isKnown &= isValid(natural) && isValid(member.attributes().getAlignment());
      long memberAlignment = isKnown ? Math.max(natural, member.attributes().getAlignment()) : 1;
      long offset = struct.isUnion() ? 0 : Sizes.roundUp(size, Math.max(1, memberAlignment));
      fields.add(new CType.Field(member.name(), member.type(), toOptional(isKnown, offset)));
      long memberSize = Types.getSize(member.type().type()).orElse(-1);
      isKnown &= isValid(memberSize);
      size = Math.max(size, offset + memberSize);
      alignment = Math.max(alignment, memberAlignment);
    }
    isKnown &= isValid(attributes.getAlignment());
    alignment = Math.max(alignment, attributes.getAlignment());
    struct.define(
        fields,
        toOptional(isKnown, Sizes.roundUp(size, alignment)),
        toOptional(isKnown, alignment));
  }

  private static boolean isValid(long byteCount) {
    return byteCount >= 0 && byteCount <= MAX_BYTES;
  }

  private static OptionalLong toOptional(boolean isKnown, long value) {
    return isKnown ? OptionalLong.of(value) : OptionalLong.empty();
  }
}
