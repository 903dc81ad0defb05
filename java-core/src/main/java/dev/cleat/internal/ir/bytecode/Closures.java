package dev.cleat.internal.ir.bytecode;

import dev.cleat.internal.ir.bytecode.capture.HostReference;
import dev.cleat.internal.ir.bytecode.capture.Lambdas;
import dev.cleat.internal.ir.bytecode.classfile.ClassFiles;
import dev.cleat.internal.ir.bytecode.classfile.UnsupportedCodeException;
import dev.cleat.internal.ir.bytecode.value.Instance;
import dev.cleat.internal.ir.bytecode.value.Primitives;
import dev.cleat.internal.ir.bytecode.value.Value;
import dev.cleat.internal.ir.bytecode.value.Value.Closure;
import dev.cleat.internal.ir.bytecode.value.Value.HostObject;
import dev.cleat.internal.ir.bytecode.value.Value.Marker;
import dev.cleat.internal.ir.bytecode.value.Value.Scalar;
import java.io.Serializable;
import java.lang.classfile.TypeKind;
import java.lang.constant.ClassDesc;
import java.lang.constant.DirectMethodHandleDesc;
import java.lang.constant.MethodHandleDesc;
import java.lang.constant.MethodTypeDesc;
import java.lang.invoke.MethodHandleInfo;
import java.lang.invoke.SerializedLambda;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;

/** Translates calls of lambdas and method references, with the conversions that the JDK adds. */
final class Closures {
  private final Translation translation;

  Closures(Translation translation) {
    this.translation = translation;
  }

  /** Returns whether a call runs the lambda's body, and not a default method. */
  static boolean isFunctionalMethod(Closure closure, Callee callee) {
    return closure.methodName().equals(callee.name())
        && Arrays.stream(callee.owner().getMethods())
            .anyMatch(method ->
                Modifier.isAbstract(method.getModifiers())
                    && Callee.of(method).name().equals(callee.name())
                    && Callee.of(method).type().equals(callee.type()));
  }

  /** Returns the class in whose code a lambda stands. */
  static Class<?> findHost(Object lambda, SerializedLambda description) {
    return ClassFiles.loadClass(
        ClassDesc.ofInternalName(description.getCapturingClass()), lambda.getClass());
  }

  /** Returns the implementation and the captures of a lambda on the host. */
  Closure describeLambda(HostObject lambda) {
    Object sample = lambda.getSample();
    if (!(sample instanceof Serializable)) {
      throw new UnsupportedCodeException(
          ("calls the captured lambda %s, whose bytecode cannot be found. Its interface must extend"
                  + " java.io.Serializable")
              .formatted(lambda.reference().getName()));
    }
    SerializedLambda description = Lambdas.describe(sample);
    Class<?> host = findHost(sample, description);
    ClassDesc owner = ClassDesc.ofInternalName(description.getImplClass());
    DirectMethodHandleDesc target =
        MethodHandleDesc.of(
            DirectMethodHandleDesc.Kind.valueOf(
                description.getImplMethodKind(),
                description.getImplMethodKind() == MethodHandleInfo.REF_invokeInterface),
            owner,
            description.getImplMethodName(),
            description.getImplMethodSignature());
    List<Value> captures = new ArrayList<>();
    int slot = 0;
    for (int i = 0; i < description.getCapturedArgCount(); i++) {
      TypeKind kind = TypeKind.from(target.invocationType().parameterType(i));
      String name = findVariableName(target, host, slot).orElse("capture" + (i + 1));
      HostReference capture = translation.host.planner.readCapture(lambda.reference(), i, name);
      captures.add(translation.host.toValue(capture, kind));
      slot += kind.slotSize();
    }
    return new Closure(
        sample.getClass(), description.getFunctionalInterfaceMethodName(), host, target, captures);
  }

  /** Calls a lambda whose operands and result have the types of {@code type}. */
  Value call(Closure closure, MethodTypeDesc type, List<Value> operands) {
    DirectMethodHandleDesc target = closure.target();
    MethodTypeDesc targetType = target.invocationType();
    List<Value> arguments = new ArrayList<>(closure.captures());
    for (int i = 0; i < operands.size(); i++) {
      arguments.add(
          adapt(
              operands.get(i), type.parameterType(i), targetType.parameterType(arguments.size())));
    }
    Callee callee = toCallee(target, closure.host());
    Calls calls = translation.calls;
    Value result =
        switch (target.kind()) {
          case STATIC, INTERFACE_STATIC -> calls.callStatic(callee, arguments);
          case SPECIAL, INTERFACE_SPECIAL -> calls.callSpecial(callee, arguments);
          case CONSTRUCTOR -> calls.construct(callee, arguments);
          default -> calls.callVirtual(callee, arguments);
        };
    return adapt(result, targetType.returnType(), type.returnType());
  }

  /** Boxes, unboxes or widens a value. */
  Value adapt(Value value, ClassDesc source, ClassDesc target) {
    TypeKind sourceKind = TypeKind.from(source);
    TypeKind targetKind = TypeKind.from(target);
    if (targetKind == TypeKind.VOID) {
      return Marker.NONE;
    } else if (targetKind == TypeKind.REFERENCE) {
      return sourceKind == TypeKind.REFERENCE ? value : Primitives.box(value, sourceKind);
    }
    Value primitive = translation.emitter.requireNonNull(value);
    if (sourceKind == TypeKind.REFERENCE) {
      if (!(value instanceof Instance box && Primitives.isBox(box.getType()))) {
        throw new UnsupportedCodeException(
            "passes a %s as a %s"
                .formatted(value.getRuntimeClass().getName(), target.displayName()));
      }
      primitive = Primitives.unbox(box);
    }
    return new Scalar(
        translation.emitter.cast(Primitives.getStackType(targetKind), primitive.getExpression()));
  }

  private static Callee toCallee(DirectMethodHandleDesc target, Class<?> host) {
    return new Callee(
        ClassFiles.loadClass(target.owner(), host),
        target.methodName(),
        MethodTypeDesc.ofDescriptor(target.lookupDescriptor()));
  }

  private Optional<String> findVariableName(
      DirectMethodHandleDesc target, Class<?> host, int slot) {
    if (!target.methodName().startsWith("lambda$")) {
      return Optional.empty();
    }
    Callee callee = toCallee(target, host);
    return translation
        .classFiles
        .resolveMethod(callee.owner(), callee.name(), callee.type())
        .findVariableName(slot, 0);
  }
}
