package dev.cleat.clj.semantics;

import java.util.List;

/** A function as a compile-time value. A call emits its body. */
public interface DeviceFunction extends Value {
  /** Emits the function's body for {@code arguments}, and returns its result. */
  Value call(Emitter emitter, List<Value> arguments);

  @Override
  default String describeType() {
    return "a function";
  }

  /** Calls {@code callee}, which must be a function, a keyword or a collection. */
  static Value invoke(Emitter emitter, Value callee, List<Value> arguments) {
    if (callee instanceof DeviceFunction function) {
      return function.call(emitter, arguments);
    } else if (callee instanceof Keyword && arguments.size() == 1) {
      return CollectionOperators.lookUp(emitter, arguments.getFirst(), callee, Scalar.NIL);
    } else if ((callee instanceof Struct || callee instanceof Vector) && arguments.size() == 1) {
      return callee instanceof Vector(List<Value> items)
          ? CollectionOperators.getItem(emitter, items, arguments.getFirst(), null)
          : CollectionOperators.lookUp(emitter, callee, arguments.getFirst(), Scalar.NIL);
    }
    throw emitter.createTypeError("a function made with ar/fn", callee);
  }
}
