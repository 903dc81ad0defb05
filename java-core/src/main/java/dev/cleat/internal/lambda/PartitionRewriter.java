package dev.cleat.internal.lambda;

import dev.cleat.internal.ir.Address;
import dev.cleat.internal.ir.Array;
import dev.cleat.internal.ir.BinaryOperator;
import dev.cleat.internal.ir.CheckSite;
import dev.cleat.internal.ir.Comparison;
import dev.cleat.internal.ir.DebugInfo;
import dev.cleat.internal.ir.Expression;
import dev.cleat.internal.ir.Expression.ArrayLength;
import dev.cleat.internal.ir.Expression.Binary;
import dev.cleat.internal.ir.Expression.Compare;
import dev.cleat.internal.ir.Expression.Convert;
import dev.cleat.internal.ir.Expression.ScalarParameter;
import dev.cleat.internal.ir.Expression.WorkItem;
import dev.cleat.internal.ir.IrFunction;
import dev.cleat.internal.ir.IrUnit;
import dev.cleat.internal.ir.Parameter;
import dev.cleat.internal.ir.Rewriter;
import dev.cleat.internal.ir.ScalarType;
import dev.cleat.internal.ir.Statement;
import dev.cleat.internal.ir.Trees;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Makes a kernel run one partition of a range, on a slice of each array that it writes. The kernel
 * still sees the whole range and the whole arrays, and each access to a written array is checked
 * against the work-item's own elements.
 *
 * <p>It appends long parameters: the fields of a {@link Dimension} for each dimension, and then
 * those of an {@link Output} for each written array.
 */
final class PartitionRewriter extends Rewriter {
  /** The whole range in one dimension, and the ID in it of the partition's first group. */
  private record Dimension(
      Expression offset, Expression size, Expression groupCount, Expression firstGroupId) {}

  /** The whole length of a written array, and the index in it at which the slice starts. */
  private record Output(Expression length, Expression lengthPerWorkItem, Expression firstIndex) {}

  private final DebugInfo debugInfo;
  private final List<Parameter> parameters;
  private final List<CheckSite> sites;
  private final List<Dimension> dimensions = new ArrayList<>();
  private final Map<Array, Output> outputs = new HashMap<>();
  private int idCount;

  /** An access has no location, so it takes that of its bounds check, the last one before it. */
  private String location = "unknown source";

  private PartitionRewriter(IrFunction function, DebugInfo debugInfo, int dimensionCount) {
    this.debugInfo = debugInfo;
    parameters = new ArrayList<>(function.parameters());
    sites = new ArrayList<>(debugInfo.sites());
    idCount = function.idCount();
    while (dimensions.size() < dimensionCount) {
      dimensions.add(new Dimension(addParameter(), addParameter(), addParameter(), addParameter()));
    }
    Set<Array> written = Trees.findWrittenArrays(function.body());
    for (Parameter parameter : function.parameters()) {
      if (parameter instanceof Array array
          && array.space() == Array.Space.GLOBAL
          && written.contains(array)) {
        outputs.put(array, new Output(addParameter(), addParameter(), addParameter()));
      }
    }
  }

  /**
   * Rewrites a kernel that has no calls.
   *
   * @throws IllegalArgumentException if it uses atomics on a captured array
   */
  static IrUnit rewrite(IrUnit unit, int dimensionCount) {
    IrFunction function = unit.function();
    var rewriter = new PartitionRewriter(function, unit.debugInfo(), dimensionCount);
    List<Statement> body = rewriter.rewriteBody(function.body());
    return new IrUnit(
        new IrFunction(
            rewriter.parameters, List.of(), body, rewriter.idCount, function.floatMode()),
        new DebugInfo(unit.debugInfo().name(), unit.debugInfo().namesById(), rewriter.sites),
        unit.statementCount());
  }

  /** Returns the name of an array parameter in messages. */
  static String getName(DebugInfo debugInfo, Parameter array) {
    return debugInfo.namesById().getOrDefault(array.id(), "a captured array");
  }

  @Override
  protected void rewriteStatement(Statement statement, List<Statement> output) {
    Statement copy = copyStatement(statement);
    switch (copy) {
      case Statement.Load(var target, var address) ->
          copy = new Statement.Load(target, redirectAccess(address, output));
      case Statement.Store(var address, var value) ->
          copy = new Statement.Store(redirectAccess(address, output), value);
      case Statement.Atomic atomic when outputs.containsKey(atomic.address().array()) ->
          throw new IllegalArgumentException(
              "%s cannot be split: it uses atomics on %s, and devices do not share their memory."
                  .formatted(debugInfo.name(), getName(debugInfo, atomic.address().array())));
      case Statement.Check check -> location = sites.get(check.site()).location();
      default -> {}
    }
    output.add(copy);
  }

  @Override
  @SuppressWarnings("BadInstanceof") // A type pattern tests for null and binds the value.
  protected Expression rewriteExpression(Expression expression) {
    if (expression instanceof ArrayLength(Array array)
        && outputs.get(array) instanceof Output whole) {
      return whole.length;
    }
    if (expression instanceof WorkItem(var query, int index) && index < dimensions.size()) {
      Dimension dimension = dimensions.get(index);
      return switch (query) {
        case GLOBAL_OFFSET -> dimension.offset;
        case GLOBAL_SIZE -> dimension.size;
        case NUM_GROUPS -> dimension.groupCount;
        case GROUP_ID -> new Binary(BinaryOperator.ADD, expression, dimension.firstGroupId);
        case GLOBAL_ID, LOCAL_ID, LOCAL_SIZE -> expression;
      };
    }
    return super.rewriteExpression(expression);
  }

  /**
   * Appends the ownership check of an access to an output, and returns its address in the slice.
   */
  private Address redirectAccess(Address address, List<Statement> statements) {
    Output output = outputs.get(address.array());
    if (output == null) {
      return address;
    }
    Expression index = new Convert(Convert.Mode.WRAP, ScalarType.LONG, address.index());
    Expression ownIndex =
        new Binary(BinaryOperator.MULTIPLY, createLinearId(0), output.lengthPerWorkItem);
    Expression isOwned =
        new Compare(
            Comparison.IN_BOUNDS,
            new Binary(BinaryOperator.SUBTRACT, index, ownIndex),
            output.lengthPerWorkItem);
    statements.add(new Statement.Check(isOwned, sites.size(), List.of(index, ownIndex)));
    sites.add(createOwnershipSite(location, getName(debugInfo, address.array())));
    return new Address(
        address.array(),
        new Binary(BinaryOperator.SUBTRACT, index, output.firstIndex),
        address.field());
  }

  /** Returns the work-item's position in the dimensions from {@code index} on, from global ID 0. */
  private Expression createLinearId(int index) {
    Expression id = new WorkItem(WorkItem.Query.GLOBAL_ID, index);
    if (index == dimensions.size() - 1) {
      return id;
    }
    Dimension dimension = dimensions.get(index);
    Expression extent = new Binary(BinaryOperator.ADD, dimension.offset, dimension.size);
    return new Binary(
        BinaryOperator.ADD,
        id,
        new Binary(BinaryOperator.MULTIPLY, createLinearId(index + 1), extent));
  }

  private static CheckSite createOwnershipSite(String location, String arrayName) {
    return new CheckSite(
        location,
        (subject, index, ownIndex) ->
            new IllegalArgumentException(
                ("%s accesses %s[%s], which is outside its own slice at index %s, so the launch cannot be"
                        + " split. Each work-item must compute its own slice of an output from"
                        + " other arrays, with dimension 0 varying fastest.")
                    .formatted(subject, arrayName, index, ownIndex)));
  }

  private Expression addParameter() {
    ScalarParameter parameter = new ScalarParameter(idCount++, ScalarType.LONG);
    parameters.add(parameter);
    return parameter;
  }
}
