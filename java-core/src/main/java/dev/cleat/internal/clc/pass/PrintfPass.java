package dev.cleat.internal.clc.pass;

import dev.cleat.internal.clc.ast.AddressSpace;
import dev.cleat.internal.clc.ast.CType;
import dev.cleat.internal.clc.ast.Expression;
import dev.cleat.internal.clc.ast.QualifiedType;
import dev.cleat.internal.clc.ast.Templates;
import dev.cleat.internal.clc.preprocess.Preprocessor;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/**
 * Rewrites printf calls to store their arguments in a buffer, which the host formats.
 *
 * <p>A driver's printf writes to the process's standard output, which no REPL or notebook shows,
 * and which cannot be redirected for one thread. Drivers also differ in what they format and check.
 * printf.h has the layout of the buffer.
 */
final class PrintfPass {
  private static final int MAX_STRING_LENGTH = 1 << 20;
  private static final QualifiedType BUFFER_TYPE =
      QualifiedType.of(
          new CType.Pointer(
              QualifiedType.of(CType.Scalar.UINT).withAddressSpace(AddressSpace.GLOBAL)));

  private final PrintfCalls calls;
  private final Expression buffer;
  private final Set<String> storeFunctions = new LinkedHashSet<>();

  private PrintfPass(PrintfCalls calls, Expression buffer) {
    this.calls = calls;
    this.buffer = buffer;
  }

  static void apply(VariantBuilder variant, VariantSpec spec) {
    if (!spec.capturesPrintf()) {
      return;
    }
    Expression buffer =
        variant.addHiddenParameter(new HiddenParameter.PrintfBuffer(), BUFFER_TYPE, "cleat_output");
    PrintfPass pass = new PrintfPass(new PrintfCalls(variant.getProgram()), buffer);
    variant.replaceBuiltinCalls(
        PrintfCalls.FUNCTION_NAME::equals, List.of(buffer), pass::rewriteCall);
    variant.addPrelude(pass.createPrelude());
  }

  /** {@code printf("%d %f", a, b)} becomes {@code print(index, store(store(buffer, a), b))}. */
  private Expression rewriteCall(Expression.BuiltinCall call, List<Expression> arguments) {
    Expression previousRecord = buffer;
    int firstStored = PrintfCalls.findLiteralFormat(call).isPresent() ? 1 : 0;
    for (int i = firstStored; i < arguments.size(); i++) {
      Expression argument = call.arguments().get(i);
      previousRecord = createStore(previousRecord, PrintfType.of(argument), arguments.get(i));
    }
    return Templates.createExpression(
        call.location(),
        call.type(),
        "cleat_print($0, $1, $2)",
        buffer,
        calls.getFormatIndex(call),
        previousRecord);
  }

  private Expression createStore(Expression previousRecord, PrintfType type, Expression value) {
    if (!type.equals(PrintfType.STRING)) {
      storeFunctions.add(formatStoreFunction(type));
    }
    return Templates.createExpression(
        value.location(),
        BUFFER_TYPE.type(),
        "cleat_store_$0($1, $2, $3$4)",
        type.name(),
        buffer,
        previousRecord,
        type.equals(PrintfType.POINTER)
            ? "(size_t) "
            : type.scalar().equals("half") ? "convert_" + getStoredType(type) : "",
        Templates.createExpression(value.location(), value.type(), "$0", value));
  }

  private static String formatStoreFunction(PrintfType type) {
    String pragma =
        type.scalar().equals("double") ? "#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n" : "";
    return "%sDEFINE_STORE(%s, %s, %s)\n"
        .formatted(pragma, type.name(), getStoredType(type), type.code());
  }

  private static String getStoredType(PrintfType type) {
    return type.equals(PrintfType.POINTER) ? "size_t" : type.name().replace("half", "float");
  }

  /** Returns printf.h with its macros expanded, so that they cannot affect the user's names. */
  private String createPrelude() {
    String header =
        "#define STRING %s\n#define MAX_STRING_LENGTH %s\n"
                .formatted(PrintfType.STRING.code(), MAX_STRING_LENGTH)
            + VariantBuilder.readHeader("printf.h")
            + String.join("", storeFunctions);
    return Preprocessor.expand(header);
  }
}
