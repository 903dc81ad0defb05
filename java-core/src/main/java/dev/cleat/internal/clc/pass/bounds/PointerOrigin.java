package dev.cleat.internal.clc.pass.bounds;

import dev.cleat.internal.clc.analysis.Builtins;
import dev.cleat.internal.clc.analysis.CheckSites;
import dev.cleat.internal.clc.analysis.Lvalues;
import dev.cleat.internal.clc.analysis.MemoryObject;
import dev.cleat.internal.clc.ast.AddressSpace;
import dev.cleat.internal.clc.ast.BinaryOperator;
import dev.cleat.internal.clc.ast.CType;
import dev.cleat.internal.clc.ast.Expression;
import dev.cleat.internal.clc.ast.Symbol;
import dev.cleat.internal.clc.ast.UnaryOperator;
import java.util.Optional;

/** The operation from which a pointer expression gets its value, and with it its bounds. */
sealed interface PointerOrigin {
  /** A null pointer constant. */
  record Null() implements PointerOrigin {}

  /** The value of a private variable whose address is never taken. */
  record Variable(Symbol.Variable symbol) implements PointerOrigin {}

  /** An assignment, increment or decrement of such a variable. */
  record Update(Symbol.Variable symbol) implements PointerOrigin {}

  /** The operator {@code &}, or an array that decays. */
  record Address(Expression lvalue) implements PointerOrigin {}

  /** A pointer plus or minus an integer. */
  record Sum(Expression pointer, BinaryOperator operator, Expression index)
      implements PointerOrigin {}

  /** A cast from another pointer type. */
  record Conversion(Expression.Cast cast) implements PointerOrigin {}

  /** A conditional expression. */
  record Choice(Expression condition, Expression whenTrue, Expression whenFalse)
      implements PointerOrigin {}

  /** A comma expression. */
  record Comma(Expression discarded, Expression pointer) implements PointerOrigin {}

  /** The result of a function that the program defines. */
  record Result(Expression.Call call) implements PointerOrigin {}

  /**
   * A struct field whose name is {@link #PREFIX} and then that of a global pointer parameter.
   * Generated code so keeps the bounds of an argument that it passes on in a struct.
   */
  record ArgumentField(MemoryObject argument) implements PointerOrigin {
    private static final String PREFIX = "cleat_argument_";

    static Optional<PointerOrigin> find(String fieldName, CheckSites sites) {
      return sites.getKernel().parameters().stream()
          .filter(parameter -> fieldName.equals(PREFIX + parameter.symbol().name()))
          .flatMap(parameter -> sites.findArgument(parameter.symbol()).stream())
          .<PointerOrigin>map(ArgumentField::new)
          .findFirst();
    }
  }

  /** A value that has no bounds, such as one that is loaded from memory. */
  record Unknown() implements PointerOrigin {}

  static PointerOrigin classify(Expression pointer, CheckSites sites) {
    if (pointer.type() instanceof CType.Array) {
      return new Address(pointer);
    }
    if (isNull(pointer)) {
      return new Null();
    }
    return switch (pointer) {
      case Expression.Identifier(_, _, Symbol.Variable symbol) when isTrackable(symbol, sites) ->
          new Variable(symbol);
      case Expression.Unary(_, _, var operator, var lvalue)
          when operator == UnaryOperator.ADDRESS_OF ->
          new Address(lvalue);
      case Expression.Binary(_, _, var operator, var left, var right)
          when operator == BinaryOperator.COMMA ->
          new Comma(left, right);
      case Expression.Binary(_, _, var operator, var left, var right)
          when Builtins.isPointer(pointer) ->
          Builtins.isPointer(left)
              ? new Sum(left, operator, right)
              : new Sum(right, operator, left);
      case Expression.Member member ->
          ArgumentField.find(member.field().name(), sites).orElseGet(Unknown::new);
      case Expression.Cast cast when Builtins.isPointer(cast.operand()) -> new Conversion(cast);
      case Expression.Conditional(_, _, var condition, var whenTrue, var whenFalse)
          when whenTrue != null ->
          new Choice(condition, whenTrue, whenFalse);
      case Expression.Call call
          when Builtins.isPointer(call)
              && sites.getCallGraph().findDefinition(call.function()).isPresent() ->
          new Result(call);
      default ->
          Lvalues.findTarget(pointer) instanceof Expression.Identifier(_, _, Symbol.Variable symbol)
                  && isTrackable(symbol, sites)
              ? new Update(symbol)
              : new Unknown();
    };
  }

  static boolean isNull(Expression expression) {
    return switch (expression) {
      case Expression.IntegerLiteral literal -> literal.value() == 0;
      case Expression.Predefined predefined -> predefined.name().equals("NULL");
      case Expression.Cast cast -> isNull(cast.operand());
      default -> false;
    };
  }

  /** Returns whether a pointer variable changes only where the work-item itself names it. */
  private static boolean isTrackable(Symbol.Variable variable, CheckSites sites) {
    AddressSpace space = variable.type().addressSpace();
    return variable.type().type() instanceof CType.Pointer
        && (space == AddressSpace.DEFAULT || space == AddressSpace.PRIVATE)
        && !sites.isAddressTaken(variable);
  }
}
