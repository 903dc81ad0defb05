package dev.cleat.lambda;

import java.util.Arrays;
import java.util.function.IntBinaryOperator;
import java.util.function.IntFunction;
import java.util.function.IntUnaryOperator;
import java.util.function.ToLongFunction;

/** Java code that exercises control flow and objects, for comparing a device with the host. */
@SuppressWarnings({ // These constructs are under test.
  "AssignmentExpression",
  "CompareToZero",
  "EnumOrdinal",
  "IntLongMath",
  "LabelledBreakTarget",
  "fallthrough",
  "FallThrough",
  "StatementSwitchToExpressionSwitch"
})
final class LanguageFeatures {
  static final int FEATURE_COUNT = 17;

  private static final int[] PRIMES = {2, 3, 5, 7, 11, 13, 17, 19};
  private static final int COMPUTED_CONSTANT = Integer.parseInt("41");

  enum Direction {
    NORTH,
    EAST,
    SOUTH,
    WEST
  }

  sealed interface Shape {
    default long computeDoubleArea() {
      return 2 * computeArea();
    }

    long computeArea();
  }

  record Point(int x, int y) {
    static final Point ORIGIN = new Point(3, -4);

    Point add(Point other) {
      return new Point(x + other.x, y + other.y);
    }
  }

  record Box(Point low, Point high) implements Shape {
    Box {
      if (low.x() > high.x()) {
        Point swapped = low;
        low = high;
        high = swapped;
      }
    }

    @Override
    public long computeArea() {
      return (long) (high.x - low.x) * (high.y - low.y);
    }
  }

  record Square(int side) implements Shape {
    @Override
    public long computeArea() {
      return (long) side * side;
    }
  }

  record Pair<A, B>(A first, B second) {}

  static final class Interval {
    private final int low;
    private final int high;

    Interval(int first, int second) {
      if (first < second) {
        low = first;
        high = second;
      } else {
        low = second;
        high = first;
      }
    }

    long getWidth() {
      return (long) high - low;
    }
  }

  private LanguageFeatures() {}

  static long evaluate(int feature, int a, int b) {
    return switch (feature) {
      case 0 -> runLoops(a & 15, b & 7);
      case 1 -> breakFromLabels(a & 31, b & 31);
      case 2 -> fallThroughCases(a & 7, b);
      case 3 -> shortCircuit(a, b);
      case 4 -> swapInLoop(a, b);
      case 5 -> accumulateRecords(a, b);
      case 6 -> matchPatterns(a, b);
      case 7 -> sortLocalArray(a, b);
      case 8 -> fillNestedArray(a, b);
      case 9 -> boxValues(a, b);
      case 10 -> callLambdas(a, b);
      case 11 -> switchOnEnums(a);
      case 12 -> new Interval(a, b).getWidth();
      case 13 -> readStaticFields(a);
      case 14 -> returnFromLoop(a & 255);
      case 15 -> swapArrays(a, b);
      default -> assignInExpressions(a, b);
    };
  }

  private static long runLoops(int n, int m) {
    long sum = 0;
    for (int i = 0; i < n; i++) {
      if (i == m) {
        continue;
      }
      int j = i;
      do {
        sum = sum * 3 + j;
        j -= 2;
      } while (j > 0);
    }
    while (true) {
      if (++m > 9) {
        sum ^= m;
        break;
      }
      sum += m;
    }
    return sum;
  }

  private static long breakFromLabels(int n, int m) {
    int count = 0;
    outer:
    for (int i = 0; i < 8; i++) {
      for (int j = 0; j < 8; j++) {
        if (i * j == n + 1) {
          count += 1000;
          break outer;
        } else if (i + j == m) {
          continue outer;
        }
        count++;
      }
      count += 100;
    }
    block:
    {
      if (n > m) {
        break block;
      }
      count = -count;
    }
    return count;
  }

  private static long fallThroughCases(int key, int value) {
    switch (key) {
      case 0:
        value += 1;
      // fall through
      case 1, 2:
        value *= 3;
        break;
      default:
        value ^= 77;
      // fall through
      case 6:
        value -= 5;
    }
    return 7L
        + switch (key * 1000) {
          case 1000 -> value;
          case 5000 -> {
            int sum = 0;
            for (int i = 0; i < 3; i++) {
              sum += value;
            }
            yield sum;
          }
          default -> -value;
        };
  }

  private static long shortCircuit(int a, int b) {
    boolean isSpecial = (b != 0 && a / b > 2) || (a < 0 && !(b < 0 || a == -1));
    if (a == 0 || b == 0) {
      return isSpecial ? 1 : 2;
    }
    return isSpecial ^ (a > b) ? (a < 5 ? 3 : 4) : 5;
  }

  private static long swapInLoop(int a, int b) {
    for (int i = 0, count = a & 3; i < count; i++) {
      int previous = a;
      a = b;
      b = previous;
    }
    return a * 31L + b;
  }

  private static long accumulateRecords(int a, int b) {
    Point sum = Point.ORIGIN;
    for (int i = 0; i < (b & 3); i++) {
      sum = i == 1 ? new Point(sum.y, sum.x) : sum.add(new Point(a, i));
    }
    Shape box = new Box(sum, new Point(b, a));
    return box.computeDoubleArea() + (sum.equals(Point.ORIGIN) ? 1 : 0);
  }

  private static long matchPatterns(int a, int b) {
    return classify(new Box(new Point(a, b), Point.ORIGIN)) * 31 + classify(new Square(a));
  }

  private static long classify(Shape shape) {
    if (shape instanceof Box(Point(int x, int y), _) && x == y) {
      return x;
    }
    return switch (shape) {
      case Square(int side) when side < 0 -> -1;
      case Square square -> square.computeArea();
      case Box(var low, Point(_, int y)) -> low.x() + y;
    };
  }

  private static long sortLocalArray(int a, int b) {
    int[] values = {a, b, a ^ b, 5, a - b};
    for (int i = 1; i < values.length; i++) {
      for (int j = i; j > 0 && values[j - 1] > values[j]; j--) {
        swap(values, j - 1, j);
      }
    }
    long hash = 0;
    for (int value : values) {
      hash = hash * 31 + value;
    }
    return hash;
  }

  private static void swap(int[] values, int i, int j) {
    int value = values[i];
    values[i] = values[j];
    values[j] = value;
  }

  private static long fillNestedArray(int a, int b) {
    long sum = 0;
    for (int pass = 0; pass < 2; pass++) {
      byte[][] cells = new byte[3][4];
      boolean[] flags = new boolean[2];
      char[] letters = new char[2];
      Arrays.fill(cells[pass], (byte) a);
      cells[2][b & 3]++;
      flags[a & 1] = true;
      letters[pass] = (char) b;
      for (byte[] row : cells) {
        sum = sum * 7 + row[a & 3] + row.length + letters[0] + (flags[0] ? 1 : 0);
      }
    }
    return sum;
  }

  private static long swapArrays(int a, int b) {
    int[] source = {a, b, 1};
    int[] target = new int[2];
    for (int step = 0; step < (b & 3); step++) {
      target[0] = source[1] + source.length;
      target[1] = source[0] * 3;
      int[] previous = source;
      source = target;
      target = previous;
    }
    return (a < 0 ? PRIMES : source)[1] * 31L + target[0];
  }

  private static long boxValues(int a, int b) {
    Pair<Integer, Long> pair = new Pair<>(a, (long) b);
    Integer larger = a > b ? pair.first() : Integer.valueOf(b);
    Number number = pair.second();
    return larger + number.intValue() + larger.compareTo(3);
  }

  private static long callLambdas(int a, int b) {
    IntBinaryOperator maximum = Math::max;
    IntUnaryOperator shift = x -> applyTwice(y -> y + b, x);
    IntFunction<Square> factory = Square::new;
    ToLongFunction<Shape> area = Shape::computeArea;
    return maximum.applyAsInt(applyTwice(shift.andThen(x -> x * 3), a), b)
        + area.applyAsLong(factory.apply(a));
  }

  private static int applyTwice(IntUnaryOperator function, int value) {
    return function.applyAsInt(function.applyAsInt(value));
  }

  private static long switchOnEnums(int a) {
    Direction direction = a < 0 ? Direction.WEST : a > 9 ? Direction.SOUTH : Direction.NORTH;
    Thread.State state = a == 1 ? Thread.State.BLOCKED : Thread.State.NEW;
    int code =
        switch (direction) {
          case NORTH -> 10;
          case EAST, SOUTH -> 20;
          case WEST -> 30;
        };
    return switch (state) {
      case BLOCKED -> -code;
      default -> code + direction.ordinal() + (direction == Direction.SOUTH ? 100 : 0);
    };
  }

  private static long readStaticFields(int a) {
    int[] scratch = new int[COMPUTED_CONSTANT / 10];
    scratch[a & 3] = PRIMES[a & 7];
    return scratch[1] + PRIMES.length + COMPUTED_CONSTANT;
  }

  private static long returnFromLoop(int n) {
    for (int divisor = 2; ; divisor++) {
      if (divisor * divisor > n) {
        return -1;
      }
      if (n % divisor == 0) {
        return divisor;
      }
    }
  }

  private static long assignInExpressions(int a, int b) {
    long[] cells = new long[2];
    int i = 0;
    long previous = cells[i++]++;
    long both = cells[i] = cells[0] += a;
    int mixed = a++ + (a > b ? b-- : --b) + a;
    return previous + both * 3 + cells[1] + mixed + b;
  }
}
