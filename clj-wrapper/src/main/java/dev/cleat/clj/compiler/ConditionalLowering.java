package dev.cleat.clj.compiler;

import dev.cleat.clj.compiler.FormLowering.BranchLowering;
import dev.cleat.clj.semantics.Assumption;
import dev.cleat.clj.semantics.Emitter;
import dev.cleat.clj.semantics.Scalar;
import dev.cleat.clj.semantics.Shapes;
import dev.cleat.clj.semantics.Value;
import dev.cleat.internal.ir.Expression;
import dev.cleat.internal.ir.Expression.Constant;
import dev.cleat.internal.ir.Expression.Variable;
import dev.cleat.internal.ir.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/**
 * Lowers a chain of {@code if}s, such as a {@code cond}, from its last clause to its first. Cheap
 * branches without effects become selects, so {@code and} and {@code or} remain expressions that
 * the prover understands, and a long {@code case} has no nesting.
 */
final class ConditionalLowering {
  /** The statements that compute {@code test}, and the branch that runs if it is truthy. */
  private record Clause(List<Statement> testStatements, Scalar test, Branch body) {}

  /** The maximum number of statements in a branch that is evaluated unconditionally. */
  private static final int MAX_SPECULATED_STATEMENTS = 8;

  /** Mesa's llvmpipe ignores conditions that are nested more than 80 deep. */
  private static final int MAX_NESTED_CLAUSES = 64;

  private final Emitter emitter;
  private final BranchLowering branches;

  ConditionalLowering(Emitter emitter, BranchLowering branches) {
    this.emitter = emitter;
    this.branches = branches;
  }

  Branch lower(Form.If conditional, Environment outer, boolean isValueUsed) {
    List<Clause> clauses = new ArrayList<>();
    List<Statement> pending = new ArrayList<>();
    Environment environment = outer;
    Form form = conditional;
    while (form instanceof Form.If(Form testForm, Form ifTruthy, Form ifFalsy)) {
      Branch test = branches.lower(testForm, environment, true);
      pending.addAll(test.statements());
      Value testValue = test.value();
      if (testValue == null) {
        return mergeAll(clauses, new Branch(pending, null));
      }
      Scalar condition = Scalar.toCondition(testValue);
      if (condition.truth() instanceof Constant constant) {
        form = constant.bits() != 0 ? ifTruthy : ifFalsy;
      } else {
        Environment inner = environment.assume(condition.getAssumptions(true));
        clauses.add(new Clause(pending, condition, branches.lower(ifTruthy, inner, isValueUsed)));
        pending = new ArrayList<>();
        environment = environment.assume(condition.getAssumptions(false));
        form = ifFalsy;
      }
    }
    Branch last = branches.lower(form, environment, isValueUsed);
    pending.addAll(last.statements());
    return mergeAll(clauses, new Branch(pending, last.value()));
  }

  private Branch mergeAll(List<Clause> clauses, Branch last) {
    boolean isLong = clauses.size() > MAX_NESTED_CLAUSES;
    int maxSpeculated = isLong ? Integer.MAX_VALUE : MAX_SPECULATED_STATEMENTS;
    List<Branch> bodies =
        Stream.concat(clauses.stream().map(Clause::body), Stream.of(last)).toList();
    if (isLong
        && !(bodies.stream().allMatch(body -> canSpeculate(body.statements(), maxSpeculated))
            && clauses.stream().allMatch(c -> canSpeculate(c.testStatements(), maxSpeculated)))) {
      return FormLowering.collect(emitter, () -> emitFlatChain(clauses, bodies));
    }
    Branch result = last;
    for (Clause clause : clauses.reversed()) {
      Branch otherwise = result;
      result =
          FormLowering.collect(
              emitter,
              () -> {
                emitter.builder.emitAll(clause.testStatements());
                return merge(clause.test(), clause.body(), otherwise, maxSpeculated);
              });
    }
    return result;
  }

  /** Emits a block with one statement for each clause, whose body breaks out of the block. */
  private Value emitFlatChain(List<Clause> clauses, List<Branch> bodies) {
    Value shape = null;
    for (Branch body : bodies) {
      Value value = body.value();
      shape = value == null ? shape : Shapes.join(emitter, shape == null ? value : shape, value);
    }
    int label = emitter.builder.createLabel();
    List<Variable> variables = new ArrayList<>();
    for (Branch body : bodies) {
      Value value = body.value();
      if (value != null && shape != null) {
        appendAssignments(body, variables, appendConversion(body, shape, value));
        body.statements().add(new Statement.Break(label));
      }
    }
    List<Statement> statements = new ArrayList<>();
    for (Clause clause : clauses) {
      statements.addAll(clause.testStatements());
      statements.add(
          new Statement.If(clause.test().truth(), clause.body().statements(), List.of()));
    }
    statements.addAll(bodies.getLast().statements());
    emitter.builder.emit(new Statement.Block(label, statements));
    if (shape == null) {
      throw new FormLowering.UnreachableException();
    }
    return Shapes.assemble(emitter, shape, variables);
  }

  /** Assigns {@code components} to {@code variables}, which the first call creates. */
  private void appendAssignments(
      Branch branch, List<Variable> variables, List<Expression> components) {
    for (int i = 0; i < components.size(); i++) {
      if (i == variables.size()) {
        variables.add(emitter.builder.createVariable(components.get(i).type(), null));
      }
      branch.statements().add(new Statement.Assign(variables.get(i), components.get(i)));
    }
  }

  private Value merge(Scalar test, Branch ifTruthy, Branch ifFalsy, int maxSpeculated) {
    Value first = ifTruthy.value();
    Value second = ifFalsy.value();
    if (first == null) {
      return emitJump(test.truth(), ifTruthy, ifFalsy);
    } else if (second == null) {
      return emitJump(emitter.emitNot(test.truth()), ifFalsy, ifTruthy);
    }
    Value shape = Shapes.join(emitter, first, second);
    List<Expression> firstComponents = appendConversion(ifTruthy, shape, first);
    List<Expression> secondComponents = appendConversion(ifFalsy, shape, second);
    Value result;
    if (canSpeculate(ifTruthy.statements(), maxSpeculated)
        && canSpeculate(ifFalsy.statements(), maxSpeculated)) {
      emitter.builder.emitAll(ifTruthy.statements());
      emitter.builder.emitAll(ifFalsy.statements());
      result = Shapes.select(emitter, shape, test.truth(), firstComponents, secondComponents);
    } else {
      List<Variable> variables = new ArrayList<>();
      appendAssignments(ifTruthy, variables, firstComponents);
      appendAssignments(ifFalsy, variables, secondComponents);
      emitter.builder.emit(
          new Statement.If(test.truth(), ifTruthy.statements(), ifFalsy.statements()));
      result = Shapes.assemble(emitter, shape, variables);
    }
    return result instanceof Scalar scalar
        ? scalar.withAssumptions(
            inferAssumptions(test, (Scalar) first, (Scalar) second, true),
            inferAssumptions(test, (Scalar) first, (Scalar) second, false))
        : result;
  }

  /** Emits a branch that never completes, and continues with the other one. */
  private Value emitJump(Expression condition, Branch jump, Branch other) {
    emitter.builder.emit(new Statement.If(condition, jump.statements(), List.of()));
    return FormLowering.emit(emitter, other);
  }

  /** Appends the conversion of {@code value} to {@code branch}, and returns its components. */
  private List<Expression> appendConversion(Branch branch, Value shape, Value value) {
    List<Expression> components = new ArrayList<>();
    branch
        .statements()
        .addAll(
            emitter.builder.collect(
                () -> components.addAll(Shapes.getComponents(emitter, shape, value))));
    return components;
  }

  /** Returns what holds if the result's truthiness is {@code isTruthy}, as only one branch's is. */
  private static List<Assumption> inferAssumptions(
      Scalar test, Scalar first, Scalar second, boolean isTruthy) {
    Constant opposite = Constant.ofBool(!isTruthy);
    boolean isFirst = second.truth().equals(opposite);
    if (!isFirst && !first.truth().equals(opposite)) {
      return List.of();
    }
    return Stream.concat(
            test.getAssumptions(isFirst).stream(),
            (isFirst ? first : second).getAssumptions(isTruthy).stream())
        .distinct()
        .toList();
  }

  private static boolean canSpeculate(List<Statement> statements, int maxStatementCount) {
    return statements.size() <= maxStatementCount
        && statements.stream()
            .allMatch(statement ->
                statement instanceof Statement.Assign(_, Expression value)
                    && !(value instanceof Expression.Intrinsic)
                    && !(value instanceof Expression.Binary binary
                        && binary.operator().isDivision()));
  }
}
