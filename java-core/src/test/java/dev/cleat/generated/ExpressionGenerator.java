package dev.cleat.generated;

import static dev.cleat.generated.Expression.ofConstant;
import static dev.cleat.generated.IntegerType.INT;

import java.math.BigInteger;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;

/** Generates random expressions over the variables that are in scope. Most values are small. */
final class ExpressionGenerator {
  /** The definitions that the accesses use. */
  static final String HELPER_SOURCE =
      """
      void mark(global int* p, long i) { p[i] = 1; }
      int load_global(global const int* p, long i) { p += i; return *p; }
      int load_constant(constant int* p, long i) { return p[i]; }
      int load_local(local int* p, long i) { return *(p + i); }
      int load_private(int* p, long i) { return i ? p[i] : *p; }
      typedef struct { int a; int b; } pair_t;
      int sum_pair(pair_t pair) { return pair.a + pair.b; }
      int sum_lanes(int3 v) { return v.x + v.y + v.z; }
      int get_initial_value(int array, int index) { return (index * 5 + array) % 7; }
      """;

  private static final List<AccessForm> LOAD_FORMS =
      List.of(
          new AccessForm("%s[%s]", 4, 0),
          new AccessForm("%s[%s]", 4, 0),
          new AccessForm("%s[%s]", 4, 0),
          new AccessForm("(*(%s + %s))", 4, 0),
          new AccessForm("(%2$s)[%1$s]", 4, 0),
          new AccessForm("(int)((%3$s uchar*)%1$s)[%2$s]", 1, 0),
          new AccessForm("sum_pair(((%3$s pair_t*)%1$s)[%2$s])", 8, 0),
          new AccessForm("sum_lanes(vload3(%2$s, %1$s))", 12, 0));

  final List<Expression> variables = new ArrayList<>();
  final List<Pointer> pointers = new ArrayList<>();

  private final SplittableRandom random;
  private final List<Expression> inputs;
  private final List<KernelArray> readableArrays;

  /** {@code inputs} are the scalar parameters and the calls of work-item functions. */
  ExpressionGenerator(
      SplittableRandom random, List<Expression> inputs, List<KernelArray> readableArrays) {
    this.random = random;
    this.inputs = inputs;
    this.readableArrays = readableArrays;
  }

  <T> T selectAny(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }

  /** Returns a type, which is int half of the time. */
  IntegerType selectType() {
    return random.nextBoolean() ? INT : selectAny(List.of(IntegerType.values()));
  }

  KernelArray selectReadableArray() {
    return selectAny(readableArrays);
  }

  Expression generateInteger(int depth) {
    if (depth == 0 || random.nextInt(4) == 0) {
      return generateLeaf();
    }
    Expression left = generateInteger(depth - 1);
    return switch (random.nextInt(14)) {
      case 0, 1, 2 -> left.combine("+", generateInteger(depth - 1));
      case 3 -> left.combine("-", generateLeaf());
      case 4, 5 -> left.combine("*", generateLeaf());
      case 6 -> left.combine(selectAny(List.of("/", "%")), generateDivisor());
      case 7 -> left.combine(selectAny(List.of("&", "|", "^")), generateLeaf());
      case 8 -> left.combine(selectAny(List.of("<<", ">>")), ofConstant(random.nextInt(3)));
      case 9 -> left.callExtremum(selectAny(List.of("min", "max")), generateInteger(depth - 1));
      case 10 -> left.castTo(selectType());
      case 11 -> generateCondition(depth - 1).select(left, generateLeaf());
      case 12 -> generateLoad(depth - 1);
      default -> generateWrapAround(left);
    };
  }

  Expression generateCondition(int depth) {
    Expression left =
        (random.nextBoolean() ? generateLeaf() : generateInteger(depth))
            .compare(selectAny(List.of("<", "<", "<=", ">", ">=", "==", "!=")), generateLeaf());
    if (depth == 0 || random.nextBoolean()) {
      return left;
    }
    Expression right = generateCondition(depth - 1);
    return switch (random.nextInt(3)) {
      case 0 ->
          Expression.ofCondition(
              left.text() + " && " + right.text(), item -> left.isTrue(item) && right.isTrue(item));
      case 1 ->
          Expression.ofCondition(
              left.text() + " || " + right.text(), item -> left.isTrue(item) || right.isTrue(item));
      default -> Expression.ofCondition("!" + left.text(), item -> !left.isTrue(item));
    };
  }

  /** Returns an index, which is usually reduced for an array whose length is fixed. */
  Expression generateIndex(KernelArray array, int depth) {
    Expression index = generateInteger(depth);
    return array.isVariable() && random.nextInt(4) > 0 ? index.combine("&", ofConstant(3)) : index;
  }

  /** Returns a pointer to int with the qualifiers of {@code array}. */
  Pointer generatePointer(KernelArray array, int depth) {
    List<Pointer> candidates =
        pointers.stream().filter(pointer -> pointer.qualifiers().equals(array.qualifiers)).toList();
    Pointer base =
        candidates.isEmpty() || random.nextInt(4) == 0
            ? Pointer.ofArray(array)
            : selectAny(candidates);
    if (depth == 0) {
      return base;
    }
    Expression offset = generateIndex(array, depth - 1);
    return switch (random.nextInt(10)) {
      case 0 -> base.addOffset("(%s + %s)", offset, 4);
      case 1 -> base.addOffset("(&%s[%s])", offset, 4);
      case 2 -> base.addOffset("(%s + %s)", offset, 4).addOffset("(%s - %s)", ofConstant(1), -4);
      case 3 -> base.addOffset("((%3$s int*)((%3$s char*)%1$s + 4L * %2$s))", offset, 4);
      case 4 -> generateChoice(base, selectReadableArray());
      default -> base;
    };
  }

  Expression generateLoad(int depth) {
    KernelArray array = selectReadableArray();
    String helperName = "load_" + array.qualifiers.replace(" const", "");
    AccessForm form =
        random.nextInt(6) == 0 ? AccessForm.ofHelper(helperName) : selectAny(LOAD_FORMS);
    Pointer element =
        generatePointer(array, depth)
            .addOffset(form.pattern(), generateIndex(array, depth), form.byteCount());
    return new Expression(
        element.text(),
        INT,
        workItem -> BigInteger.valueOf(workItem.load(element.evaluate(workItem), form)));
  }

  private Expression generateLeaf() {
    int choice = random.nextInt(5);
    return choice == 0
        ? ofConstant(random.nextInt(6))
        : selectAny(choice <= 2 || variables.isEmpty() ? inputs : variables);
  }

  private Expression generateDivisor() {
    return random.nextInt(3) == 0
        ? generateLeaf().combine("|", ofConstant(1))
        : ofConstant(random.nextInt(1, 6));
  }

  /** Adds a constant that makes some values wrap around in a narrow or unsigned type. */
  private Expression generateWrapAround(Expression value) {
    return random.nextBoolean()
        ? value.combine("+", ofConstant(250)).castTo(IntegerType.UCHAR)
        : value
            .combine("+", ofConstant(-2).castTo(IntegerType.UINT))
            .combine("+", ofConstant(random.nextInt(1, 4)));
  }

  /** Returns a pointer whose array is known only at run time, if the address spaces agree. */
  private Pointer generateChoice(Pointer first, KernelArray otherArray) {
    if (!otherArray.qualifiers.equals(first.qualifiers())) {
      return first;
    }
    Pointer second = Pointer.ofArray(otherArray);
    Expression condition = generateCondition(0);
    return new Pointer(
        "(" + condition.text() + " ? " + first.text() + " : " + second.text() + ")",
        first.qualifiers(),
        workItem -> (condition.isTrue(workItem) ? first : second).evaluate(workItem));
  }
}
