package dev.cleat.internal.ir.range;

import dev.cleat.internal.ir.Address;
import dev.cleat.internal.ir.Array;
import dev.cleat.internal.ir.Expression;
import dev.cleat.internal.ir.Expression.Binary;
import dev.cleat.internal.ir.Expression.Binary.Guarantee;
import dev.cleat.internal.ir.IrFunction;
import dev.cleat.internal.ir.Parameter;
import dev.cleat.internal.ir.ScalarType;
import dev.cleat.internal.ir.Statement;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Runs a kernel over integers on the host, with exact arithmetic. It asserts that each access is in
 * bounds and that each guarantee holds, and logs the accesses and the faults.
 */
final class HostEvaluator {
  private static final int MAX_ITERATION_COUNT = 300;
  private static final Statement RETURN = new Statement.Return(List.of());

  /** The stores and the faults, in order. */
  final List<String> log = new ArrayList<>();

  final Map<Array, Set<Long>> reads = new HashMap<>();
  final Map<Array, Set<Long>> writes = new HashMap<>();

  /** Whether a work-item has faulted, or was stopped in a long loop. */
  boolean hasStoppedEarly;

  private final IrFunction function;
  private final TestLaunch launch;
  private final Map<Expression.Variable, BigInteger> variables = new HashMap<>();
  private final long[] globalId = new long[2];
  private int iterationCount;

  HostEvaluator(IrFunction function, TestLaunch launch) {
    this.function = function;
    this.launch = launch;
    for (long y = 0; y < launch.getGlobalSize(1); y++) {
      for (long x = 0; x < launch.getGlobalSize(0); x++) {
        globalId[0] = launch.getGlobalOffset(0) + x;
        globalId[1] = launch.getGlobalOffset(1) + y;
        iterationCount = 0;
        runBody(function.body());
      }
    }
  }

  /** Returns the jump that leaves {@code body}, or null if it completes. */
  private @Nullable Statement runBody(List<Statement> body) {
    for (Statement statement : body) {
      Statement jump = run(statement);
      if (jump != null) {
        return jump;
      }
    }
    return null;
  }

  private @Nullable Statement run(Statement statement) {
    switch (statement) {
      case Statement.Assign(var target, var value) -> variables.put(target, evaluate(value));
      case Statement.Load(var target, var address) -> {
        long index = access(address, reads);
        long hash = (index + 1) * 0x9E3779B97F4A7C15L;
        variables.put(
            target, wrap(target.type(), BigInteger.valueOf(index % 3 == 0 ? hash : hash >> 60)));
      }
      case Statement.Store(var address, var value) ->
          log.add(address.array().id() + "[" + access(address, writes) + "] = " + evaluate(value));
      case Statement.Check check when !isTrue(check.condition()) -> {
        log.add("fault at site " + check.site());
        hasStoppedEarly = true;
        return RETURN;
      }
      case Statement.If(var condition, var thenBody, var elseBody) -> {
        return runBody(isTrue(condition) ? thenBody : elseBody);
      }
      case Statement.Switch(var selector, var cases, var defaultBody) -> {
        long key = evaluate(selector).longValue();
        return runBody(
            cases.stream()
                .filter(branch -> branch.keys().contains(key))
                .map(Statement.Switch.Case::body)
                .findFirst()
                .orElse(defaultBody));
      }
      case Statement.Block(int label, var body) -> {
        Statement jump = runBody(body);
        return new Statement.Break(label).equals(jump) ? null : jump;
      }
      case Statement.Loop loop -> {
        return runLoop(loop);
      }
      case Statement.Break _, Statement.Continue _, Statement.Return _ -> {
        return statement;
      }
      default -> {}
    }
    return null;
  }

  private @Nullable Statement runLoop(Statement.Loop loop) {
    while (iterationCount++ < MAX_ITERATION_COUNT) {
      Statement jump = runBody(loop.body());
      if (jump != null && !jump.equals(new Statement.Continue(loop.label()))) {
        return jump.equals(new Statement.Break(loop.label())) ? null : jump;
      }
    }
    log.add("timeout");
    hasStoppedEarly = true;
    return RETURN;
  }

  private long access(Address address, Map<Array, Set<Long>> indices) {
    BigInteger index = evaluate(address.index());
    BigInteger length = evaluate(new Expression.ArrayLength(address.array()));
    require(index.signum() >= 0 && index.compareTo(length) < 0, "is out of bounds", address);
    indices.computeIfAbsent(address.array(), _ -> new HashSet<>()).add(index.longValue());
    return index.longValue();
  }

  private boolean isTrue(Expression condition) {
    return evaluate(condition).signum() != 0;
  }

  private BigInteger evaluate(Expression expression) {
    ScalarType type = expression.type();
    return wrap(
        type,
        switch (expression) {
          case Expression.Constant constant -> BigInteger.valueOf(constant.bits());
          case Expression.Variable variable -> Objects.requireNonNull(variables.get(variable));
          case Expression.ScalarParameter parameter -> getArgument(parameter);
          case Expression.ArrayLength(var array) ->
              array.isParameter() ? getArgument(array) : BigInteger.valueOf(array.length());
          case Expression.WorkItem item -> BigInteger.valueOf(globalId[item.dimension()]);
          case Expression.Unary(var operator, var operand) ->
              switch (operator) {
                case NEGATE -> evaluate(operand).negate();
                case NOT -> evaluate(operand).not();
                case ABS -> evaluate(operand).abs();
              };
          case Binary binary -> evaluateBinary(binary);
          case Expression.Compare compare -> compare(compare) ? BigInteger.ONE : BigInteger.ZERO;
          case Expression.Select(var condition, var ifTrue, var ifFalse) ->
              evaluate(isTrue(condition) ? ifTrue : ifFalse);
          case Expression.Convert convert -> evaluate(convert.operand());
          case Expression.Intrinsic intrinsic ->
              BigInteger.valueOf(
                  wrap(ScalarType.UINT, evaluate(intrinsic.arguments().getFirst())).bitCount());
        });
  }

  private BigInteger evaluateBinary(Binary binary) {
    ScalarType type = binary.type();
    BigInteger left = evaluate(binary.left());
    BigInteger right = evaluate(binary.right());
    int count = right.intValue() & (type.getBitCount() - 1);
    require(!binary.operator().isDivision() || right.signum() != 0, "divides by zero", binary);
    BigInteger result =
        switch (binary.operator()) {
          case ADD -> left.add(right);
          case SUBTRACT -> left.subtract(right);
          case MULTIPLY -> left.multiply(right);
          case DIVIDE -> left.divide(right);
          case REMAINDER -> left.remainder(right);
          case FLOOR_DIVIDE -> left.subtract(floorModulo(left, right)).divide(right);
          case FLOOR_MODULO -> floorModulo(left, right);
          case MIN -> left.min(right);
          case MAX -> left.max(right);
          case AND -> left.and(right);
          case OR -> left.or(right);
          case XOR -> left.xor(right);
          case SHIFT_LEFT -> left.shiftLeft(count);
          case SHIFT_RIGHT -> left.shiftRight(count);
          case SHIFT_RIGHT_UNSIGNED -> wrap(type.toUnsigned(), left).shiftRight(count);
        };
    if (binary.guarantee() != Guarantee.NONE) {
      ScalarType limit = binary.guarantee() == Guarantee.FITS_INT ? ScalarType.INT : type;
      BigInteger quotient = binary.operator().isDivision() ? left.divide(right) : result;
      boolean operandsFit =
          fits(limit, left) && (binary.operator().isShift() || fits(limit, right));
      require(operandsFit && fits(limit, result) && fits(limit, quotient), "overflows", binary);
    }
    return result;
  }

  private boolean compare(Expression.Compare compare) {
    BigInteger left = evaluate(compare.left());
    BigInteger right = evaluate(compare.right());
    int order = left.compareTo(right);
    ScalarType type = compare.left().type();
    return switch (compare.comparison()) {
      case EQUAL -> order == 0;
      case NOT_EQUAL -> order != 0;
      case LESS -> order < 0;
      case LESS_OR_EQUAL -> order <= 0;
      case GREATER -> order > 0;
      case GREATER_OR_EQUAL -> order >= 0;
      case IN_BOUNDS -> left.signum() >= 0 && order < 0;
      case SUM_FITS -> fits(type, left.add(right));
      case DIFFERENCE_FITS -> fits(type, left.subtract(right));
      case PRODUCT_FITS -> fits(type, left.multiply(right));
    };
  }

  private BigInteger getArgument(Parameter parameter) {
    return BigInteger.valueOf(launch.values().get(function.parameters().indexOf(parameter)));
  }

  private static void require(boolean condition, String problem, Object node) {
    if (!condition) {
      throw new AssertionError(node + " " + problem + ".");
    }
  }

  private static BigInteger floorModulo(BigInteger dividend, BigInteger divisor) {
    BigInteger remainder = dividend.remainder(divisor);
    return remainder.signum() * divisor.signum() < 0 ? remainder.add(divisor) : remainder;
  }

  private static boolean fits(ScalarType type, BigInteger value) {
    return wrap(type, value).equals(value);
  }

  private static BigInteger wrap(ScalarType type, BigInteger value) {
    BigInteger wrapped = BigInteger.valueOf(type.wrap(value.longValue()));
    return type == ScalarType.ULONG ? wrapped.mod(BigInteger.ONE.shiftLeft(Long.SIZE)) : wrapped;
  }
}
