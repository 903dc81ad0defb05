package dev.cleat.internal.clc.range;

import dev.cleat.internal.clc.analysis.CheckSites;
import dev.cleat.internal.clc.ast.AddressSpace;
import dev.cleat.internal.clc.ast.CType;
import dev.cleat.internal.clc.ast.ConstantEvaluator;
import dev.cleat.internal.clc.ast.Declaration;
import dev.cleat.internal.clc.ast.Expression;
import dev.cleat.internal.clc.ast.QualifiedType;
import dev.cleat.internal.clc.ast.Symbol;
import dev.cleat.internal.clc.ast.Types;
import dev.cleat.internal.range.Interval;
import dev.cleat.internal.range.IntervalGraph;
import dev.cleat.internal.range.IntervalOperation;
import dev.cleat.internal.range.Polynomial;
import java.util.HashMap;
import java.util.Map;
import java.util.OptionalLong;

/**
 * What is known of variables and their parts: which variables the interpreter tracks, the addresses
 * of the others, and the range of the elements of constant tables.
 */
final class Memory {
  private final CheckSites sites;
  private final IntervalGraph graph;
  private final Conversions conversions;
  private final LaunchSymbols launch;
  private final Map<Symbol.Variable, Value> addresses = new HashMap<>();
  private final Map<Symbol.Variable, Interval> tableRanges = new HashMap<>();

  Memory(CheckSites sites, IntervalGraph graph, Conversions conversions, LaunchSymbols launch) {
    this.sites = sites;
    this.graph = graph;
    this.conversions = conversions;
    this.launch = launch;
    for (Declaration declaration : sites.getUnit().declarations()) {
      if (declaration instanceof Declaration.Variable variable) {
        declareTable(variable);
      }
    }
  }

  /** Returns whether only assignments that name {@code variable} can change it. */
  boolean isTracked(Symbol.Variable variable) {
    AddressSpace space = variable.type().addressSpace();
    return variable.storage() != Symbol.Storage.PROGRAM
        && (space == AddressSpace.DEFAULT || space == AddressSpace.PRIVATE)
        && !(variable.type().type() instanceof CType.Array)
        && !sites.isAddressTaken(variable);
  }

  Value getAddress(Symbol.Variable variable) {
    Value address = addresses.get(variable);
    if (address == null) {
      var size = Operators.toPolynomial(Types.getSize(variable.type().type()));
      address =
          new Value.Pointer(
              new Value.Region(size, Polynomial.UNKNOWN), Polynomial.ZERO, graph.getPassedCheck());
      addresses.put(variable, address);
    }
    return address;
  }

  /** Notes the range of the elements of a read-only integer array with constant initializers. */
  void declareTable(Declaration.Variable declaration) {
    Symbol.Variable symbol = declaration.symbol();
    QualifiedType element = symbol.type();
    while (element.type() instanceof CType.Array array) {
      element = array.element();
    }
    if (declaration.initializer() instanceof Expression.InitializerList list
        && symbol.type().type() instanceof CType.Array
        && element.type() instanceof CType.Scalar type
        && type.isInteger()
        && type != CType.Scalar.ULONG
        && (element.addressSpace() == AddressSpace.CONSTANT
            || (element.isConst()
                && symbol.storage() == Symbol.Storage.BLOCK
                && !sites.isAddressTaken(symbol)))
        && !tableRanges.containsKey(symbol)) {
      // Zero is the value of an element without an initializer, and of a read that faults.
      tableRanges.put(symbol, includeElements(Interval.ZERO, list, type));
    }
  }

  /** Returns the value of a variable that is not tracked. */
  Value readVariable(Symbol.Variable variable) {
    Interval range = tableRanges.get(variable);
    return range != null && !range.equals(Interval.UNBOUNDED)
        ? new Value.Table(range)
        : conversions.createUnknown(variable.type().type());
  }

  /** Returns the part of {@code owner} that has {@code type} and starts at {@code byteOffset}. */
  Value readPart(Value owner, Polynomial byteOffset, CType type) {
    if (owner instanceof Value.Table(var range)) {
      return type instanceof CType.Array ? owner : conversions.createBounded(type, range);
    }
    long offset = byteOffset.getConstantTerm();
    return owner instanceof Value.Argument(int parameter, int start)
            && byteOffset.isConstant()
            && !(type instanceof CType.Pointer)
        ? launch.createArgument(parameter, Math.toIntExact(start + offset), type)
        : conversions.createUnknown(type);
  }

  private static Interval includeElements(
      Interval range, Expression initializer, CType.Scalar type) {
    if (initializer instanceof Expression.InitializerList list) {
      Interval result = range;
      for (Expression element : list.elements()) {
        result = includeElements(result, element, type);
      }
      return result;
    }
    OptionalLong value = ConstantEvaluator.evaluate(initializer);
    return value.isEmpty()
        ? Interval.UNBOUNDED
        : IntervalOperation.HULL.apply(range, Interval.of(type.wrapValue(value.getAsLong())));
  }
}
