package dev.cleat.internal.clc.parse;

import dev.cleat.internal.clc.UnsupportedSourceException;
import dev.cleat.internal.clc.ast.CType;
import dev.cleat.internal.clc.ast.QualifiedType;
import dev.cleat.internal.clc.ast.Symbol;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The symbol table: the meaning of each name in the current block, found in constant time. */
final class Scope {
  /** What a name denotes. */
  sealed interface Binding {}

  /** A variable or an enumeration constant. */
  record Value(Symbol symbol, CType type) implements Binding {}

  /** A typedef name, or a tag, whose name starts with {@link #TAG_PREFIX}. */
  record TypeName(QualifiedType type) implements Binding {}

  /** A function name. {@link OverloadResolver} has the functions. */
  record FunctionName() implements Binding {}

  /** A name that a rejected declaration may have declared. */
  record Rejected(UnsupportedSourceException cause) implements Binding {}

  /** Separates the namespace of tags from that of ordinary identifiers. */
  static final String TAG_PREFIX = "tag ";

  private record Entry(Binding binding, int level, @Nullable Entry shadowed) {}

  private final Map<String, Entry> entries = new HashMap<>();
  private final List<String> declaredNames = new ArrayList<>();
  private int level;

  /** Runs {@code parser} in a new block scope. */
  <T> T parseInBlock(Supplier<T> parser) {
    int outerNameCount = declaredNames.size();
    level++;
    try {
      return parser.get();
    } finally {
      level--;
      while (declaredNames.size() > outerNameCount) {
        entries.computeIfPresent(declaredNames.removeLast(), (_, entry) -> entry.shadowed());
      }
    }
  }

  boolean isProgramScope() {
    return level == 0;
  }

  void declare(String name, Binding binding) {
    entries.put(name, new Entry(binding, level, entries.get(name)));
    declaredNames.add(name);
  }

  @Nullable Binding find(String name) {
    Entry entry = entries.get(name);
    return entry == null ? null : entry.binding();
  }

  @Nullable Binding findInCurrentBlock(String name) {
    Entry entry = entries.get(name);
    return entry == null || entry.level() != level ? null : entry.binding();
  }
}
