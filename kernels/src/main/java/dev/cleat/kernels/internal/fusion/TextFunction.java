package dev.cleat.kernels.internal.fusion;

import dev.cleat.Type;
import dev.cleat.array.Code;
import dev.cleat.array.Fn;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A function that was written as text, {@code "(a, b) -> body"}, with a body in OpenCL C.
 *
 * @param resultType the type of the result, or null for the type of the first argument
 * @param body statements that end in a {@code return}
 */
public record TextFunction(
    @Nullable Type<?> resultType, List<String> parameters, String body, List<Type.Value> constants)
    implements Fn {
  private static final String ARROW = "->";
  private static final String EXPRESSION_PREFIX = "return (";

  /** The line break ends a trailing line comment. */
  private static final String EXPRESSION_SUFFIX = "\n);";

  /** Splits a lambda into its parameters and body. Only the driver's compiler checks the body. */
  public static TextFunction parse(
      @Nullable Type<?> resultType, String lambda, Object... constants) {
    int arrowIndex = lambda.indexOf(ARROW);
    String parameterList = lambda.substring(0, Math.max(arrowIndex, 0)).strip();
    if (parameterList.startsWith("(") && parameterList.endsWith(")")) {
      parameterList = parameterList.substring(1, parameterList.length() - 1);
    }
    List<String> parameters =
        Arrays.stream(parameterList.split(",", -1)).map(String::strip).toList();
    if (!parameters.stream().allMatch(TextFunction::isIdentifier)) {
      throw new IllegalArgumentException(
          "lambda must have untyped parameters and a body in OpenCL C, as in \"(a, b) -> a * b\","
              + " but was \"%s\".".formatted(lambda));
    }
    String body = lambda.substring(arrowIndex + ARROW.length()).strip();
    if (body.startsWith("{") && !body.contains("return")) {
      throw new IllegalArgumentException(
          "lambda must return a value, but the block of \"%s\" has no return statement."
              .formatted(lambda));
    }
    String expression = body.endsWith(";") ? body.substring(0, body.length() - 1) : body;
    return new TextFunction(
        resultType,
        parameters,
        body.startsWith("{") ? body : EXPRESSION_PREFIX + expression + EXPRESSION_SUFFIX,
        Arrays.stream(constants).map(Constants::toTypedValue).toList());
  }

  /** Returns the expression or the block from which {@link #parse} has made {@code body}. */
  static String unwrapBody(String body) {
    return body.startsWith(EXPRESSION_PREFIX) && body.endsWith(EXPRESSION_SUFFIX)
        ? body.substring(EXPRESSION_PREFIX.length(), body.length() - EXPRESSION_SUFFIX.length())
        : body;
  }

  @Override
  public Code compile(List<Type<?>> argumentTypes) {
    Type<?> type = Objects.requireNonNullElse(resultType, argumentTypes.getFirst());
    return new Code(parameters, body, type, constants, List.of());
  }

  private static boolean isIdentifier(String text) {
    return !text.isEmpty()
        && !Character.isDigit(text.charAt(0))
        && text.chars().allMatch(c -> c == '_' || Character.isLetterOrDigit(c));
  }
}
