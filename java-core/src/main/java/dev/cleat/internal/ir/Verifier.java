package dev.cleat.internal.ir;

import dev.cleat.internal.ir.Expression.ArrayLength;
import dev.cleat.internal.ir.Expression.ScalarParameter;
import dev.cleat.internal.ir.Expression.Variable;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Checks the rules that span nodes: IDs, labels, sites, results, calls and depths. The constructors
 * of the nodes check their operand types.
 */
public final class Verifier {
  private final IrFunction function;
  private final Map<Integer, Object> ownersById = new HashMap<>();
  private final Map<Integer, Statement> enclosingByLabel = new HashMap<>();
  private final Set<Integer> sites = new HashSet<>();

  private Verifier(IrFunction function) {
    this.function = function;
  }

  /**
   * Verifies {@code function}, and returns true so that it can be called in an assertion.
   *
   * @throws IllegalStateException if the function breaks a rule
   */
  public static boolean verify(IrFunction function) {
    Verifier verifier = new Verifier(function);
    for (Parameter parameter : function.parameters()) {
      verifier.declare(parameter.id(), parameter);
    }
    verifier.verifyBody(function.body(), 0);
    return true;
  }

  private void verifyBody(List<Statement> body, int depth) {
    IrLimitException.checkNestingDepth(depth);
    for (Statement statement : body) {
      statement.getExpressions().forEach(expression -> verifyExpression(expression, 1));
      statement.getTargets().forEach(target -> verifyUse(target.id(), target));
      verifyStatement(statement, depth);
    }
  }

  private void verifyStatement(Statement statement, int depth) {
    switch (statement) {
      case Statement.Assign _, Statement.Barrier _ -> {}
      case Statement.Load load -> verifyArray(load.address().array());
      case Statement.Store store -> verifyArray(store.address().array());
      case Statement.Atomic atomic -> verifyArray(atomic.address().array());
      case Statement.If branch -> {
        verifyBody(branch.thenBody(), depth + 1);
        verifyBody(branch.elseBody(), depth + 1);
      }
      case Statement.Block block -> verifyLabelled(block, block.label(), block.body(), depth);
      case Statement.Loop loop -> verifyLabelled(loop, loop.label(), loop.body(), depth);
      case Statement.Break(int label) ->
          require(enclosingByLabel.containsKey(label), "a break is outside its label", label);
      case Statement.Continue(int label) ->
          require(
              enclosingByLabel.get(label) instanceof Statement.Loop,
              "a continue is outside its loop",
              label);
      case Statement.Switch choice -> verifySwitch(choice, depth);
      case Statement.Return(var values) ->
          require(
              getTypes(values).equals(function.resultTypes()),
              "a return does not match the result types",
              getTypes(values));
      case Statement.Check check ->
          require(sites.add(check.site()), "two checks have the same site", check.site());
      case Statement.Call call -> verifyCall(call);
    }
  }

  private void verifyLabelled(Statement statement, int label, List<Statement> body, int depth) {
    declare(label, "a label");
    enclosingByLabel.put(label, statement);
    verifyBody(body, depth + 1);
    enclosingByLabel.remove(label);
  }

  private void verifySwitch(Statement.Switch choice, int depth) {
    Set<Long> keys = new HashSet<>();
    for (Statement.Switch.Case branch : choice.cases()) {
      require(!branch.keys().isEmpty(), "a case has no key", branch.keys());
      for (long key : branch.keys()) {
        require(keys.add(key), "a switch repeats a key", key);
        require(choice.selector().type().wrap(key) == key, "a key is outside its type", key);
      }
    }
    choice.getBodies().forEach(body -> verifyBody(body, depth + 1));
  }

  private void verifyCall(Statement.Call call) {
    List<Parameter> parameters = call.callee().parameters();
    require(
        call.arguments().size() == parameters.size(),
        "a call has the wrong argument count",
        call.arguments().size());
    for (int index = 0; index < parameters.size(); index++) {
      Operand argument = call.arguments().get(index);
      boolean matches =
          switch (parameters.get(index)) {
            case ScalarParameter scalar ->
                argument instanceof Expression value && value.type() == scalar.type();
            case Array array ->
                argument instanceof Array actual && actual.layout().equals(array.layout());
          };
      require(matches, "an argument does not match its parameter", argument);
      if (argument instanceof Array array) {
        verifyArray(array);
      }
    }
    require(
        getTypes(call.targets()).equals(call.callee().resultTypes()),
        "the targets of a call do not match the result types",
        call.targets());
  }

  private void verifyExpression(Expression expression, int depth) {
    require(depth <= IrFunction.MAX_EXPRESSION_DEPTH, "an expression is too deep", depth);
    switch (expression) {
      case Variable variable -> verifyUse(variable.id(), variable);
      case ScalarParameter parameter -> verifyParameter(parameter);
      case ArrayLength(Array array) -> verifyArray(array);
      default -> expression.getOperands().forEach(operand -> verifyExpression(operand, depth + 1));
    }
  }

  private void verifyArray(Array array) {
    if (array.isParameter()) {
      verifyParameter(array);
    } else {
      verifyUse(array.id(), array);
    }
  }

  private void verifyParameter(Parameter parameter) {
    require(
        parameter.equals(ownersById.get(parameter.id())), "a parameter is undeclared", parameter);
  }

  private void verifyUse(int id, Object owner) {
    if (!owner.equals(ownersById.get(id))) {
      declare(id, owner);
    }
  }

  private void declare(int id, Object owner) {
    require(id >= 0 && id < function.idCount(), "an ID is out of range", id);
    require(ownersById.put(id, owner) == null, "an ID has two owners", id);
  }

  private static List<ScalarType> getTypes(List<? extends Expression> values) {
    return values.stream().map(Expression::type).toList();
  }

  private static void require(boolean condition, String problem, Object subject) {
    if (!condition) {
      throw new IllegalStateException("Invalid IR: " + problem + ": " + subject + ".");
    }
  }
}
