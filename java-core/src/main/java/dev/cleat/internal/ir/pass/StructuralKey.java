package dev.cleat.internal.ir.pass;

import dev.cleat.internal.ir.Address;
import dev.cleat.internal.ir.Array;
import dev.cleat.internal.ir.ElementLayout;
import dev.cleat.internal.ir.Expression;
import dev.cleat.internal.ir.Expression.ArrayLength;
import dev.cleat.internal.ir.Expression.Binary;
import dev.cleat.internal.ir.Expression.Compare;
import dev.cleat.internal.ir.Expression.Constant;
import dev.cleat.internal.ir.Expression.Convert;
import dev.cleat.internal.ir.Expression.Intrinsic;
import dev.cleat.internal.ir.Expression.ScalarParameter;
import dev.cleat.internal.ir.Expression.Select;
import dev.cleat.internal.ir.Expression.Unary;
import dev.cleat.internal.ir.Expression.Variable;
import dev.cleat.internal.ir.Expression.WorkItem;
import dev.cleat.internal.ir.IrFunction;
import dev.cleat.internal.ir.Operand;
import dev.cleat.internal.ir.Parameter;
import dev.cleat.internal.ir.Statement;
import dev.cleat.internal.ir.Statement.Assign;
import dev.cleat.internal.ir.Statement.Atomic;
import dev.cleat.internal.ir.Statement.Barrier;
import dev.cleat.internal.ir.Statement.Block;
import dev.cleat.internal.ir.Statement.Break;
import dev.cleat.internal.ir.Statement.Call;
import dev.cleat.internal.ir.Statement.Check;
import dev.cleat.internal.ir.Statement.Continue;
import dev.cleat.internal.ir.Statement.If;
import dev.cleat.internal.ir.Statement.Load;
import dev.cleat.internal.ir.Statement.Loop;
import dev.cleat.internal.ir.Statement.Return;
import dev.cleat.internal.ir.Statement.Store;
import dev.cleat.internal.ir.Statement.Switch;
import java.util.BitSet;
import java.util.List;

/**
 * A cache key that is equal for functions with the same structure. It encodes the tree in prefix
 * order, so that it is compared like a string and does not retain the nodes.
 *
 * @param encoding the encoded function
 */
public record StructuralKey(String encoding) {
  /** Returns the key of {@code function}. */
  public static StructuralKey of(IrFunction function) {
    Encoder encoder = new Encoder();
    encoder.addFunction(function);
    return new StructuralKey(encoder.text.toString());
  }

  private static final class Encoder {
    final StringBuilder text = new StringBuilder();
    private final BitSet describedArrayIds = new BitSet();

    void addFunction(IrFunction function) {
      add(function.floatMode(), function.resultTypes(), function.parameters().size());
      for (Parameter parameter : function.parameters()) {
        addOperand((Operand) parameter);
      }
      addBody(function.body());
    }

    private void addBody(List<Statement> body) {
      text.append('{');
      for (Statement statement : body) {
        addHeader(statement);
        statement.getTargets().forEach(this::addOperand);
        statement.getExpressions().forEach(this::addOperand);
        statement.getBodies().forEach(this::addBody);
        text.append(';');
      }
      text.append('}');
    }

    private void addHeader(Statement statement) {
      switch (statement) {
        case Assign _ -> add("=");
        case Load load -> addAccess("load", load.address());
        case Store store -> addAccess("store", store.address());
        case Atomic atomic -> addAccess(atomic.operator(), atomic.address());
        case Barrier barrier -> add("barrier", barrier.fencesGlobalMemory());
        case If _ -> add("if");
        case Block block -> add("block", block.label());
        case Loop loop -> add("loop", loop.label(), loop.isBounded());
        case Break jump -> add("break", jump.label());
        case Continue jump -> add("continue", jump.label());
        case Switch choice ->
            add("switch", choice.cases().stream().map(Switch.Case::keys).toList());
        case Return _ -> add("return");
        case Check check -> add("check", check.site());
        case Call call -> {
          add("call", call.idOffset(), call.siteOffset(), of(call.callee()).encoding());
          call.arguments().forEach(this::addOperand);
        }
      }
    }

    private void addAccess(Object operation, Address address) {
      add(operation, address.field());
      addOperand(address.array());
    }

    private void addOperand(Operand operand) {
      switch (operand) {
        case Array array -> addArray(array);
        case Constant constant -> add("c", constant.type(), constant.bits());
        case Variable variable -> add("v", variable.type(), variable.id());
        case ScalarParameter parameter -> add("p", parameter.type(), parameter.id());
        case Unary unary -> add("unary", unary.operator());
        case Binary binary -> add(binary.operator(), binary.guarantee());
        case Compare compare -> add(compare.comparison());
        case Select _ -> add("select");
        case Convert convert -> add(convert.mode(), convert.type());
        case Intrinsic intrinsic -> add("intrinsic", intrinsic.function());
        case WorkItem item -> add(item.query(), item.dimension());
        case ArrayLength length -> {
          add("length");
          addArray(length.array());
        }
      }
      if (operand instanceof Expression expression) {
        expression.getOperands().forEach(this::addOperand);
      }
    }

    private void addArray(Array array) {
      add("a", array.id());
      if (!describedArrayIds.get(array.id())) {
        describedArrayIds.set(array.id());
        ElementLayout layout = array.layout();
        add(array.space(), array.length(), layout.byteSize(), layout.fields().size());
        layout.fields().forEach(field -> add(field.offset(), field.kind()));
      }
    }

    private void add(Object... tokens) {
      for (Object token : tokens) {
        text.append(token).append(' ');
      }
    }
  }
}
