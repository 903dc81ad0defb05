package dev.cleat.kernels.internal.fusion;

import dev.cleat.Buffer;
import dev.cleat.Type;
import dev.cleat.array.Code;
import dev.cleat.internal.ir.Array;
import dev.cleat.internal.ir.DebugInfo;
import dev.cleat.internal.ir.Expression;
import dev.cleat.internal.ir.Expression.Constant;
import dev.cleat.internal.ir.Expression.ScalarParameter;
import dev.cleat.internal.ir.Expression.WorkItem;
import dev.cleat.internal.ir.IrFunction;
import dev.cleat.internal.ir.IrUnit;
import dev.cleat.internal.ir.Parameter;
import dev.cleat.internal.ir.ScalarType;
import dev.cleat.internal.ir.Trees;
import dev.cleat.internal.ir.codegen.FunctionGenerator;
import dev.cleat.internal.ir.codegen.FunctionSignature;
import dev.cleat.internal.ir.pass.LiftedFunction;
import dev.cleat.internal.ir.pass.LiteralLifter;
import dev.cleat.internal.ir.pass.Passes;
import dev.cleat.internal.ir.range.RangeProver;
import dev.cleat.internal.range.Interval;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * An IR function as a step of a pipeline. Its text depends only on the function's structure: names
 * are omitted, and floating-point literals become constants. It is immutable, and refers to no
 * context.
 *
 * <p>The IR function's parameters are the scalars of each element, the element's index as a long,
 * and then one scalar or read-only global array for each constant. Its results are the scalars of
 * the result type.
 */
public final class IrStep {
  /**
   * The types of a step.
   *
   * @param elementTypes the types of the elements
   * @param constantTypes the type of each constant, which is ignored for an array
   * @param resultType the type of the result
   */
  public record Signature(
      List<Type<?>> elementTypes, List<Type<?>> constantTypes, Type<?> resultType) {}

  private static final String PLACEHOLDER_NAME = "cleat_ir_step";

  /** The start of the name of a function whose loops are all bounded. */
  private static final String BOUNDED_PREFIX = PLACEHOLDER_NAME + "_bounded_";

  private static final String UNBOUNDED_PREFIX = PLACEHOLDER_NAME + "_unbounded_";

  /** The index is -1 in a reducer. No device's memory has more elements than the upper bound. */
  private static final Interval INDEX_RANGE = new Interval(-1, 1L << 48);

  private final IrFunction function;
  private final DebugInfo debugInfo;
  private final Signature signature;
  private final List<Parameter> constantParameters;
  private final List<Type.Value> literals;
  private final List<String> parameterNames = new ArrayList<>();
  private final @Nullable StepFaultRecord faultRecord;
  private final String body;
  private final List<String> preludes;

  private IrStep(IrUnit unit, Signature signature) {
    this.debugInfo = unit.debugInfo();
    this.signature = signature;
    List<Parameter> parameters = unit.function().parameters();
    int firstConstant = parameters.size() - signature.constantTypes.size();
    constantParameters = parameters.subList(firstConstant, parameters.size());
    ScalarParameter index = (ScalarParameter) parameters.get(firstConstant - 1);
    function =
        RangeProver.applyStaticProof(Passes.optimize(unit.function()), Map.of(index, INDEX_RANGE));
    Set<Expression> leaves = findLeaves(function);
    checkPure(leaves);
    LiftedFunction lifted = LiteralLifter.lift(function);
    literals = lifted.literals().stream().map(IrStep::toTypedValue).toList();

    StepFaultStrategy strategy = StepFaultStrategy.of(function);
    faultRecord = strategy.hasChecks() ? new StepFaultRecord(debugInfo) : null;
    String text =
        FunctionGenerator.generate(
            lifted.function(), createSignature(PLACEHOLDER_NAME, literals), strategy);
    // Different functions of one pipeline need different names.
    UUID digest = UUID.nameUUIDFromBytes(text.getBytes(StandardCharsets.UTF_8));
    String name =
        (strategy.hasUnboundedLoop() ? UNBOUNDED_PREFIX : BOUNDED_PREFIX)
            + digest.toString().replace("-", "");
    // The generator disables warnings, which the other steps still need.
    preludes =
        List.of(
            "#pragma clang diagnostic push\n"
                + text.replace(PLACEHOLDER_NAME, name)
                + "#pragma clang diagnostic pop\n");

    addParameterNames("element", signature.elementTypes.size());
    long arrayCount = constantParameters.stream().filter(Array.class::isInstance).count();
    addParameterNames("constant", constantParameters.size() + arrayCount + literals.size());
    List<String> arguments = new ArrayList<>(parameterNames);
    // A tensor computes the index only for a body that mentions it.
    arguments.add(signature.elementTypes.size(), leaves.contains(index) ? "index" : "0");
    arguments.addAll(strategy.getArguments());
    if (faultRecord != null) {
      parameterNames.add(StepFaultRecord.PARAMETER_NAME);
    }
    body = "return " + name + "(" + String.join(", ", arguments) + ");";
  }

  /** Optimizes {@code unit}, removes the checks that cannot fail, and generates its code. */
  public static IrStep generate(IrUnit unit, Signature signature) {
    return new IrStep(unit, signature);
  }

  /**
   * Returns whether {@code code} calls a generated function that always ends. Such a function has
   * its own checks, and needs none from the parser.
   */
  static boolean isBoundedStep(Code code) {
    return code.body().startsWith(BOUNDED_PREFIX, "return ".length());
  }

  /**
   * Returns the code with values for its constants.
   *
   * @param constants a buffer or a Java array for each array parameter, and otherwise a number, a
   *     character or a boolean
   */
  public Code bind(List<?> constants) {
    List<Type.Value> values = new ArrayList<>(parameterNames.size());
    for (int i = 0; i < constants.size(); i++) {
      Object constant = constants.get(i);
      if (!(constantParameters.get(i) instanceof Array)) {
        values.add(toScalarValue(signature.constantTypes.get(i), constant));
      } else if (constant instanceof Buffer<?> buffer) {
        values.add(new Type.Value(buffer.type(), buffer));
        values.add(new Type.Value(Type.LONG, buffer.length()));
      } else {
        CapturedArray captured = CapturedArray.of(constant);
        values.add(new Type.Value(captured.elementType(), captured));
        values.add(new Type.Value(Type.LONG, captured.length()));
      }
    }
    values.addAll(literals);
    if (faultRecord != null) {
      values.add(new Type.Value(Type.ULONG, faultRecord));
    }
    return new Code(parameterNames, body, signature.resultType, values, preludes);
  }

  /** Returns the function's source for display, with the user's names and literals. */
  public String formatReadable() {
    return FunctionGenerator.generate(
            function,
            createSignature("f", List.of()),
            StepFaultStrategy.of(function),
            debugInfo.namesById())
        .replace(StepFaultStrategy.PRELUDE, "");
  }

  private static Set<Expression> findLeaves(IrFunction function) {
    Set<Expression> leaves = new HashSet<>();
    Trees.forEachExpression(
        function.body(),
        expression -> {
          if (expression instanceof ScalarParameter || expression instanceof WorkItem) {
            leaves.add(expression);
          }
        });
    return leaves;
  }

  /** A pipeline may run a function any number of times for an element, on any work-item. */
  private void checkPure(Set<Expression> leaves) {
    for (Array array : Trees.findWrittenArrays(function.body())) {
      if (array.isParameter()) {
        throw new IllegalArgumentException(
            "%s writes to %s, but a function of elements must have no side effects. Use parallelFor."
                .formatted(
                    debugInfo.name(),
                    debugInfo.namesById().getOrDefault(array.id(), "a captured array")));
      }
    }
    if (leaves.stream().anyMatch(WorkItem.class::isInstance)) {
      throw new IllegalArgumentException(
          debugInfo.name()
              + " uses a work-item ID, but a function of elements has none. Start the pipeline"
              + " with Pipeline.indices, or use parallelFor.");
    }
  }

  private static Type.Value toScalarValue(Type<?> type, Object constant) {
    return new Type.Value(
        type,
        switch (constant) {
          case Double number when type.equals(Type.FLOAT) -> number.floatValue();
          case Character character -> Integer.valueOf(character.charValue());
          case Boolean flag when !type.equals(Type.BOOL) -> flag ? 1 : 0;
          default -> constant;
        });
  }

  private void addParameterNames(String prefix, long count) {
    for (long i = 0; i < count; i++) {
      parameterNames.add(prefix + i);
    }
  }

  private FunctionSignature createSignature(String name, List<Type.Value> liftedLiterals) {
    List<Type<?>> types = new ArrayList<>(signature.elementTypes);
    types.add(Type.LONG);
    for (int i = 0; i < constantParameters.size(); i++) {
      if (constantParameters.get(i) instanceof ScalarParameter) {
        types.add(signature.constantTypes.get(i));
      }
    }
    liftedLiterals.forEach(literal -> types.add(literal.type()));
    return new FunctionSignature(name, types, signature.resultType);
  }

  private static Type.Value toTypedValue(Constant literal) {
    return literal.type() == ScalarType.FLOAT
        ? new Type.Value(Type.FLOAT, (float) literal.toDouble())
        : new Type.Value(Type.DOUBLE, literal.toDouble());
  }
}
