package dev.cleat.internal.ir.bytecode.value;

import dev.cleat.internal.ir.BinaryOperator;
import dev.cleat.internal.ir.Expression;
import dev.cleat.internal.ir.Expression.Constant;
import dev.cleat.internal.ir.Expression.Convert;
import dev.cleat.internal.ir.ScalarType;
import dev.cleat.internal.ir.bytecode.capture.CapturePlanner;
import dev.cleat.internal.ir.bytecode.classfile.ClassFiles;
import dev.cleat.internal.ir.bytecode.classfile.UnsupportedCodeException;
import dev.cleat.internal.ir.bytecode.value.Value.Marker;
import dev.cleat.internal.ir.bytecode.value.Value.Scalar;
import dev.cleat.internal.ir.bytecode.value.Value.Text;
import java.lang.classfile.TypeKind;
import java.lang.constant.MethodTypeDesc;
import java.lang.reflect.Constructor;
import java.lang.reflect.InvocationTargetException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Translates the creation of an exception and its message, which the host repeats on a fault. */
public final class Exceptions {
  /** A fault record holds two longs, in which each value takes one or two 32-bit words. */
  private static final int MAX_WORD_COUNT = 4;

  /** Stands in a message for a value that the device cannot report. */
  private static final String UNKNOWN_TEXT = "?";

  private record Creation(MethodTypeDesc constructorType, List<Value> arguments) {}

  /** Computes a constructor argument from the two longs of a fault record. */
  private interface Decoder {
    Object decode(long first, long second);
  }

  private final Emitter emitter;
  private final Map<Value, Creation> creations = new HashMap<>();

  public Exceptions(Emitter emitter) {
    this.emitter = emitter;
  }

  /** Returns the text that {@code String.valueOf} gives for a value of the declared kind. */
  public static Text toText(Value value, TypeKind kind) {
    return switch (value) {
      case Text text -> text;
      case Scalar scalar -> new Text(List.of(new Text.Part("", scalar.expression(), kind)));
      case Instance box when Primitives.isBox(box.getType()) ->
          toText(Primitives.unbox(box), Primitives.getKind(box.getType()));
      case Marker _ -> Text.of("null");
      default -> Text.of(UNKNOWN_TEXT);
    };
  }

  public Text concatenate(List<Text> texts) {
    List<Text.Part> parts = texts.stream().flatMap(text -> text.parts().stream()).toList();
    emitter.countSteps(parts.size());
    return new Text(parts);
  }

  /** Records the call of an exception's constructor, which runs only on the host. */
  public void recordCreation(Value exception, MethodTypeDesc type, List<Value> arguments) {
    creations.put(exception, new Creation(type, List.copyOf(arguments)));
  }

  /** Emits the fault of a {@code throw}, and returns the signal for the caller to throw. */
  public UnreachableSignal emitThrow(Value exception) {
    Creation creation = creations.get(emitter.requireNonNull(exception));
    if (creation == null) {
      throw new UnsupportedCodeException(
          "throws an existing exception, but must create the one that it throws");
    }
    Class<?> type = exception.getRuntimeClass();
    if (CallStack.isJdkClass(type)) {
      creation = addMessage(type, creation);
    }
    Constructor<?> constructor = findConstructor(type, creation.constructorType);
    List<Expression> words = new ArrayList<>();
    List<Decoder> decoders = new ArrayList<>();
    for (int i = 0; i < creation.arguments.size(); i++) {
      decoders.add(
          encodeArgument(creation.arguments.get(i), constructor.getParameterTypes()[i], words));
    }
    List<StackTraceElement> locations = emitter.calls.getUserLocations();
    return emitter.emitFault(
        (subject, first, second) ->
            createException(
                constructor,
                decoders.stream().map(decoder -> decoder.decode(first, second)).toArray(),
                subject,
                locations),
        packWords(words, 0),
        packWords(words, 2));
  }

  /** Selects the constructor with a message, so that the exception can name the work-item. */
  private static Creation addMessage(Class<?> type, Creation creation) {
    Text message = Text.of("");
    if (type == AssertionError.class && creation.arguments.size() == 1) {
      TypeKind kind = TypeKind.from(creation.constructorType.parameterType(0));
      message = toText(creation.arguments.getFirst(), kind);
    } else if (!creation.arguments.isEmpty()) {
      return creation;
    }
    for (Constructor<?> constructor : type.getConstructors()) {
      if (constructor.getParameterCount() == 1
          && constructor.getParameterTypes()[0].isAssignableFrom(String.class)) {
        return new Creation(
            ClassFiles.describe(void.class, constructor.getParameterTypes()), List.of(message));
      }
    }
    return creation;
  }

  private static Constructor<?> findConstructor(Class<?> type, MethodTypeDesc descriptor) {
    return Arrays.stream(type.getDeclaredConstructors())
        .filter(candidate ->
            ClassFiles.describe(void.class, candidate.getParameterTypes()).equals(descriptor))
        .filter(Constructor::trySetAccessible)
        .findFirst()
        .orElseThrow(() -> CapturePlanner.createAccessError("throws " + type.getName(), type));
  }

  @SuppressWarnings("NullAway") // A constructor may take null, as for a cause.
  private Decoder encodeArgument(Value value, Class<?> parameterType, List<Expression> words) {
    if (value instanceof Scalar scalar) {
      Decoder decoder = encodePrimitive(scalar.expression(), TypeKind.from(parameterType), words);
      if (decoder != null) {
        return decoder;
      }
    } else if (value == Marker.NULL) {
      return (_, _) -> null;
    } else if (parameterType.isAssignableFrom(String.class)) {
      return encodeText(toText(value, TypeKind.REFERENCE), words);
    }
    throw new UnsupportedCodeException(
        "passes a %s to an exception, whose constructor can take strings and 128 bits of numbers"
            .formatted(parameterType.getSimpleName()));
  }

  private Decoder encodeText(Text text, List<Expression> words) {
    List<Decoder> decoders = new ArrayList<>();
    for (Text.Part part : text.parts()) {
      Expression value = part.value();
      Decoder decoder = value == null ? null : encodePrimitive(value, part.kind(), words);
      String literal = value == null ? part.literal() : UNKNOWN_TEXT;
      decoders.add(decoder == null ? (_, _) -> literal : decoder);
    }
    return (first, second) ->
        decoders.stream()
            .map(decoder -> decoder.decode(first, second).toString())
            .collect(Collectors.joining());
  }

  /** Appends the bits of a value to {@code words}, or returns null if they do not fit. */
  private @Nullable Decoder encodePrimitive(
      Expression value, TypeKind kind, List<Expression> words) {
    int start = words.size();
    if (value instanceof Constant constant) {
      return (_, _) -> Primitives.fromBits(constant.bits(), kind);
    } else if (start + kind.slotSize() > MAX_WORD_COUNT) {
      return null;
    }
    Expression bits =
        emitter.define(new Convert(Convert.Mode.BIT_CAST, value.type().toSigned(), value));
    words.add(emitter.cast(ScalarType.UINT, bits));
    if (kind.slotSize() == 2) {
      Expression high =
          emitter.apply(BinaryOperator.SHIFT_RIGHT, bits, Constant.ofInt(Integer.SIZE));
      words.add(emitter.cast(ScalarType.UINT, high));
    }
    return (first, second) ->
        Primitives.fromBits(
            getWord(first, second, start) | (getWord(first, second, start + 1) << Integer.SIZE),
            kind);
  }

  private static long getWord(long first, long second, int index) {
    return Integer.toUnsignedLong((int) ((index < 2 ? first : second) >>> (index * Integer.SIZE)));
  }

  private Expression packWords(List<Expression> words, int start) {
    Expression packed = Constant.ofLong(0);
    for (int i = start; i < Math.min(start + 2, words.size()); i++) {
      Expression word = emitter.cast(ScalarType.LONG, words.get(i));
      Expression shifted =
          emitter.apply(BinaryOperator.SHIFT_LEFT, word, Constant.ofInt(i * Integer.SIZE));
      packed = emitter.apply(BinaryOperator.OR, packed, shifted);
    }
    return packed;
  }

  /** Puts {@code subject} before the message, and the device's frames on top of the stack trace. */
  private static Throwable createException(
      Constructor<?> constructor,
      Object[] arguments,
      String subject,
      List<StackTraceElement> frames) {
    if (arguments.length > 0 && arguments[0] instanceof String message) {
      arguments[0] = subject + " throws" + (message.isEmpty() ? "." : ": " + message);
    }
    Throwable exception;
    try {
      exception = (Throwable) constructor.newInstance(arguments);
    } catch (InvocationTargetException e) {
      exception = Objects.requireNonNull(e.getCause());
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException(constructor + " must be callable.", e);
    }
    exception.setStackTrace(
        Stream.concat(frames.stream(), Arrays.stream(new Throwable().getStackTrace()).skip(1))
            .toArray(StackTraceElement[]::new));
    return exception;
  }
}
