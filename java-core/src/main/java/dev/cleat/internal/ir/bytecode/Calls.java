package dev.cleat.internal.ir.bytecode;

import dev.cleat.internal.ir.bytecode.capture.Lambdas;
import dev.cleat.internal.ir.bytecode.classfile.ClassFiles;
import dev.cleat.internal.ir.bytecode.classfile.MethodCode;
import dev.cleat.internal.ir.bytecode.classfile.UnsupportedCodeException;
import dev.cleat.internal.ir.bytecode.value.CallStack;
import dev.cleat.internal.ir.bytecode.value.Exceptions;
import dev.cleat.internal.ir.bytecode.value.HostValues;
import dev.cleat.internal.ir.bytecode.value.Instance;
import dev.cleat.internal.ir.bytecode.value.ObjectAccess;
import dev.cleat.internal.ir.bytecode.value.Primitives;
import dev.cleat.internal.ir.bytecode.value.Value;
import dev.cleat.internal.ir.bytecode.value.Value.ClassLiteral;
import dev.cleat.internal.ir.bytecode.value.Value.Closure;
import dev.cleat.internal.ir.bytecode.value.Value.EnumValue;
import dev.cleat.internal.ir.bytecode.value.Value.HostObject;
import dev.cleat.internal.ir.bytecode.value.Value.Marker;
import dev.cleat.internal.ir.bytecode.value.Value.Scalar;
import dev.cleat.internal.ir.bytecode.value.Value.Text;
import java.lang.classfile.TypeKind;
import java.lang.constant.ConstantDescs;
import java.lang.reflect.Modifier;
import java.lang.reflect.RecordComponent;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.random.RandomGenerator;

/** Resolves calls, and translates each to an intrinsic or to its inlined bytecode. */
final class Calls {
  /** The methods that JShell's local engine and JaCoCo add to a class. */
  private static final String JSHELL_CANCEL_CLASS = "REPL.$Cancel$";

  private static final String COVERAGE_METHOD = "$jacocoInit";

  private static final String TENSOR_CLASS_NAME = "dev.cleat.tensor.Tensor";

  /** The classes of the JDK whose methods are inlined if they are not intrinsics. */
  private static final Set<Class<?>> INLINED_JDK_CLASSES =
      Set.of(Math.class, StrictMath.class, Number.class, Objects.class);

  private final Translation translation;

  Calls(Translation translation) {
    this.translation = translation;
  }

  /** Returns an object whose constructor has not run yet. */
  Value allocate(Class<?> type) {
    if (type == StringBuilder.class && translation.emitter.calls.isInJdk()) {
      // The JDK's own messages are chains of StringBuilder.append.
      return Text.of("");
    } else if (CallStack.isJdkClass(type) && !Throwable.class.isAssignableFrom(type)) {
      throw new UnsupportedCodeException("creates a " + type.getName() + describeLimit(type));
    }
    return new Instance(type);
  }

  Value callStatic(Callee callee, List<Value> arguments) {
    if (callee.owner().getName().equals(JSHELL_CANCEL_CLASS)) {
      return Marker.NONE;
    } else if (callee.name().equals(COVERAGE_METHOD)) {
      return Marker.PROBES;
    }
    Value result =
        CallStack.isJdkClass(callee.owner())
            ? new JdkIntrinsics(translation).translate(callee, arguments)
            : new CleatIntrinsics(translation).translate(callee, arguments);
    return result == null ? inline(callee, arguments) : result;
  }

  /** Calls a constructor or a method of a superclass. */
  Value callSpecial(Callee callee, List<Value> arguments) {
    if (callee.name().equals(ConstantDescs.INIT_NAME)) {
      if (Throwable.class.isAssignableFrom(callee.owner())) {
        translation.exceptions.recordCreation(
            arguments.getFirst(), callee.type(), arguments.subList(1, arguments.size()));
        return Marker.NONE;
      } else if (Set.of(Object.class, Record.class, StringBuilder.class).contains(callee.owner())) {
        return Marker.NONE;
      }
    }
    return inline(callee, arguments);
  }

  Value callVirtual(Callee callee, List<Value> arguments) {
    Value receiver = translation.emitter.requireNonNull(arguments.getFirst());
    List<Value> operands = arguments.subList(1, arguments.size());
    Class<?> type = receiver.getRuntimeClass();
    if (callee.name().equals("getClass") && operands.isEmpty()) {
      return new ClassLiteral(type);
    } else if (HostValues.isBuffer(receiver)) {
      return translation.jumps.dispatch(
          receiver,
          buffer -> new BufferAccess(translation, (HostObject) buffer).translate(callee, operands));
    } else if (receiver instanceof HostObject tensor && type.getName().equals(TENSOR_CLASS_NAME)) {
      return callTensor(tensor, callee);
    } else if (receiver instanceof Text text && callee.owner() == StringBuilder.class) {
      return operands.isEmpty() ? text : append(text, operands.getFirst(), callee);
    } else if (ObjectAccess.findEnumClass(receiver) != null
        && callee.name().equals("ordinal")
        && operands.isEmpty()) {
      return new Scalar(translation.host.getOrdinal(receiver));
    } else if (receiver instanceof HostObject object && Lambdas.isLambdaClass(type)) {
      receiver = new Closures(translation).describeLambda(object);
    }
    if (receiver instanceof Closure closure && Closures.isFunctionalMethod(closure, callee)) {
      return new Closures(translation).call(closure, callee.type(), operands);
    }
    if (type.isArray()) {
      throw new UnsupportedCodeException(
          "calls %s.%s, which has no device implementation. Access the elements in a loop"
              .formatted(type.getSimpleName(), callee.name()));
    } else if (CallStack.isJdkClass(type) && !isInlinedJdkClass(type)) {
      throw new UnsupportedCodeException("calls " + callee + describeLimit(type));
    } else if (Appendable.class.isAssignableFrom(callee.owner())) {
      // A REPL or a test runner replaces System.out, and the error must not point into its class.
      checkInlinable(callee);
    }
    MethodCode method =
        translation.classFiles.selectMethod(type, callee.owner(), callee.name(), callee.type());
    if (receiver instanceof EnumValue && !Modifier.isFinal(type.getModifiers())) {
      throw new UnsupportedCodeException(
          "makes a virtual call of " + callee + " on a constant that is selected on the device");
    }
    return inline(method, arguments);
  }

  /** Creates an object with the constructor {@code callee}. */
  Value construct(Callee callee, List<Value> operands) {
    List<Value> arguments = new ArrayList<>(operands);
    arguments.addFirst(allocate(callee.owner()));
    var _ = callSpecial(callee, arguments);
    return arguments.getFirst();
  }

  /** Creates a record with its canonical constructor, as reading it from a buffer does. */
  Value constructRecord(Class<?> type, List<Value> components) {
    Class<?>[] parameterTypes =
        Arrays.stream(type.getRecordComponents())
            .map(RecordComponent::getType)
            .toArray(Class<?>[]::new);
    return construct(
        new Callee(type, ConstantDescs.INIT_NAME, ClassFiles.describe(void.class, parameterTypes)),
        components);
  }

  private Value callTensor(HostObject tensor, Callee callee) {
    return switch (callee.name()) {
      case "buffer" -> translation.host.getBackingBuffer(tensor);
      case "size" ->
          new BufferAccess(translation, translation.host.getBackingBuffer(tensor)).getLength();
      default ->
          throw new UnsupportedCodeException(
              ("calls Tensor.%s, but a kernel can call only size and buffer, as in"
                      + " buffer().getFloat(index). Call other methods before the launch")
                  .formatted(callee.name()));
    };
  }

  private Value append(Text text, Value value, Callee callee) {
    Text suffix = Exceptions.toText(value, TypeKind.from(callee.type().parameterType(0)));
    return translation.exceptions.concatenate(List.of(text, suffix));
  }

  private Value inline(Callee callee, List<Value> arguments) {
    checkInlinable(callee);
    return inline(
        translation.classFiles.resolveMethod(callee.owner(), callee.name(), callee.type()),
        arguments);
  }

  private Value inline(MethodCode method, List<Value> arguments) {
    checkInlinable(new Callee(method.getOwner(), method.getName(), method.getType()));
    return MethodTranslator.inline(translation, method, arguments);
  }

  private static void checkInlinable(Callee callee) {
    Class<?> owner = callee.owner();
    if (CallStack.isJdkClass(owner)
        && !isInlinedJdkClass(owner)
        && !(owner == Arrays.class && callee.name().equals("fill"))) {
      throw new UnsupportedCodeException("calls " + callee + describeLimit(owner));
    }
  }

  private static boolean isInlinedJdkClass(Class<?> type) {
    return INLINED_JDK_CLASSES.contains(type)
        || Primitives.isBox(type)
        || type.getPackageName().equals("java.util.function");
  }

  private static String describeLimit(Class<?> type) {
    if (CharSequence.class.isAssignableFrom(type)) {
      return ", but a device has no strings, except for concatenated messages of exceptions";
    } else if (Iterable.class.isAssignableFrom(type) || Map.class.isAssignableFrom(type)) {
      return ", but a device has no collections. Use an array or a buffer";
    } else if (RandomGenerator.class.isAssignableFrom(type)) {
      return ", which has state. Use dev.cleat.Philox for random numbers";
    }
    return ", which has no device implementation";
  }
}
