package dev.cleat.internal.ir.bytecode;

import dev.cleat.internal.ir.Array;
import dev.cleat.internal.ir.BinaryOperator;
import dev.cleat.internal.ir.Comparison;
import dev.cleat.internal.ir.Expression;
import dev.cleat.internal.ir.Expression.Constant;
import dev.cleat.internal.ir.Expression.Variable;
import dev.cleat.internal.ir.bytecode.classfile.ClassFiles;
import dev.cleat.internal.ir.bytecode.classfile.MethodCode;
import dev.cleat.internal.ir.bytecode.classfile.UnsupportedCodeException;
import dev.cleat.internal.ir.bytecode.value.ArrayAccess;
import dev.cleat.internal.ir.bytecode.value.Instance;
import dev.cleat.internal.ir.bytecode.value.ObjectAccess;
import dev.cleat.internal.ir.bytecode.value.Primitives;
import dev.cleat.internal.ir.bytecode.value.RecordElements;
import dev.cleat.internal.ir.bytecode.value.Value;
import dev.cleat.internal.ir.bytecode.value.Value.ArrayView;
import dev.cleat.internal.ir.bytecode.value.Value.ClassLiteral;
import dev.cleat.internal.ir.bytecode.value.Value.Marker;
import dev.cleat.internal.ir.bytecode.value.Value.Scalar;
import dev.cleat.internal.ir.bytecode.value.Value.Text;
import java.lang.classfile.Instruction;
import java.lang.classfile.Opcode;
import java.lang.classfile.instruction.ArrayLoadInstruction;
import java.lang.classfile.instruction.ArrayStoreInstruction;
import java.lang.classfile.instruction.ConstantInstruction;
import java.lang.classfile.instruction.ConvertInstruction;
import java.lang.classfile.instruction.FieldInstruction;
import java.lang.classfile.instruction.IncrementInstruction;
import java.lang.classfile.instruction.InvokeDynamicInstruction;
import java.lang.classfile.instruction.InvokeInstruction;
import java.lang.classfile.instruction.LoadInstruction;
import java.lang.classfile.instruction.NewMultiArrayInstruction;
import java.lang.classfile.instruction.NewObjectInstruction;
import java.lang.classfile.instruction.NewPrimitiveArrayInstruction;
import java.lang.classfile.instruction.NewReferenceArrayInstruction;
import java.lang.classfile.instruction.NopInstruction;
import java.lang.classfile.instruction.OperatorInstruction;
import java.lang.classfile.instruction.StackInstruction;
import java.lang.classfile.instruction.StoreInstruction;
import java.lang.classfile.instruction.TypeCheckInstruction;
import java.lang.constant.ClassDesc;
import java.lang.constant.ConstantDesc;
import java.lang.constant.DynamicConstantDesc;
import java.lang.constant.MethodTypeDesc;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.List;
import java.util.Locale;

/** Translates the instructions of one inlined call that do not transfer control. */
final class InstructionTranslator {
  private static final String COVERAGE_CONSTANT = "$jacocoData";

  private final Translation translation;
  private final MethodCode method;
  private final Arithmetic arithmetic;

  InstructionTranslator(Translation translation, MethodCode method) {
    this.translation = translation;
    this.method = method;
    this.arithmetic = translation.arithmetic;
  }

  void translate(int position, Frame frame) {
    Instruction instruction = method.getInstruction(position);
    switch (instruction) {
      case LoadInstruction load -> frame.push(frame.locals[load.slot()]);
      case StoreInstruction store ->
          frame.locals[store.slot()] = applyName(frame.pop(), store.slot(), position + 1);
      case ConstantInstruction constant -> frame.push(translateConstant(constant));
      case IncrementInstruction increment -> {
        Expression value = frame.locals[increment.slot()].getExpression();
        frame.locals[increment.slot()] =
            new Scalar(
                arithmetic.apply(BinaryOperator.ADD, value, Constant.ofInt(increment.constant())));
      }
      case OperatorInstruction operator when operator.opcode() == Opcode.ARRAYLENGTH ->
          frame.push(
              translation.jumps.dispatch(
                  frame.pop(), array -> new Scalar(translation.arrays.getLength(array))));
      case OperatorInstruction operator ->
          frame.push(arithmetic.translate(operator.opcode(), frame));
      case ConvertInstruction convert ->
          frame.push(translation.emitter.toJava(frame.popScalar(), convert.toType()));
      case StackInstruction stack -> frame.rearrange(stack.opcode());
      case ArrayLoadInstruction _ -> {
        Expression index = frame.popScalar();
        frame.push(translation.jumps.dispatch(frame.pop(), array -> loadElement(array, index)));
      }
      case ArrayStoreInstruction _ -> {
        List<Value> operands = frame.pop(3);
        var _ =
            translation.jumps.dispatch(
                operands.getFirst(),
                array -> {
                  storeElement(array, operands.get(1).getExpression(), operands.get(2));
                  return Marker.NONE;
                });
      }
      case FieldInstruction field -> translateField(field, frame);
      case InvokeInstruction call -> translateCall(call, frame);
      case InvokeDynamicInstruction call ->
          frame.push(
              new DynamicCalls(translation, method.getOwner())
                  .translate(call, frame.pop(call.typeSymbol().parameterCount())));
      case NewObjectInstruction creation ->
          frame.push(translation.calls.allocate(loadClass(creation.className().asSymbol())));
      case NewPrimitiveArrayInstruction creation ->
          createArray(creation.typeKind().upperBound().arrayType(), 1, frame);
      case NewReferenceArrayInstruction creation ->
          createArray(creation.componentType().asSymbol().arrayType(), 1, frame);
      case NewMultiArrayInstruction creation ->
          createArray(creation.arrayType().asSymbol(), creation.dimensions(), frame);
      case TypeCheckInstruction check -> translateTypeCheck(check, frame);
      case NopInstruction _ -> {}
      default ->
          throw new UnsupportedCodeException(
              "has the instruction " + instruction.opcode().name().toLowerCase(Locale.ROOT));
    }
  }

  /** Returns a value that has the name of its local variable, in source and in messages. */
  Value applyName(Value value, int slot, int position) {
    String name = method.findVariableName(slot, position).orElse(null);
    if (name != null && value instanceof Scalar(Variable variable)) {
      translation.builder.suggestName(variable, name);
    }
    return name != null && value instanceof ArrayView view
        ? ArrayAccess.applyName(view, name)
        : value;
  }

  /** Pops the operands of a conditional branch, and returns whether it is taken. */
  Expression translateCondition(Opcode opcode, Frame frame) {
    Value right = frame.pop();
    return switch (opcode) {
      case IFNULL, IFNONNULL ->
          Constant.ofBool((right == Marker.NULL) == (opcode == Opcode.IFNULL));
      case IF_ACMPEQ -> translation.objects.compareReferences(frame.pop(), right);
      case IF_ACMPNE ->
          arithmetic.negate(translation.objects.compareReferences(frame.pop(), right));
      case IFEQ, IFNE, IFLT, IFLE, IFGT, IFGE ->
          arithmetic.compareWithZero(getComparison(opcode), right.getExpression());
      default ->
          translation.emitter.compare(
              getComparison(opcode), frame.popScalar(), right.getExpression());
    };
  }

  private static Comparison getComparison(Opcode opcode) {
    return switch (opcode) {
      case IFEQ, IF_ICMPEQ -> Comparison.EQUAL;
      case IFNE, IF_ICMPNE -> Comparison.NOT_EQUAL;
      case IFLT, IF_ICMPLT -> Comparison.LESS;
      case IFLE, IF_ICMPLE -> Comparison.LESS_OR_EQUAL;
      case IFGT, IF_ICMPGT -> Comparison.GREATER;
      default -> Comparison.GREATER_OR_EQUAL;
    };
  }

  private Value translateConstant(ConstantInstruction instruction) {
    if (instruction.opcode() == Opcode.ACONST_NULL) {
      return Marker.NULL;
    }
    return switch (instruction.constantValue()) {
      case String text -> Text.of(text);
      case ClassDesc type -> new ClassLiteral(loadClass(type));
      case Number number -> new Scalar(Primitives.toConstant(number));
      case DynamicConstantDesc<?> dynamic when dynamic.constantName().equals(COVERAGE_CONSTANT) ->
          Marker.PROBES;
      case ConstantDesc other -> throw new UnsupportedCodeException("uses the constant " + other);
    };
  }

  private Value loadElement(Value array, Expression index) {
    Class<?> component =
        translation.emitter.requireNonNull(array).getRuntimeClass().componentType();
    if (!component.isRecord()) {
      return translation.arrays.load(array, index);
    }
    ArrayView view = translation.host.toArrayView(array);
    List<Expression> scalars =
        translation.builder.loadElement(
            view.array(), translation.arrays.locateElement(view, index));
    return translation.records.assemble(
        component, scalars.iterator(), RecordElements::assignComponents);
  }

  private void storeElement(Value array, Expression index, Value value) {
    if (array instanceof Marker || !array.getRuntimeClass().componentType().isRecord()) {
      translation.arrays.store(array, index, value);
      return;
    }
    ArrayView view = translation.host.toArrayView(array);
    Expression position = translation.arrays.locateElement(view, index);
    translation.objects.checkCast(value, view.type().componentType());
    translation.builder.storeElement(
        view.array(), position, translation.records.disassemble(value, view.array().layout()));
  }

  private void translateField(FieldInstruction instruction, Frame frame) {
    Class<?> owner = loadClass(instruction.owner().asSymbol());
    String name = instruction.name().stringValue();
    switch (instruction.opcode()) {
      case GETSTATIC -> frame.push(translation.objects.readStaticField(owner, name));
      case GETFIELD ->
          frame.push(
              translation.objects.readField(frame.pop(), ObjectAccess.findField(owner, name)));
      default -> {
        Field field = ObjectAccess.findField(owner, name);
        Value value = frame.pop();
        if (!Modifier.isFinal(field.getModifiers())
            || instruction.opcode() == Opcode.PUTSTATIC
            || !(frame.pop() instanceof Instance instance)) {
          throw new UnsupportedCodeException(
              ("writes the field %s.%s, but only a constructor can assign a field, which must be"
                      + " final. Store results in a buffer or an array")
                  .formatted(owner.getSimpleName(), name));
        }
        initializeField(instance, field, value);
      }
    }
  }

  private void initializeField(Instance instance, Field field, Value value) {
    String key = Instance.createKey(field.getDeclaringClass(), field.getName());
    if (method.countFieldWrites(field.getName()) == 1) {
      instance.getFields().put(key, value);
    } else {
      // Each branch of the constructor assigns the same variables.
      Value variables =
          instance.getFields().computeIfAbsent(key, _ -> translation.merger.createVariables(value));
      translation.merger.assignAll(List.of(variables), List.of(value));
    }
  }

  private void translateCall(InvokeInstruction call, Frame frame) {
    MethodTypeDesc type = call.typeSymbol();
    Callee callee = new Callee(loadClass(call.owner().asSymbol()), call.name().stringValue(), type);
    boolean isStatic = call.opcode() == Opcode.INVOKESTATIC;
    List<Value> arguments = frame.pop(type.parameterCount() + (isStatic ? 0 : 1));
    Calls calls = translation.calls;
    frame.push(
        switch (call.opcode()) {
          case INVOKESTATIC -> calls.callStatic(callee, arguments);
          case INVOKESPECIAL -> calls.callSpecial(callee, arguments);
          default -> calls.callVirtual(callee, arguments);
        });
  }

  private void createArray(ClassDesc type, int dimensionCount, Frame frame) {
    List<Expression> lengths =
        frame.pop(dimensionCount).stream().map(Value::getExpression).toList();
    frame.push(translation.arrays.createArray(Array.Space.PRIVATE, loadClass(type), lengths));
  }

  private void translateTypeCheck(TypeCheckInstruction check, Frame frame) {
    Class<?> type = loadClass(check.type().asSymbol());
    if (check.opcode() == Opcode.CHECKCAST) {
      translation.objects.checkCast(frame.stack.getLast(), type);
    } else {
      frame.push(Constant.ofInt(ObjectAccess.isInstance(frame.pop(), type) ? 1 : 0));
    }
  }

  private Class<?> loadClass(ClassDesc type) {
    return ClassFiles.loadClass(type, method.getOwner());
  }
}
