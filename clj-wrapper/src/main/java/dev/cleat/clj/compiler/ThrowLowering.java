package dev.cleat.clj.compiler;

import dev.cleat.clj.semantics.Casts;
import dev.cleat.clj.semantics.Emitter;
import dev.cleat.clj.semantics.Scalar;
import dev.cleat.clj.semantics.Value;
import dev.cleat.internal.ir.CheckSite;
import dev.cleat.internal.ir.Expression;
import dev.cleat.internal.ir.Expression.Constant;
import dev.cleat.internal.ir.Expression.Convert;
import dev.cleat.internal.ir.ScalarType;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.List;

/** Lowers {@code throw} to a failing check, which passes the bits of its values to the host. */
final class ThrowLowering {
  private ThrowLowering() {}

  static void emit(Emitter emitter, Form.Throw form, List<Value> values) {
    List<Expression> scalars = values.stream().map(value -> toScalar(emitter, value)).toList();
    List<ScalarType> types = scalars.stream().map(Expression::type).toList();
    CheckSite site =
        new CheckSite(
            form.position().formatLocation(),
            (_, first, second) -> {
              List<Object> decoded = new ArrayList<>();
              for (ScalarType type : types) {
                decoded.add(decode(type, decoded.isEmpty() ? first : second));
              }
              return form.factory().apply(decoded);
            });
    Expression[] bits = scalars.stream().map(x -> encode(emitter, x)).toArray(Expression[]::new);
    emitter.builder.check(Constant.FALSE, site, bits);
  }

  private static Expression toScalar(Emitter emitter, Value value) {
    return value instanceof Scalar scalar && Scalar.BOOLEAN.containsAll(scalar.kinds())
        ? scalar.truth()
        : Casts.requireNumber(emitter, value).expression();
  }

  private static Expression encode(Emitter emitter, Expression scalar) {
    return scalar.type().isFloatingPoint()
        ? emitter.builder.convert(Convert.Mode.BIT_CAST, scalar.type().toSigned(), scalar)
        : scalar;
  }

  private static Object decode(ScalarType type, long bits) {
    return switch (type) {
      case BOOL -> bits != 0;
      case FLOAT -> Float.intBitsToFloat((int) bits);
      case DOUBLE -> Double.longBitsToDouble(bits);
      case ULONG -> new BigInteger(Long.toUnsignedString(bits));
      default -> bits;
    };
  }
}
