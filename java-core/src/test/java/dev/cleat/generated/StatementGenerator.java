package dev.cleat.generated;

import static dev.cleat.generated.Expression.ofConstant;
import static dev.cleat.generated.IntegerType.UINT;

import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.Consumer;

/** Appends random statements to a source, one on each line, and returns their host models. */
final class StatementGenerator {
  /** Where execution continues after a statement. */
  enum Flow {
    NEXT,
    BREAK,
    CONTINUE,
    RETURN
  }

  /** The host model of a statement. */
  interface Statement {
    Flow execute(WorkItem workItem);
  }

  /** A hash of the values that a work-item has loaded. */
  static final Expression HASH = Expression.ofVariable("hash", UINT);

  /** Ends a work-item. */
  static final String EPILOGUE = "hashes[item_index] = hash; return;";

  private static final int EXPRESSION_DEPTH = 2;
  private static final List<AccessForm> STORE_FORMS =
      List.of(
          new AccessForm("%s[%s] = 1", 4, 0),
          new AccessForm("*(%s + %s) = 1", 4, 0),
          new AccessForm("vstore2((int2)(1), %2$s, %1$s)", 8, 0),
          AccessForm.ofHelper("mark"));

  private final SplittableRandom random;
  private final ExpressionGenerator expressions;
  private final List<String> lines;
  private int loopDepth;

  StatementGenerator(SplittableRandom random, ExpressionGenerator expressions, List<String> lines) {
    this.random = random;
    this.expressions = expressions;
    this.lines = lines;
  }

  /** Appends statements, of which the last makes an access, and the closing brace. */
  Statement appendBlock(int depth) {
    int variableCount = expressions.variables.size();
    int pointerCount = expressions.pointers.size();
    List<Statement> statements = new ArrayList<>();
    for (int count = random.nextInt(depth + 2); count >= 0; count--) {
      statements.add(appendStatement(depth));
    }
    statements.add(appendAccess());
    lines.add("}");
    expressions.variables.subList(variableCount, expressions.variables.size()).clear();
    expressions.pointers.subList(pointerCount, expressions.pointers.size()).clear();
    return workItem -> {
      for (Statement statement : statements) {
        Flow flow = statement.execute(workItem);
        if (flow != Flow.NEXT) {
          return flow;
        }
      }
      return Flow.NEXT;
    };
  }

  private Statement appendStatement(int depth) {
    return switch (random.nextInt(depth == 0 ? 7 : 11)) {
      case 0, 1 -> appendDeclaration();
      case 2 -> appendAssignment();
      case 3 -> appendPointerDeclaration();
      case 4 -> appendPointerUpdate();
      case 5 -> appendJump();
      case 6 -> appendAccess();
      case 7, 8 -> appendBranch(depth);
      default -> appendLoop(depth);
    };
  }

  private Statement appendDeclaration() {
    Expression value = expressions.generateInteger(EXPRESSION_DEPTH);
    Expression variable = declareVariable();
    return appendLine(
        variable.type() + " " + variable.text() + " = " + value.text() + ";",
        workItem -> assignVariable(workItem, variable, value));
  }

  private Statement appendAssignment() {
    if (expressions.variables.isEmpty()) {
      return appendDeclaration();
    }
    Expression variable = expressions.selectAny(expressions.variables);
    Expression operand = expressions.generateInteger(1);
    String operator = expressions.selectAny(List.of("", "+", "+", "-", "*", "&"));
    Expression value = operator.isEmpty() ? operand : variable.combine(operator, operand);
    return appendLine(
        variable.text() + " " + operator + "= " + operand.text() + ";",
        workItem -> assignVariable(workItem, variable, value));
  }

  private Statement appendPointerDeclaration() {
    KernelArray array =
        random.nextInt(4) == 0 ? KernelArray.MARKS : expressions.selectReadableArray();
    Pointer value = expressions.generatePointer(array, EXPRESSION_DEPTH);
    String name = "p" + lines.size();
    expressions.pointers.add(
        new Pointer(name, array.qualifiers, workItem -> workItem.pointers.get(name)));
    return appendLine(
        array.qualifiers + " int* " + name + " = " + value.text() + ";",
        workItem -> workItem.pointers.put(name, value.evaluate(workItem)));
  }

  private Statement appendPointerUpdate() {
    if (expressions.pointers.isEmpty()) {
      return appendPointerDeclaration();
    }
    Pointer variable = expressions.selectAny(expressions.pointers);
    KernelArray array = expressions.selectReadableArray();
    Pointer update;
    if (array.qualifiers.equals(variable.qualifiers())) {
      update = Pointer.ofArray(array).addOffset(variable.text() + " = %s + %s;", ofConstant(1), 4);
    } else if (random.nextBoolean()) {
      update = variable.addOffset("%s += %s;", expressions.generateInteger(1), 4);
    } else {
      update = variable.addOffset("%s++;", ofConstant(1), 4);
    }
    return appendLine(
        update.text(),
        workItem -> workItem.pointers.put(variable.text(), update.evaluate(workItem)));
  }

  private Statement appendJump() {
    Flow flow =
        loopDepth == 0 ? Flow.RETURN : expressions.selectAny(List.of(Flow.BREAK, Flow.CONTINUE));
    String jump = flow == Flow.RETURN ? EPILOGUE : flow == Flow.BREAK ? "break;" : "continue;";
    Expression condition = expressions.generateCondition(1);
    Statement test = appendLine("if " + condition.text() + " { " + jump + " }", _ -> {});
    return workItem -> {
      test.execute(workItem);
      return condition.isTrue(workItem) ? flow : Flow.NEXT;
    };
  }

  private Statement appendAccess() {
    return switch (random.nextInt(8)) {
      case 0, 1 -> appendStore(KernelArray.MARKS, expressions.selectAny(STORE_FORMS));
      case 2 -> appendStore(KernelArray.STACK, STORE_FORMS.get(random.nextInt(3)));
      case 3 -> appendAtomicIncrement();
      default -> {
        Expression load = expressions.generateLoad(EXPRESSION_DEPTH);
        Expression value = HASH.combine("*", ofConstant(31)).combine("+", load);
        yield appendLine(
            "hash = " + value.text() + ";", workItem -> assignVariable(workItem, HASH, value));
      }
    };
  }

  private Statement appendStore(KernelArray array, AccessForm form) {
    Pointer target =
        expressions
            .generatePointer(array, 1)
            .addOffset(
                form.pattern(),
                expressions.generateIndex(array, EXPRESSION_DEPTH),
                form.byteCount());
    return appendLine(
        target.text() + ";", workItem -> workItem.store(target.evaluate(workItem), form));
  }

  private Statement appendAtomicIncrement() {
    AccessForm form = new AccessForm("atomic_inc(&%s[%s]);", 4, 0);
    Pointer target =
        Pointer.ofArray(KernelArray.COUNTS)
            .addOffset(
                form.pattern(), expressions.generateInteger(EXPRESSION_DEPTH), form.byteCount());
    return appendLine(
        target.text(), workItem -> workItem.increment(target.evaluate(workItem), form));
  }

  private Statement appendBranch(int depth) {
    Expression condition = expressions.generateCondition(1);
    Statement test = appendLine("if " + condition.text() + " {", _ -> {});
    Statement ifTrue = appendBlock(depth - 1);
    Statement ifFalse = random.nextBoolean() ? appendElse(depth) : _ -> Flow.NEXT;
    return workItem -> {
      test.execute(workItem);
      return (condition.isTrue(workItem) ? ifTrue : ifFalse).execute(workItem);
    };
  }

  private Statement appendElse(int depth) {
    lines.add("else {");
    return appendBlock(depth - 1);
  }

  /** Appends a loop whose counter rises, doubles or falls. Its body may modify the counter. */
  private Statement appendLoop(int depth) {
    Expression first = expressions.generateInteger(0);
    Expression limit = expressions.generateInteger(1);
    Expression counter = declareVariable();
    String operator = expressions.selectAny(List.of("+", "+", "+", "*", "-", ">>"));
    boolean isRising = operator.equals("+") || operator.equals("*");
    Expression start = operator.equals("*") ? ofConstant(1) : isRising ? first : limit;
    Expression condition =
        isRising
            ? counter.compare(random.nextBoolean() ? "<" : "<=", limit)
            : counter.compare(">", ofConstant(random.nextInt(1, 3)));
    Expression step = ofConstant(operator.equals("*") ? 2 : random.nextInt(1, 3));
    Expression next = counter.combine(operator, step);
    Statement initializer =
        appendLine(
            "for (%s %s = %s; %s; %2$s %5$s= %6$s) {"
                .formatted(
                    counter.type(),
                    counter.text(),
                    start.text(),
                    condition.text(),
                    operator,
                    step.text()),
            workItem -> assignVariable(workItem, counter, start));
    int headLine = lines.size();
    loopDepth++;
    Statement body = appendBlock(depth - 1);
    loopDepth--;
    expressions.variables.removeLast();
    return workItem -> {
      initializer.execute(workItem);
      while (condition.isTrue(workItem) && body.execute(workItem) != Flow.BREAK) {
        workItem.countIteration();
        workItem.startStatement(headLine);
        assignVariable(workItem, counter, next);
      }
      return Flow.NEXT;
    };
  }

  private Expression declareVariable() {
    expressions.variables.add(Expression.ofVariable("v" + lines.size(), expressions.selectType()));
    return expressions.variables.getLast();
  }

  private Statement appendLine(String text, Consumer<WorkItem> effect) {
    lines.add(text);
    int line = lines.size();
    return workItem -> {
      workItem.startStatement(line);
      effect.accept(workItem);
      return Flow.NEXT;
    };
  }

  private static void assignVariable(WorkItem workItem, Expression variable, Expression value) {
    workItem.integers.put(variable.text(), variable.type().convert(value.evaluate(workItem)));
  }
}
