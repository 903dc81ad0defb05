package dev.cleat.internal.clc.range;

import java.math.BigInteger;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.function.ToLongFunction;
import java.util.regex.Pattern;

/**
 * Generates a kernel twice: as source text with at most one write or loop on a line, and as
 * closures that run on a {@link WorkItemModel}.
 */
final class KernelGenerator {
  static final List<String> ID_FUNCTIONS =
      List.of("get_global_id", "get_local_id", "get_group_id", "get_global_size", "get_local_size");
  static final List<Variable> SCALARS =
      List.of(
          new Variable("n", WorkItemModel.Type.INT),
          new Variable("m", WorkItemModel.Type.INT),
          new Variable("u", WorkItemModel.Type.UINT));

  private static final int MAX_ITERATION_COUNT = 260;
  private static final Pattern VARYING_TOKEN = Pattern.compile("\\b([nmu]\\b|v\\d|get_|data)");
  private static final List<String> COMPARISONS = List.of("<", "<", "<=", ">", ">=", "==", "!=");
  private static final List<String> OPERATORS =
      List.of("+", "+", "+", "-", "-", "*", "*", "/", "%", "&", "|", "^", "<<", ">>");
  private static final List<WorkItemModel.Type> TYPES =
      List.of(
          WorkItemModel.Type.INT,
          WorkItemModel.Type.INT,
          WorkItemModel.Type.INT,
          WorkItemModel.Type.INT,
          WorkItemModel.Type.UINT,
          WorkItemModel.Type.UINT,
          WorkItemModel.Type.UCHAR,
          WorkItemModel.Type.SHORT,
          WorkItemModel.Type.LONG,
          WorkItemModel.Type.ULONG);

  record Variable(String name, WorkItemModel.Type type) {}

  private record Term(String text, WorkItemModel.Type type, ToLongFunction<WorkItemModel> code) {
    long evaluate(WorkItemModel model) {
      return code.applyAsLong(model);
    }
  }

  /** How a statement ends. */
  private enum Flow {
    NEXT,
    BREAK,
    CONTINUE,
    RETURN
  }

  private interface Action extends Function<WorkItemModel, Flow> {}

  private final Random random;
  private final WorkItemModel.Type sizeType;
  private final List<String> lines = new ArrayList<>();
  private final List<Variable> scope = new ArrayList<>();
  private final List<Term> recentTerms = new ArrayList<>();
  private final Action helper;
  private final Action kernel;
  private boolean isInHelper = true;
  private int nameCount;
  private int loopDepth;

  KernelGenerator(Random random, int addressBits) {
    this.random = random;
    sizeType = addressBits == 64 ? WorkItemModel.Type.ULONG : WorkItemModel.Type.UINT;
    scope.addAll(SCALARS);
    String parameters = "(global int* data, global int* out, int n, int m, uint u) {";
    lines.add("int helper" + parameters);
    Action body = generateBlock(1, 2);
    Action last = generateReturn();
    helper = model -> body.apply(model) == Flow.RETURN ? Flow.RETURN : last.apply(model);
    lines.add("}");
    isInHelper = false;
    lines.add("kernel void run" + parameters + " global int* p = out;");
    kernel = generateBlock(3, 5);
    lines.add("}");
  }

  String getSource() {
    return String.join("\n", lines);
  }

  /** Runs a work-item, whose variables hold the scalar arguments and the IDs. */
  void run(WorkItemModel model) {
    model.variables.put("p", 0L);
    model.remainingIterations = MAX_ITERATION_COUNT + 40;
    var _ = kernel.apply(model);
  }

  private Action generateBlock(int depth, int maxLength) {
    int scopeSize = scope.size();
    var actions = new ArrayList<Action>();
    for (int i = random.nextInt(maxLength); i >= 0; i--) {
      actions.add(generateStatement(depth));
    }
    scope.subList(scopeSize, scope.size()).clear();
    recentTerms.clear();
    return model -> {
      for (Action action : actions) {
        Flow flow = action.apply(model);
        if (flow != Flow.NEXT) {
          return flow;
        }
      }
      return Flow.NEXT;
    };
  }

  private Action generateStatement(int depth) {
    return switch (random.nextInt(depth > 0 ? 16 : 9)) {
      case 0, 1 -> generateDeclaration(generateTerm(2));
      case 2, 3 -> addLine(generateUpdate(choose(scope)));
      case 4 -> isInHelper ? generateAccess() : generatePointerUse();
      case 5 -> generateIf(this::generateJump, false);
      case 6, 7, 8 -> generateAccess();
      case 9, 10, 11 -> generateIf(() -> generateBlock(depth - 1, 3), random.nextBoolean());
      case 12 -> generateSwitch(depth);
      default -> generateLoop(depth);
    };
  }

  private Action generateDeclaration(Term value) {
    var variable = new Variable("v" + nameCount++, choose(TYPES));
    Term assignment = assign(variable, "=", value);
    scope.add(variable);
    return addLine(
        new Term(getName(variable.type) + " " + assignment.text, variable.type, assignment.code));
  }

  private Action generateAccess() {
    int line = getNextLine();
    Term index = generateTerm(2);
    lines.add("out[" + index.text + "] = 1;");
    return model -> {
      model.recordAccess(line, index.type.toBigInteger(index.evaluate(model)));
      return Flow.NEXT;
    };
  }

  private Action generatePointerUse() {
    int line = getNextLine();
    Term index = generateTerm(random.nextInt(2));
    boolean moves = random.nextBoolean();
    Term offset = moves ? cast(WorkItemModel.Type.SHORT, index) : index;
    lines.add(moves ? "p += " + offset.text + ";" : "p[" + offset.text + "] = 1;");
    return model -> {
      long value = offset.evaluate(model);
      long start = model.variables.get("p");
      if (moves) {
        model.variables.put("p", start + value);
      } else {
        model.recordAccess(line, offset.type.toBigInteger(value).add(BigInteger.valueOf(start)));
      }
      return Flow.NEXT;
    };
  }

  private Action generateJump() {
    if (loopDepth == 0 || random.nextInt(4) == 0) {
      return generateReturn();
    }
    Flow flow = random.nextBoolean() ? Flow.BREAK : Flow.CONTINUE;
    Action update = addLine(generateUpdate(choose(scope)));
    lines.add(getName(flow) + ";");
    return update.andThen(_ -> flow)::apply;
  }

  private Action generateReturn() {
    Term result = cast(WorkItemModel.Type.INT, generateTerm(1));
    boolean hasResult = isInHelper;
    lines.add(hasResult ? "return " + result.text + ";" : "return;");
    return model -> {
      model.result = hasResult ? result.evaluate(model) : 0;
      return Flow.RETURN;
    };
  }

  private Action generateIf(Supplier<Action> branch, boolean hasElse) {
    Term condition = generateCondition(2);
    lines.add("if (" + condition.text + ") {");
    Action whenTrue = branch.get();
    lines.add("} else {");
    Action whenFalse = hasElse ? branch.get() : _ -> Flow.NEXT;
    lines.add("}");
    return model -> (condition.evaluate(model) != 0 ? whenTrue : whenFalse).apply(model);
  }

  private Action generateSwitch(int depth) {
    Term selector = generateTerm(1);
    lines.add("switch (" + selector.text + ") { case 1: {");
    Action first = generateBlock(depth - 1, 2);
    lines.add("} case 2: {");
    Action second = generateBlock(depth - 1, 2);
    lines.add("} }");
    return model -> {
      long value = selector.evaluate(model);
      Flow flow = value == 1 ? first.apply(model) : Flow.NEXT;
      if (flow == Flow.NEXT && (value == 1 || value == 2)) {
        flow = second.apply(model);
      }
      return flow == Flow.BREAK ? Flow.NEXT : flow;
    };
  }

  private Action generateLoop(int depth) {
    Action initializer = generateDeclaration(generateTerm(random.nextInt(2)));
    Variable counter = scope.getLast();
    boolean testsFirst = random.nextInt(4) > 0;
    boolean declaresInHeader = testsFirst && random.nextBoolean();
    int line = declaresInHeader ? lines.size() : getNextLine();
    Term tested =
        switch (random.nextInt(6)) {
          case 0 -> parenthesize(generateUpdate(counter));
          case 1 -> apply(choose(OPERATORS), read(counter), generateTerm(0));
          default -> read(counter);
        };
    boolean countsUp = random.nextBoolean();
    Term test =
        apply(countsUp ? "<" : choose(COMPARISONS), tested, generateTerm(random.nextInt(2)));
    Term condition = random.nextInt(5) > 0 ? test : combine(test, generateCondition(0));
    Term step = countsUp ? increment(counter, "+") : generateUpdate(counter);
    lines.add(
        testsFirst
            ? "for ("
                + (declaresInHeader ? lines.removeLast() : ";")
                + condition.text
                + "; "
                + step.text
                + ") {"
            : "do { " + step.text + ";");
    loopDepth++;
    Action body = generateBlock(depth - 1, 3);
    loopDepth--;
    if (declaresInHeader) {
      scope.removeLast();
    }
    lines.add(testsFirst ? "}" : "} while (" + condition.text + ");");
    return model -> {
      var _ = initializer.apply(model);
      var seenStates = new HashSet<List<Long>>();
      for (int i = 0; ; i++) {
        if (!seenStates.add(List.copyOf(model.variables.values()))) {
          model.endlessLoopLines.add(line);
          return Flow.NEXT;
        }
        // A checked loop may end although its condition is true.
        boolean interrupted = i == MAX_ITERATION_COUNT || --model.remainingIterations < 0;
        if (testsFirst && (interrupted || condition.evaluate(model) == 0)) {
          return Flow.NEXT;
        }
        if (!testsFirst) {
          step.evaluate(model);
        }
        Flow flow = body.apply(model);
        if (flow == Flow.BREAK || flow == Flow.RETURN) {
          return flow == Flow.BREAK ? Flow.NEXT : flow;
        }
        if (testsFirst) {
          step.evaluate(model);
        } else if (interrupted || condition.evaluate(model) == 0) {
          return Flow.NEXT;
        }
      }
    };
  }

  private Term generateUpdate(Variable variable) {
    return switch (random.nextInt(12)) {
      case 0, 1, 2 -> increment(variable, "+");
      case 3, 4 -> increment(variable, "-");
      case 5, 6, 7 -> assign(variable, choose(List.of("+=", "+=", "-=")), generateTerm(0));
      case 8, 9 ->
          assign(
              variable,
              choose(List.of("*=", "/=", "<<=", ">>=")),
              createConstant(random.nextInt(1, 4)));
      case 10 -> assign(variable, "=", apply("+", read(variable), generateTerm(0)));
      default -> assign(variable, "=", generateTerm(1));
    };
  }

  private Term generateCondition(int depth) {
    if (depth > 0 && random.nextInt(3) == 0) {
      return combine(generateCondition(depth - 1), generateCondition(depth - 1));
    }
    Term tested = generateTerm(random.nextInt(2));
    recentTerms.add(tested);
    Term test = apply(choose(COMPARISONS), tested, generateTerm(random.nextInt(2)));
    return random.nextInt(8) > 0
        ? test
        : new Term("!" + test.text, WorkItemModel.Type.INT, model -> 1 - test.evaluate(model));
  }

  private Term combine(Term left, Term right) {
    boolean isAnd = random.nextBoolean();
    return new Term(
        "(" + left.text + (isAnd ? " && " : " || ") + right.text + ")",
        WorkItemModel.Type.INT,
        model -> (left.evaluate(model) != 0) == isAnd ? right.evaluate(model) : isAnd ? 0 : 1);
  }

  private Term generateTerm(int depth) {
    if (depth == 0) {
      return generateLeaf();
    }
    Term left = generateTerm(random.nextInt(depth));
    Term right = generateTerm(random.nextInt(depth));
    return switch (random.nextInt(14)) {
      case 0 -> cast(choose(TYPES), left);
      case 1 -> applyFunction(random.nextBoolean() ? "min" : "max", left, right);
      case 2 -> select(generateCondition(0), left, right);
      case 3 -> select(apply(choose(COMPARISONS), left, right), left, right);
      case 4 -> isInHelper ? generateCondition(0) : callHelper(left, right);
      case 5 -> {
        WorkItemModel.Type type = left.type.promote();
        yield new Term("(~" + left.text + ")", type, model -> type.wrap(~left.evaluate(model)));
      }
      case 6 -> left;
      default -> apply(choose(OPERATORS), left, right);
    };
  }

  private Term generateLeaf() {
    return switch (random.nextInt(16)) {
      case 0, 1, 2 -> createConstant(random.nextInt(9));
      case 3 -> createConstant(choose(List.of(-1, -4, 255, Integer.MAX_VALUE, 1 << 30)));
      case 4, 5, 6 -> {
        String name = random.nextBoolean() ? ID_FUNCTIONS.getFirst() : choose(ID_FUNCTIONS);
        Term id = new Term(name + "(0)", sizeType, model -> model.variables.get(name));
        yield random.nextBoolean() ? id : cast(WorkItemModel.Type.INT, id);
      }
      case 7 ->
          cast(
              choose(TYPES),
              new Term(
                  "*data", WorkItemModel.Type.INT, m -> m.createArbitrary(WorkItemModel.Type.INT)));
      case 8, 9 -> recentTerms.isEmpty() ? read(scope.getLast()) : choose(recentTerms);
      case 10, 11, 12 -> read(scope.getLast());
      default -> read(choose(scope));
    };
  }

  private Term callHelper(Term first, Term second) {
    return new Term(
        "helper(data, out, " + first.text + ", m, " + second.text + ")",
        WorkItemModel.Type.INT,
        model -> {
          Map<String, Long> caller = model.variables;
          var callee = new HashMap<>(caller);
          callee.put("n", WorkItemModel.Type.INT.wrap(first.evaluate(model)));
          callee.put("u", WorkItemModel.Type.UINT.wrap(second.evaluate(model)));
          model.variables = callee;
          var _ = helper.apply(model);
          model.variables = caller;
          return model.result;
        });
  }

  private Term apply(String operator, Term left, Term right) {
    boolean isShift = operator.equals("<<") || operator.equals(">>");
    WorkItemModel.Type type = isShift ? left.type.promote() : left.type.getCommonType(right.type);
    boolean folded = !VARYING_TOKEN.matcher(left.text + " " + right.text).find();
    return new Term(
        "(" + left.text + " " + operator + " " + right.text + ")",
        COMPARISONS.contains(operator) ? WorkItemModel.Type.INT : type,
        model -> model.apply(operator, type, left.evaluate(model), right.evaluate(model), folded));
  }

  private Term applyFunction(String name, Term left, Term right) {
    WorkItemModel.Type type = left.type.getCommonType(right.type);
    String text = name + "(" + cast(type, left).text + ", " + cast(type, right).text + ")";
    return new Term(text, type, apply(name, left, right).code);
  }

  private static Term select(Term condition, Term left, Term right) {
    WorkItemModel.Type type = left.type.getCommonType(right.type);
    return new Term(
        "(" + condition.text + " ? " + left.text + " : " + right.text + ")",
        type,
        model -> type.wrap((condition.evaluate(model) != 0 ? left : right).evaluate(model)));
  }

  private Term assign(Variable variable, String operator, Term operand) {
    String operation = operator.substring(0, operator.length() - 1);
    Term value =
        cast(
            variable.type,
            operation.isEmpty() ? operand : apply(operation, read(variable), operand));
    return new Term(
        variable.name + " " + operator + " " + operand.text,
        variable.type,
        model -> {
          long result = value.evaluate(model);
          model.variables.put(variable.name, result);
          return result;
        });
  }

  private Term increment(Variable variable, String operator) {
    Term update = assign(variable, operator + "=", createConstant(1));
    if (random.nextBoolean()) {
      return new Term(operator + operator + variable.name, variable.type, update.code);
    }
    return new Term(
        variable.name + operator + operator,
        variable.type,
        model -> {
          long before = model.variables.get(variable.name);
          update.evaluate(model);
          return before;
        });
  }

  private static Term parenthesize(Term term) {
    return new Term("(" + term.text + ")", term.type, term.code);
  }

  private static Term read(Variable variable) {
    return new Term(variable.name, variable.type, model -> model.variables.get(variable.name));
  }

  private static Term cast(WorkItemModel.Type type, Term operand) {
    return new Term(
        "((" + getName(type) + ") " + operand.text + ")",
        type,
        model -> type.wrap(operand.evaluate(model)));
  }

  private static Term createConstant(int value) {
    return new Term("(" + value + ")", WorkItemModel.Type.INT, _ -> value);
  }

  private Action addLine(Term statement) {
    lines.add(statement.text + ";");
    return model -> {
      statement.evaluate(model);
      return Flow.NEXT;
    };
  }

  private int getNextLine() {
    return lines.size() + 1;
  }

  private <T> T choose(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }

  private static String getName(Enum<?> constant) {
    return constant.name().toLowerCase(Locale.ROOT);
  }
}
