package dev.cleat.internal.ir.bytecode;

import dev.cleat.Type;
import dev.cleat.internal.ir.ElementLayout;
import dev.cleat.internal.ir.Expression;
import dev.cleat.internal.ir.Expression.Variable;
import dev.cleat.internal.ir.Expression.WorkItem;
import dev.cleat.internal.ir.IrBuilder;
import dev.cleat.internal.ir.ScalarType;
import dev.cleat.internal.ir.bytecode.capture.Lambdas;
import dev.cleat.internal.ir.bytecode.classfile.ClassFiles;
import dev.cleat.internal.ir.bytecode.classfile.MethodCode;
import dev.cleat.internal.ir.bytecode.classfile.UnsupportedCodeException;
import dev.cleat.internal.ir.bytecode.value.Emitter;
import dev.cleat.internal.ir.bytecode.value.Primitives;
import dev.cleat.internal.ir.bytecode.value.Value;
import dev.cleat.internal.ir.bytecode.value.Value.HostObject;
import java.io.Serializable;
import java.lang.classfile.TypeKind;
import java.lang.constant.ClassDesc;
import java.lang.constant.ConstantDescs;
import java.lang.constant.MethodTypeDesc;
import java.lang.invoke.SerializedLambda;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Compiles a lambda to a kernel or to a function of values, and inlines static Java methods. */
public final class LambdaCompiler {
  private final Translation translation;
  private final Emitter emitter;
  private final Object lambda;

  /** The functional method, with the types that this lambda gives to its type parameters. */
  private final Callee method;

  private final List<ScalarType> indexTypes = new ArrayList<>();
  private @Nullable Type<?> resultType;

  private LambdaCompiler(Object lambda) {
    this.lambda = lambda;
    StackTraceElement origin;
    if (Lambdas.isLambdaClass(lambda.getClass())) {
      SerializedLambda description = Lambdas.describe(lambda);
      this.method =
          new Callee(
              Closures.findHost(lambda, description),
              description.getFunctionalInterfaceMethodName(),
              MethodTypeDesc.ofDescriptor(description.getInstantiatedMethodType()));
      origin =
          new StackTraceElement(
              description.getImplClass().replace('/', '.'),
              MethodCode.getDisplayName(description.getImplMethodName()),
              null,
              -1);
    } else {
      this.method = findFunctionalMethod(lambda.getClass());
      origin = new StackTraceElement(lambda.getClass().getName(), method.name(), null, -1);
    }
    IrBuilder builder = new IrBuilder(origin.getClassName() + "." + origin.getMethodName());
    this.translation = new Translation(builder, lambda, origin);
    this.emitter = translation.emitter;
  }

  /**
   * Emits the code of a static method that takes primitives and reads no field, such as one of
   * {@code Math} or {@code Philox}.
   *
   * @param builder receives the code
   * @param method the method, which returns a primitive
   * @param arguments the operands, which are cast to the parameter types
   * @param fileName the source file that faults report
   * @param line the line that faults report, or -1
   * @return the result, of the type that holds exactly the method's result type
   * @throws IllegalArgumentException if the method cannot run on a device
   */
  public static Expression emitStaticCall(
      IrBuilder builder, Method method, List<Expression> arguments, String fileName, int line) {
    Callee callee = Callee.of(method);
    Translation translation =
        new Translation(
            builder,
            method,
            new StackTraceElement(callee.owner().getName(), callee.name(), fileName, line));
    Variable result =
        builder.createVariable(Primitives.getStorageType(callee.getResultKind()), null);
    translation.run(() -> {
      List<Value> operands = new ArrayList<>();
      for (Expression argument : arguments) {
        TypeKind kind = TypeKind.from(callee.type().parameterType(operands.size()));
        operands.add(translation.emitter.toJava(builder.evaluate(argument), kind));
      }
      Expression value = translation.calls.callStatic(callee, operands).getExpression();
      builder.assign(result, translation.emitter.cast(result.type(), value));
    });
    return result;
  }

  /**
   * Compiles a lambda, with no cache.
   *
   * @throws IllegalArgumentException if the code cannot run on a device
   */
  public static CompiledLambda compile(Serializable lambda, LambdaSignature signature) {
    LambdaCompiler compiler = new LambdaCompiler(lambda);
    Translation translation = compiler.translation;
    translation.run(
        switch (signature) {
          case LambdaSignature.Kernel _ -> compiler::translateKernel;
          case LambdaSignature.Values values -> () -> compiler.translateFunction(values);
        });
    Type<?> resultType = compiler.resultType;
    List<ScalarType> resultTypes =
        resultType == null ? List.of() : ElementLayout.of(resultType).getFieldTypes();
    return new CompiledLambda(
        signature,
        translation.builder.build(resultTypes),
        resultType,
        compiler.indexTypes,
        translation);
  }

  private static Callee findFunctionalMethod(Class<?> type) {
    for (Class<?> current = type; current != null; current = current.getSuperclass()) {
      for (Class<?> candidate : current.getInterfaces()) {
        for (Method method : candidate.getMethods()) {
          if (Serializable.class.isAssignableFrom(candidate)
              && Modifier.isAbstract(method.getModifiers())) {
            return Callee.of(method);
          }
        }
      }
    }
    throw new IllegalArgumentException(
        type.getName() + " must implement a serializable functional interface, but does not.");
  }

  private void translateKernel() {
    List<Value> ids = new ArrayList<>();
    for (ClassDesc type : method.type().parameterList()) {
      Expression id = emitter.define(new WorkItem(WorkItem.Query.GLOBAL_ID, ids.size()));
      indexTypes.add(Primitives.getStorageType(TypeKind.from(type)));
      ids.add(emitter.toJava(id, TypeKind.from(type)));
    }
    var _ = callLambda(ids);
  }

  private void translateFunction(LambdaSignature.Values signature) {
    List<Type<?>> types = signature.parameterTypes();
    if (types.size() != method.type().parameterCount()) {
      throw new UnsupportedCodeException(
          "takes %s operands, but receives %s"
              .formatted(method.type().parameterCount(), types.size()));
    }
    ValueConverter converter = new ValueConverter(translation, method.owner());
    List<List<Expression>> parameters = types.stream().map(this::addParameters).toList();
    // A function that always throws still needs a result type.
    resultType = signature.resultType();
    if (resultType == null) {
      resultType =
          ValueConverter.findType(ClassFiles.loadClass(method.type().returnType(), method.owner()));
    }
    List<Value> operands = new ArrayList<>();
    for (int i = 0; i < types.size(); i++) {
      operands.add(
          converter.toValue(parameters.get(i), types.get(i), method.type().parameterType(i)));
    }
    Value result =
        new Closures(translation)
            .adapt(callLambda(operands), method.type().returnType(), ConstantDescs.CD_Object);
    if (resultType == null) {
      resultType = ValueConverter.findType(emitter.requireNonNull(result).getRuntimeClass());
    }
    translation.builder.emitReturn(converter.toScalars(result, resultType));
  }

  private List<Expression> addParameters(Type<?> type) {
    return ElementLayout.of(type).getFieldTypes().stream()
        .<Expression>map(field -> translation.builder.addParameter(field, null))
        .toList();
  }

  private Value callLambda(List<Value> operands) {
    HostObject root = new HostObject(translation.host.planner.getRoot());
    if (Lambdas.isLambdaClass(lambda.getClass())) {
      Closures closures = new Closures(translation);
      return closures.call(closures.describeLambda(root), method.type(), operands);
    }
    return translation.calls.callVirtual(
        method, Stream.concat(Stream.of(root), operands.stream()).toList());
  }
}
