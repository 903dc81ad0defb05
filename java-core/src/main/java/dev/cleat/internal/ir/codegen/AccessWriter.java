package dev.cleat.internal.ir.codegen;

import dev.cleat.internal.ir.Address;
import dev.cleat.internal.ir.Array;
import dev.cleat.internal.ir.Comparison;
import dev.cleat.internal.ir.Expression;
import dev.cleat.internal.ir.Expression.ArrayLength;
import dev.cleat.internal.ir.Expression.Compare;
import dev.cleat.internal.ir.Expression.Convert;
import dev.cleat.internal.ir.ScalarType;
import dev.cleat.internal.ir.Statement.Atomic;
import dev.cleat.internal.ir.Statement.Load;
import dev.cleat.internal.ir.Statement.Store;
import dev.cleat.internal.types.ScalarKind;
import java.util.StringJoiner;

/** Writes loads, stores and atomic updates, each as one C statement. */
final class AccessWriter {
  private final SymbolTable symbols;
  private final HelperLibrary helpers;
  private final ExpressionWriter expressions;
  private boolean usesWideAtomics;

  AccessWriter(SymbolTable symbols, HelperLibrary helpers, ExpressionWriter expressions) {
    this.symbols = symbols;
    this.helpers = helpers;
    this.expressions = expressions;
  }

  boolean usesWideAtomics() {
    return usesWideAtomics;
  }

  String formatLoad(Load load) {
    String stored = formatAddress(load.address());
    String value =
        switch (getKind(load.address())) {
          case BOOL -> stored + " != 0";
          case HALF -> formatHalfLoad(helpers, stored);
          default -> stored;
        };
    return expressions.format(load.target()) + " = " + value + ";";
  }

  String formatStore(Store store) {
    String value = expressions.format(store.value());
    boolean isHalf = getKind(store.address()) == ScalarKind.HALF;
    return formatAddress(store.address())
        + " = "
        + (isHalf ? formatHalfBits(helpers, value) : value)
        + ";";
  }

  String formatAtomic(Atomic atomic) {
    Address address = atomic.address();
    ScalarType type = address.type();
    String name = ExpressionWriter.toLowerCase(atomic.operator());
    String function;
    if (address.array().space() == Array.Space.PRIVATE) {
      function = helpers.requireHelper("private_" + name, type);
    } else {
      usesWideAtomics |= type.getBitCount() == Long.SIZE;
      function =
          helpers.requireHelper("atomic_" + name, type, SymbolTable.formatSpace(address.array()));
    }
    StringJoiner call = new StringJoiner(", ", function + "(", ");");
    call.add("&" + formatAddress(address));
    atomic.operands().forEach(operand -> call.add(expressions.format(operand)));
    return expressions.format(atomic.target()) + " = " + call;
  }

  /** Returns the condition that {@code address} is inside its array. */
  String formatBoundsTest(Address address) {
    Expression index = new Convert(Convert.Mode.WRAP, ScalarType.LONG, address.index());
    return expressions.format(
        new Compare(Comparison.IN_BOUNDS, index, new ArrayLength(address.array())));
  }

  /** Returns the float that the half with the 16 {@code bits} stands for. */
  static String formatHalfLoad(HelperLibrary helpers, String bits) {
    return helpers.requireHelper("from_half_bits", ScalarType.SHORT) + "(" + bits + ")";
  }

  /** Returns the bits of the half that is nearest to the float {@code value}. */
  static String formatHalfBits(HelperLibrary helpers, String value) {
    return helpers.requireHelper("to_half_bits", ScalarType.FLOAT) + "(" + value + ")";
  }

  private String formatAddress(Address address) {
    Array array = address.array();
    return symbols.useArray(array)
        + "["
        + expressions.format(address.index())
        + "]"
        + symbols.useField(array, address.field());
  }

  private static ScalarKind getKind(Address address) {
    return address.array().layout().fields().get(address.field()).kind();
  }
}
