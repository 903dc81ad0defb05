package dev.cleat.internal.ir.bytecode.value;

import dev.cleat.internal.ir.Array;
import dev.cleat.internal.ir.Expression;
import dev.cleat.internal.ir.bytecode.capture.HostReference;
import java.lang.classfile.TypeKind;
import java.lang.constant.DirectMethodHandleDesc;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * What the compiler knows of a local variable or an operand. Only scalars exist on the device, and
 * the class of every object is known at compile time.
 */
public sealed interface Value
    permits Instance,
        Value.Scalar,
        Value.HostObject,
        Value.ArrayView,
        Value.ArrayChoice,
        Value.EnumValue,
        Value.Closure,
        Value.Text,
        Value.ClassLiteral,
        Value.Marker {
  /** An int, a long, a float or a double. Narrower primitives are ints, as on the JVM. */
  record Scalar(Expression expression) implements Value {}

  /** An object on the host, which is not null. */
  record HostObject(HostReference reference) implements Value {
    /** Returns the object at the time of compilation. */
    public Object getSample() {
      return Objects.requireNonNull(reference.getValue());
    }
  }

  /**
   * A Java array, or a row of a multidimensional one, in a flat device array.
   *
   * @param array the storage
   * @param type the Java array class
   * @param name the name in messages
   * @param offset the index of the first element in {@code array}, as an int
   * @param lengths the length in each dimension of {@code type}, as ints
   */
  record ArrayView(
      Array array, Class<?> type, String name, Expression offset, List<Expression> lengths)
      implements Value {}

  /**
   * One of several arrays or buffers of one class, at the index that the int {@code selector} has.
   */
  record ArrayChoice(Expression selector, List<Value> options) implements Value {}

  /** A constant of the enum {@code type} that is selected at run time. */
  record EnumValue(Class<?> type, Expression ordinal) implements Value {}

  /**
   * A lambda or a method reference.
   *
   * @param type the lambda's class or functional interface
   * @param methodName the name of the functional method
   * @param host the class that created the lambda, whose loader resolves {@code target}
   * @param target the implementation method
   * @param captures the leading arguments of {@code target}
   */
  record Closure(
      Class<?> type,
      String methodName,
      Class<?> host,
      DirectMethodHandleDesc target,
      List<Value> captures)
      implements Value {}

  /** A string, which can only become the message of an exception. */
  record Text(List<Part> parts) implements Value {
    /** A literal if {@code value} is null, and otherwise a primitive of the kind {@code kind}. */
    public record Part(String literal, @Nullable Expression value, TypeKind kind) {}

    public static Text of(String literal) {
      return new Text(List.of(new Part(literal, null, TypeKind.REFERENCE)));
    }
  }

  /** A class literal. */
  record ClassLiteral(Class<?> type) implements Value {}

  /** A value with no content. */
  enum Marker implements Value {
    NULL,
    /** The result of a void method, or a local variable that is unassigned or not read again. */
    NONE,
    /** The probe array of a coverage tool, whose stores are dropped. */
    PROBES
  }

  /** Returns the class of the object that this value refers to. */
  default Class<?> getRuntimeClass() {
    return switch (this) {
      case Instance instance -> instance.getType();
      case HostObject object -> object.getSample().getClass();
      case ArrayView view -> view.type();
      case ArrayChoice choice -> choice.options().getFirst().getRuntimeClass();
      case EnumValue constant -> constant.type();
      case Closure closure -> closure.type();
      case Text _ -> String.class;
      case ClassLiteral _ -> Class.class;
      case Scalar _, Marker _ -> Object.class;
    };
  }

  /** Returns the expression of a value that the bytecode verifier has proven to be a primitive. */
  default Expression getExpression() {
    return ((Scalar) this).expression();
  }
}
