package dev.cleat.internal.clc.pass.bounds;

import dev.cleat.internal.clc.SourceMap.Location;
import dev.cleat.internal.clc.analysis.Builtins;
import dev.cleat.internal.clc.analysis.CheckSite;
import dev.cleat.internal.clc.analysis.Lvalues;
import dev.cleat.internal.clc.ast.AddressSpace;
import dev.cleat.internal.clc.ast.BinaryOperator;
import dev.cleat.internal.clc.ast.CType;
import dev.cleat.internal.clc.ast.Declaration;
import dev.cleat.internal.clc.ast.Expression;
import dev.cleat.internal.clc.ast.Node;
import dev.cleat.internal.clc.ast.Nodes;
import dev.cleat.internal.clc.ast.QualifiedType;
import dev.cleat.internal.clc.ast.Rewriter;
import dev.cleat.internal.clc.ast.Statement;
import dev.cleat.internal.clc.ast.Symbol;
import dev.cleat.internal.clc.ast.Templates;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Rewrites the body of one function. It handles statements and temporary variables, and passes each
 * expression that needs a change to the class for its kind.
 */
final class FunctionRewriter extends Rewriter {
  private final Declaration.Function definition;
  private final CheckPlan plan;
  private final SupportCode support;
  private final PointerTracker pointers;
  private final AccessRewriter accesses;
  private final CallRewriter calls;
  private final boolean isKernel;
  private final IdentityHashMap<Node, Boolean> sideEffects = new IdentityHashMap<>();

  /** The temporary variables of the current block item, which are declared just before it. */
  private List<Statement> temporaries = new ArrayList<>();

  private int temporaryCount;

  FunctionRewriter(Declaration.Function definition, CheckPlan plan, SupportCode support) {
    this.definition = definition;
    this.plan = plan;
    this.support = support;
    isKernel = definition.symbol().equals(plan.getSites().getKernel().symbol());
    pointers = new PointerTracker(this, plan, support);
    accesses = new AccessRewriter(this, plan, support, pointers);
    calls = new CallRewriter(this, plan, support, pointers);
  }

  /** Returns the parameters that a helper function gets after its own. */
  List<Declaration.Variable> createHiddenParameters() {
    List<Declaration.Variable> parameters = new ArrayList<>();
    for (int index : plan.getBoundedParameters(definition.symbol())) {
      Symbol.Variable shadow = pointers.getShadow(definition.parameters().get(index).symbol());
      parameters.add(new Declaration.Variable(definition.location(), List.of(), shadow, null));
    }
    if (plan.hasState(definition.symbol())) {
      parameters.add(SupportCode.createStateParameter(definition.location()));
    }
    return parameters;
  }

  /** Rewrites the function's body. Its items stay in the outermost scope, as local memory must. */
  Statement.Block instrumentBody(Statement.Block body) {
    List<Statement> items = rewriteItems(body);
    List<Statement> statements = new ArrayList<>();
    if (isKernel) {
      statements.addAll(support.createPrologue());
    }
    statements.addAll(declareShadows());
    statements.addAll(items);
    if (hasEpilogue()) {
      statements.add(support.createEpilogue());
    }
    return new Statement.Block(body.location(), List.copyOf(statements));
  }

  Expression declareTemporary(CType type, Location location) {
    Symbol.Variable symbol =
        new Symbol.Variable(
            "cleat_value" + temporaryCount++, QualifiedType.of(type), Symbol.Storage.BLOCK);
    temporaries.add(new Declaration.Variable(location, List.of(), symbol, null));
    return Templates.createIdentifier(location, symbol);
  }

  /** Returns whether evaluating an original node may change a variable or memory. */
  boolean hasSideEffects(Node node) {
    Boolean known = sideEffects.get(node);
    if (known != null) {
      return known;
    }
    boolean result =
        switch (node) {
          case Expression.Call _ -> true;
          case Expression.BuiltinCall call ->
              !call.name().startsWith("vload")
                  && call.arguments().stream().anyMatch(Builtins::isPointer);
          case Expression expression -> Lvalues.findTarget(expression) != null;
          case Statement _ -> true;
        };
    for (Node child : Nodes.getChildren(node)) {
      result = result || hasSideEffects(child);
    }
    sideEffects.put(node, result);
    return result;
  }

  @Override
  public Statement rewriteStatement(Statement statement) {
    Location location = statement.location();
    boolean isPolled = !plan.getChecks(statement, CheckSite.Loop.class).isEmpty();
    return switch (statement) {
      case Statement.Block block -> new Statement.Block(location, rewriteItems(block));
      case Declaration.Variable variable when plan.hasShadow(variable.symbol()) ->
          rewritePointerDeclaration(variable);
      case Declaration.Function prototype -> BoundsPass.rewriteHelper(prototype, plan, support);
      case Statement.Return(_, var value) -> rewriteReturn(location, value);
      case Statement.Loop loop when isPolled ->
          addPoll((Statement.Loop) super.rewriteStatement(loop), plan.runsLongLoop(loop));
      case Statement.Goto jump when isPolled ->
          new Statement.If(
              location,
              SupportCode.createPoll(location, plan.runsLongLoop(definition)),
              jump,
              createExit(location));
      default -> super.rewriteStatement(statement);
    };
  }

  @Override
  public Expression rewriteExpression(Expression expression) {
    if (plan.getSites().findAddressedObject(expression).filter(plan::needsRegistration).isEmpty()) {
      return rewriteOperation(expression);
    }
    Sequence steps = new Sequence(this, expression.location());
    Expression address =
        steps.create(CType.UNKNOWN, "&$0", pointers.resolveObject(expression, steps));
    return steps.create(expression.type(), "*$0", steps.finish(address));
  }

  /** Rewrites an expression without registering the object that it names. */
  Expression rewriteOperation(Expression expression) {
    Expression target = Lvalues.findTarget(expression);
    if (target instanceof Expression.Identifier(_, _, var symbol) && plan.hasShadow(symbol)) {
      Sequence steps = new Sequence(this, expression.location());
      return steps.finish(pointers.track(expression, steps).value());
    }
    boolean isChecked = !plan.getChecks(expression, CheckSite.class).isEmpty();
    boolean isTargetChecked = target != null && accesses.isChecked(target);
    return switch (expression) {
      case Expression.Assignment assignment when isChecked || isTargetChecked ->
          accesses.rewriteAssignment(assignment);
      case Expression.Unary unary when isTargetChecked -> accesses.rewriteIncrement(unary);
      case Expression.Binary division when isChecked -> accesses.rewriteDivision(division);
      case Expression.BuiltinCall call when isChecked -> calls.rewriteBuiltinCall(call);
      case Expression.Call call -> calls.rewriteCall(call);
      default ->
          accesses.isChecked(expression)
              ? accesses.rewriteRead(expression)
              : rewriteChildren(expression);
    };
  }

  Expression rewriteChildren(Expression expression) {
    return super.rewriteExpression(expression);
  }

  private List<Statement> rewriteItems(Statement.Block block) {
    List<Statement> outerTemporaries = temporaries;
    List<Statement> items = new ArrayList<>();
    for (Statement item : block.statements()) {
      temporaries = new ArrayList<>();
      Statement rewritten = rewriteStatement(item);
      items.addAll(temporaries);
      items.add(rewritten);
      if (item instanceof Declaration.Variable variable) {
        registerLocalMemory(variable).ifPresent(items::add);
      }
    }
    temporaries = outerTemporaries;
    return List.copyOf(items);
  }

  /** Registers a local variable in all work-items, since one may get its address from another. */
  private Optional<Statement> registerLocalMemory(Declaration.Variable variable) {
    Location location = variable.location();
    Expression name = Templates.createIdentifier(location, variable.symbol());
    return plan.getSites()
        .findAddressedVariable(variable.symbol())
        .filter(object -> object.type().addressSpace() == AddressSpace.LOCAL)
        .filter(plan::needsRegistration)
        .map(object ->
            new Statement.ExpressionStatement(
                location, SupportCode.createRegistration(object, name)));
  }

  /** Declares the shadows at the start of the function, where no jump can skip them. */
  private List<Statement> declareShadows() {
    Location location = definition.location();
    List<Statement> declarations = new ArrayList<>();
    for (Symbol variable : pointers.getShadowedVariables()) {
      if (isKernel || ((Symbol.Variable) variable).storage() != Symbol.Storage.PARAMETER) {
        Expression bounds =
            plan.getSites()
                .findArgument(variable)
                .map(support::createArgumentBounds)
                .orElseGet(() -> SupportCode.createEmptyBounds(location, FaultCode.NO_OBJECT));
        declarations.add(
            new Declaration.Variable(location, List.of(), pointers.getShadow(variable), bounds));
      }
    }
    return declarations;
  }

  private Statement rewritePointerDeclaration(Declaration.Variable variable) {
    Location location = variable.location();
    CType type = variable.symbol().type().type();
    Expression initializer = variable.initializer();
    Expression pointer =
        initializer == null
            ? new Expression.IntegerLiteral(location, CType.Scalar.INT, "0", 0)
            : PointerTracker.removeBraces(initializer);
    Expression shadow = Templates.createIdentifier(location, pointers.getShadow(variable.symbol()));
    return new Declaration.Variable(
        location,
        variable.specifiers(),
        variable.symbol(),
        pointers.transfer(pointer, type, shadow));
  }

  private Statement rewriteReturn(Location location, @Nullable Expression value) {
    if (value == null) {
      return hasEpilogue() ? createExit(location) : new Statement.Return(location, null);
    }
    if (plan.hasShadow(definition.symbol())) {
      CType type = definition.symbol().returnType().type();
      return new Statement.Return(
          location, pointers.transfer(value, type, SupportCode.createReturnedBounds(location)));
    }
    Expression result = rewriteExpression(value);
    return hasEpilogue()
        ? new Statement.Block(
            location,
            List.of(new Statement.ExpressionStatement(location, result), createExit(location)))
        : new Statement.Return(location, result);
  }

  /** Creates a statement that leaves the function, with zero as its result. */
  private Statement createExit(Location location) {
    CType type = definition.symbol().returnType().type();
    if (hasEpilogue()) {
      return new Statement.Block(
          location, List.of(support.createEpilogue(), new Statement.Return(location, null)));
    }
    return type == CType.Scalar.VOID
        ? new Statement.Return(location, null)
        : rewriteReturn(
            location,
            type instanceof CType.Pointer
                ? new Expression.IntegerLiteral(location, CType.Scalar.INT, "0", 0)
                : Sequence.createZero(location, type));
  }

  private boolean hasEpilogue() {
    return isKernel && support.needsEpilogue() && plan.hasState(definition.symbol());
  }

  private static Statement addPoll(Statement.Loop loop, boolean readsFlagEachTime) {
    Location location = loop.location();
    Expression poll = SupportCode.createPoll(location, readsFlagEachTime);
    Expression original = loop.condition();
    Expression condition =
        original == null
            ? poll
            : new Expression.Binary(
                location, CType.Scalar.INT, BinaryOperator.LOGICAL_AND, original, poll);
    return switch (loop) {
      case Statement.For(_, var hints, var initializers, _, var step, var body) ->
          new Statement.For(location, hints, initializers, condition, step, body);
      case Statement.While _ -> new Statement.While(location, loop.hints(), condition, loop.body());
      case Statement.DoWhile _ ->
          new Statement.DoWhile(location, loop.hints(), loop.body(), condition);
    };
  }
}
