package dev.cleat.internal.ir.bytecode;

import dev.cleat.internal.ir.BinaryOperator;
import dev.cleat.internal.ir.Comparison;
import dev.cleat.internal.ir.Expression;
import dev.cleat.internal.ir.Expression.Constant;
import dev.cleat.internal.ir.Expression.Select;
import dev.cleat.internal.ir.ScalarType;
import dev.cleat.internal.ir.bytecode.classfile.ClassFiles;
import dev.cleat.internal.ir.bytecode.classfile.UnsupportedCodeException;
import dev.cleat.internal.ir.bytecode.value.Emitter;
import dev.cleat.internal.ir.bytecode.value.Exceptions;
import dev.cleat.internal.ir.bytecode.value.ObjectAccess;
import dev.cleat.internal.ir.bytecode.value.Primitives;
import dev.cleat.internal.ir.bytecode.value.Value;
import dev.cleat.internal.ir.bytecode.value.Value.Closure;
import dev.cleat.internal.ir.bytecode.value.Value.Marker;
import dev.cleat.internal.ir.bytecode.value.Value.Scalar;
import dev.cleat.internal.ir.bytecode.value.Value.Text;
import java.lang.classfile.TypeKind;
import java.lang.classfile.instruction.InvokeDynamicInstruction;
import java.lang.constant.ClassDesc;
import java.lang.constant.ConstantDesc;
import java.lang.constant.DirectMethodHandleDesc;
import java.lang.reflect.RecordComponent;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.stream.Stream;

/**
 * Translates {@code invokedynamic}: lambdas, concatenation, pattern switches and record equality.
 */
final class DynamicCalls {
  /** The bootstrap class of the checkpoints that Cleat's notebook kernel inserts. */
  private static final String CHECKPOINT_CLASS = "StopRequest";

  // The tags in the recipe of a concatenation.
  private static final char ARGUMENT_TAG = '\1';
  private static final char CONSTANT_TAG = '\2';

  private final Translation translation;
  private final Emitter emitter;
  private final Class<?> host;

  DynamicCalls(Translation translation, Class<?> host) {
    this.translation = translation;
    this.emitter = translation.emitter;
    this.host = host;
  }

  Value translate(InvokeDynamicInstruction call, List<Value> arguments) {
    String name = call.name().stringValue();
    return switch (call.bootstrapMethod().owner().displayName()) {
      case CHECKPOINT_CLASS -> Marker.NONE;
      case "LambdaMetafactory" ->
          new Closure(
              ClassFiles.loadClass(call.typeSymbol().returnType(), host),
              name,
              host,
              (DirectMethodHandleDesc) call.bootstrapArgs().get(1),
              arguments);
      case "StringConcatFactory" -> concatenate(call, arguments);
      case String owner when owner.equals("SwitchBootstraps") && name.equals("typeSwitch") ->
          selectCase(
              call.bootstrapArgs(), arguments.getFirst(), arguments.getLast().getExpression());
      case String owner when owner.equals("ObjectMethods") && name.equals("equals") ->
          emitter.toJava(
              compareRecords(arguments.getFirst(), arguments.getLast()), TypeKind.BOOLEAN);
      default ->
          throw new UnsupportedCodeException(
              "calls the generated method " + name + ", which has no device implementation");
    };
  }

  private Value concatenate(InvokeDynamicInstruction call, List<Value> arguments) {
    Iterator<ConstantDesc> constants = call.bootstrapArgs().iterator();
    String recipe =
        constants.hasNext()
            ? (String) constants.next()
            : String.valueOf(ARGUMENT_TAG).repeat(arguments.size());
    List<Text> texts = new ArrayList<>();
    int argumentIndex = 0;
    for (String token : recipe.splitWithDelimiters("[\1\2]", -1)) {
      if (token.equals(String.valueOf(ARGUMENT_TAG))) {
        TypeKind kind = TypeKind.from(call.typeSymbol().parameterType(argumentIndex));
        texts.add(Exceptions.toText(arguments.get(argumentIndex++), kind));
      } else {
        texts.add(
            Text.of(
                token.equals(String.valueOf(CONSTANT_TAG)) ? constants.next().toString() : token));
      }
    }
    return translation.exceptions.concatenate(texts);
  }

  /** Returns the first case from {@code start} on whose type pattern matches, or -1 for null. */
  private Value selectCase(List<ConstantDesc> labels, Value selector, Expression start) {
    if (selector == Marker.NULL) {
      return new Scalar(Constant.ofInt(-1));
    }
    Expression result = Constant.ofInt(labels.size());
    for (int i = labels.size() - 1; i >= 0; i--) {
      if (!(labels.get(i) instanceof ClassDesc type) || type.isPrimitive()) {
        throw new UnsupportedCodeException("has a switch that mixes constants and patterns");
      }
      if (ObjectAccess.isInstance(selector, ClassFiles.loadClass(type, host))) {
        Expression isCandidate =
            emitter.compare(Comparison.LESS_OR_EQUAL, start, Constant.ofInt(i));
        result = emitter.define(new Select(isCandidate, Constant.ofInt(i), result));
      }
    }
    return new Scalar(result);
  }

  /** Compares each component with the {@code equals} method of its class or of its box. */
  private Expression compareRecords(Value left, Value right) {
    if (!ObjectAccess.isInstance(right, host)) {
      return Constant.FALSE;
    }
    Callee equals =
        new Callee(Object.class, "equals", ClassFiles.describe(boolean.class, Object.class));
    Expression result = Constant.TRUE;
    for (RecordComponent component : host.getRecordComponents()) {
      TypeKind kind = TypeKind.from(component.getType());
      List<Value> operands =
          Stream.of(left, right)
              .map(record -> translation.objects.readComponent(record, component))
              .map(value -> kind == TypeKind.REFERENCE ? value : Primitives.box(value, kind))
              .toList();
      Expression isEqual =
          operands.contains(Marker.NULL) || component.getType().isEnum()
              ? translation.objects.compareReferences(operands.getFirst(), operands.getLast())
              : emitter.cast(
                  ScalarType.BOOL, translation.calls.callVirtual(equals, operands).getExpression());
      result = emitter.apply(BinaryOperator.AND, result, isEqual);
    }
    return result;
  }
}
