package dev.cleat.internal.clc.analysis;

import dev.cleat.internal.clc.UnsupportedSourceException;
import dev.cleat.internal.clc.analysis.CheckSite.Extent;
import dev.cleat.internal.clc.analysis.CheckSite.Mode;
import dev.cleat.internal.clc.ast.AddressSpace;
import dev.cleat.internal.clc.ast.BinaryOperator;
import dev.cleat.internal.clc.ast.CType;
import dev.cleat.internal.clc.ast.ConstantEvaluator;
import dev.cleat.internal.clc.ast.Declaration;
import dev.cleat.internal.clc.ast.Expression;
import dev.cleat.internal.clc.ast.Node;
import dev.cleat.internal.clc.ast.Nodes;
import dev.cleat.internal.clc.ast.Statement;
import dev.cleat.internal.clc.ast.Symbol;
import dev.cleat.internal.clc.ast.Types;
import dev.cleat.internal.clc.ast.UnaryOperator;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/** Walks functions, callees first, and adds their sites and objects to a {@link CheckSites}. */
final class SiteCollector {
  private final CheckSites result;
  private final Set<Symbol.Function> functionsWithBarrier = new HashSet<>();
  private final Map<CType.Struct, Boolean> structsWithPointer = new HashMap<>();
  private final Set<String> labels = new HashSet<>();
  private final List<Statement.Goto> backwardJumps = new ArrayList<>();
  private Symbol.Function function;
  private boolean isChecked;
  private int barrierCount;

  SiteCollector(CheckSites result) {
    this.result = result;
    function = result.getKernel().symbol();
  }

  void collect(Declaration.Function definition, boolean isChecked) {
    this.isChecked = isChecked;
    function = definition.symbol();
    barrierCount = 0;
    labels.clear();
    backwardJumps.clear();
    visitChildren(definition);
    if (barrierCount > 0) {
      functionsWithBarrier.add(function);
    } else {
      backwardJumps.forEach(jump -> addSite(index -> new CheckSite.Loop(index, function, jump)));
    }
  }

  private void visitChildren(Node node) {
    for (Node child : Nodes.getChildren(node)) {
      switch (child) {
        case Expression expression -> visitValue(expression);
        case Statement statement -> visitStatement(statement);
      }
    }
  }

  private void visitStatement(Statement statement) {
    switch (statement) {
      case Declaration.Unsupported unsupported -> {
        if (isChecked || !unsupported.callees().isEmpty()) {
          throw unsupported.toException();
        }
      }
      case Declaration.Variable variable -> visitDeclaration(variable);
      case Statement.Case _ -> {}
      case Statement.Label label -> labels.add(label.name());
      case Statement.Goto jump when labels.contains(jump.label()) -> backwardJumps.add(jump);
      case Statement.Loop loop -> {
        int previousBarrierCount = barrierCount;
        visitChildren(loop);
        if (barrierCount == previousBarrierCount) {
          addSite(index -> new CheckSite.Loop(index, function, loop));
        }
      }
      default -> visitChildren(statement);
    }
  }

  private void visitDeclaration(Declaration.Variable variable) {
    Symbol.Variable symbol = variable.symbol();
    boolean isKernelScoped =
        symbol.storage() == Symbol.Storage.BLOCK
            && (symbol.type().addressSpace() == AddressSpace.LOCAL
                || symbol.type().addressSpace() == AddressSpace.CONSTANT);
    if (isKernelScoped && !function.equals(result.getKernel().symbol())) {
      throw new UnsupportedSourceException(
          "it calls " + function + ", which declares the local or constant variable " + symbol,
          variable.location());
    }
    Expression initializer = variable.initializer();
    if (initializer != null && !isStatic(symbol)) {
      visitInitializer(initializer, symbol.type().type());
    }
  }

  /** Visits a part of the initializer of an object of {@code objectType}. */
  private void visitInitializer(Expression initializer, CType objectType) {
    switch (initializer) {
      case Expression.InitializerList list ->
          list.elements().forEach(element -> visitInitializer(element, objectType));
      case Expression.Designated designated -> visitInitializer(designated.value(), objectType);
      case Expression.StringLiteral _ when !(objectType instanceof CType.Pointer) -> {
        if (containsPointer(objectType)) {
          rejectIfChecked("it initializes an aggregate of pointers with a string", initializer);
        }
      }
      default -> visitValue(initializer);
    }
  }

  private void visitValue(Expression expression) {
    if (expression.type() instanceof CType.Array) {
      visitAddress(expression);
    } else {
      visitAccess(expression, Mode.READ);
    }
  }

  /** Visits an expression that is read or written, as a whole or in part. */
  private void visitAccess(Expression expression, Mode mode) {
    switch (expression) {
      case Expression.Member member -> visitAccess(member.base(), mode);
      case Expression.Swizzle swizzle -> visitAccess(swizzle.base(), mode);
      case Expression.Subscript subscript when Lvalues.hasDeclaredLength(subscript.base()) -> {
        visitAccess(subscript.base(), mode);
        visitValue(subscript.index());
        addIndexAccess(subscript, mode);
      }
      case Expression.Subscript subscript -> {
        visitChildren(subscript);
        addPointerAccess(subscript, mode, subscript.base(), Extent.ofElement(subscript.index()));
      }
      case Expression.Unary unary when unary.operator() == UnaryOperator.DEREFERENCE -> {
        visitChildren(unary);
        addPointerAccess(unary, mode, unary.operand(), Extent.ofElement(null));
      }
      default -> visitOperation(expression);
    }
  }

  /** Visits an lvalue whose address is taken. */
  private void visitAddress(Expression lvalue) {
    switch (lvalue) {
      case Expression.Member member -> visitAddress(member.base());
      case Expression.Subscript subscript -> visitChildren(subscript);
      case Expression.Unary unary when unary.operator() == UnaryOperator.DEREFERENCE ->
          visitChildren(unary);
      default -> {
        visitOperation(lvalue);
        result.addAddressedObject(lvalue);
      }
    }
  }

  private void visitOperation(Expression expression) {
    switch (expression) {
      case Expression.Identifier(_, var type, Symbol.Variable variable)
          when isStatic(variable) && containsPointer(type) ->
          rejectIfChecked("the static variable " + variable + " holds a pointer", expression);
      case Expression.Unary unary when unary.operator() == UnaryOperator.ADDRESS_OF ->
          visitAddress(unary.operand());
      case Expression.Unary unary when unary.operator().modifiesOperand() ->
          visitAccess(unary.operand(), Mode.READ_WRITE);
      case Expression.Assignment(_, _, var operator, var target, var value) -> {
        visitAccess(target, operator == null ? Mode.WRITE : Mode.READ_WRITE);
        visitValue(value);
        addDivision(expression, operator, target, value);
      }
      case Expression.Binary(_, _, var operator, var left, var right) -> {
        visitChildren(expression);
        addDivision(expression, operator, left, right);
      }
      case Expression.CompoundLiteral literal ->
          visitInitializer(literal.initializer(), literal.type());
      case Expression.Call call -> visitCall(call);
      case Expression.BuiltinCall call -> visitBuiltinCall(call);
      default -> visitChildren(expression);
    }
  }

  private void visitCall(Expression.Call call) {
    visitChildren(call);
    String name = call.function().name();
    boolean isDefined = result.getCallGraph().findDefinition(call.function()).isPresent();
    if (isDefined ? functionsWithBarrier.contains(call.function()) : Builtins.isCollective(name)) {
      barrierCount++;
    }
    if (isChecked && !isDefined && call.arguments().stream().anyMatch(Builtins::isPointer)) {
      throw Builtins.createUnknownFunctionException(name, call);
    }
  }

  private void visitBuiltinCall(Expression.BuiltinCall call) {
    for (Expression argument : call.arguments()) {
      if (!(argument instanceof Expression.StringLiteral && call.name().equals("printf"))) {
        visitValue(argument);
      }
    }
    if (Builtins.isCollective(call.name())) {
      barrierCount++;
    }
    if (isChecked) {
      for (Builtins.PointerOperand operand : Builtins.listPointerOperands(call)) {
        addPointerAccess(call, operand.mode(), operand.pointer(), operand.extent());
      }
      Builtins.findImageAccess(call)
          .ifPresent(
              mode -> addSite(index -> new CheckSite.ImageAccess(index, function, call, mode)));
    }
  }

  private void addIndexAccess(Expression.Subscript subscript, Mode mode) {
    OptionalLong length = getLength(subscript.base().type());
    if (!isConstantInRange(subscript.index(), length.orElse(0) - 1)) {
      addSite(index -> new CheckSite.IndexAccess(index, function, subscript, mode, length));
    }
  }

  private void addPointerAccess(Expression node, Mode mode, Expression pointer, Extent extent) {
    if (!Builtins.isPointer(pointer)) {
      rejectIfChecked("it accesses memory through an expression of unknown type", node);
    } else if (!isInsideVariable(pointer, extent)) {
      addSite(index -> new CheckSite.PointerAccess(index, function, node, mode, pointer, extent));
    }
  }

  /** Returns whether an access starts at a named variable, and has a constant size that fits. */
  private static boolean isInsideVariable(Expression pointer, Extent extent) {
    long length =
        switch (pointer) {
          case Expression.Unary(_, _, var operator, Expression.Identifier _)
              when operator == UnaryOperator.ADDRESS_OF ->
              1;
          case Expression.Identifier identifier -> getLength(identifier.type()).orElse(0);
          default -> 0;
        };
    Expression count = extent.count();
    return extent.offset() == null
        && extent.stride() == null
        && (count == null ? extent.width() <= length : isConstantInRange(count, length));
  }

  private void addDivision(
      Expression node, @Nullable BinaryOperator operator, Expression dividend, Expression divisor) {
    if ((operator != BinaryOperator.DIVIDE && operator != BinaryOperator.REMAINDER)
        || isFloatingPoint(dividend)
        || isFloatingPoint(divisor)
        || divisor instanceof Expression.Unevaluated) {
      return;
    }
    CType type = Types.getCommonType(dividend.type(), divisor.type());
    long constant = ConstantEvaluator.evaluate(divisor).orElse(0);
    if (Types.getElementType(type) instanceof CType.Scalar scalar) {
      long value = scalar.wrapValue(constant);
      if (value == 0 || (value == -1 && ConstantEvaluator.evaluate(node).isEmpty())) {
        addSite(index -> new CheckSite.Division(index, function, node, type, dividend, divisor));
      }
    } else if (constant <= 0) {
      rejectIfChecked("it divides values of unknown type", node);
    }
  }

  private void addSite(IntFunction<CheckSite> factory) {
    if (isChecked) {
      result.addSite(factory);
    }
  }

  private void rejectIfChecked(String reason, Node node) {
    if (isChecked) {
      throw new UnsupportedSourceException(reason, node.location());
    }
  }

  private boolean containsPointer(CType type) {
    if (type instanceof CType.Struct struct) {
      if (!structsWithPointer.containsKey(struct)) {
        structsWithPointer.put(
            struct,
            struct.fields().stream().anyMatch(field -> containsPointer(field.type().type())));
      }
      return structsWithPointer.getOrDefault(struct, false);
    }
    return type instanceof CType.Array array
        ? containsPointer(array.element().type())
        : type instanceof CType.Pointer;
  }

  /** Returns whether the compiler, rather than a work-item, initializes a variable. */
  private static boolean isStatic(Symbol.Variable variable) {
    return variable.storage() == Symbol.Storage.PROGRAM
        || variable.type().addressSpace() == AddressSpace.CONSTANT;
  }

  private static boolean isFloatingPoint(Expression expression) {
    return Types.getElementType(expression.type()) instanceof CType.Scalar scalar
        && scalar.isFloatingPoint();
  }

  private static boolean isConstantInRange(Expression expression, long maximum) {
    long value = ConstantEvaluator.evaluate(expression).orElse(-1);
    return value >= 0 && value <= maximum;
  }

  private static OptionalLong getLength(CType type) {
    return switch (type) {
      case CType.Array array -> array.length();
      case CType.Vector vector -> OptionalLong.of(vector.length());
      default -> OptionalLong.empty();
    };
  }
}
