package dev.cleat.internal.ir.codegen;

import dev.cleat.Type;
import dev.cleat.internal.ir.Array;
import dev.cleat.internal.ir.ElementLayout;
import dev.cleat.internal.ir.Expression.ScalarParameter;
import dev.cleat.internal.ir.IrFunction;
import dev.cleat.internal.ir.Parameter;
import dev.cleat.internal.ir.ScalarType;
import dev.cleat.internal.ir.Trees;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Generates a plain OpenCL C function from an optimized IR function, for a hand-written kernel to
 * call. Several such functions can share a source. The caller declares the structs of the
 * signature.
 *
 * <p>The parameters are those of the IR function, where an array is a pointer and a length; then a
 * pointer for each result, if the signature has no result type; and then those of the strategy.
 * After a fault, each result is zero.
 */
public final class FunctionGenerator {
  private static final String RESULT = "cleat_ir_result";

  private final IrFunction function;
  private final FunctionSignature signature;
  private final SymbolTable symbols;
  private final HelperLibrary helpers = new HelperLibrary();
  private final ValueCodec codec = new ValueCodec(helpers);
  private final List<String> declarations = new ArrayList<>();
  private final CodeBuffer prologue = new CodeBuffer();

  private FunctionGenerator(
      IrFunction function, FunctionSignature signature, Map<Integer, String> namesById) {
    this.function = function;
    this.signature = signature;
    symbols = new SymbolTable(signature.name(), namesById);
  }

  /**
   * Returns the function's source, preceded by its helpers.
   *
   * @throws IllegalArgumentException if the signature does not match the function, or the function
   *     has a barrier or declares local memory
   */
  public static String generate(
      IrFunction function, FunctionSignature signature, FaultStrategy strategy) {
    return generate(function, signature, strategy, Map.of());
  }

  /** Returns the function's source for display, with the user's {@code namesById}. */
  public static String generate(
      IrFunction function,
      FunctionSignature signature,
      FaultStrategy strategy,
      Map<Integer, String> namesById) {
    return new FunctionGenerator(function, signature, namesById).generateFunction(strategy);
  }

  private String generateFunction(FaultStrategy strategy) {
    checkSignature();
    BodyWriter.Exit exit =
        new BodyWriter.Exit(
            this::formatResults,
            signature.resultType() == null ? "return;" : "return " + RESULT + ";");
    BodyWriter body = new BodyWriter(function, strategy, symbols, helpers, 0, exit);
    if (Trees.containsBarrier(function.body())
        || symbols.getFixedArrays().stream().anyMatch(a -> a.space() == Array.Space.LOCAL)) {
      throw new IllegalArgumentException(
          "Only a kernel can use barriers or local memory, but this is a function of one element.");
    }
    declareParameters();
    Type<?> resultType = signature.resultType();
    if (resultType == null) {
      for (int index = 0; index < function.resultTypes().size(); index++) {
        declarations.add(function.resultTypes().get(index).getTypeName() + "* " + RESULT + index);
      }
    } else {
      // The initializer zeroes the padding of a struct.
      String initializer = resultType.declaration().isEmpty() ? "0" : "{0}";
      prologue.addLine(
          ValueCodec.formatType(resultType) + " " + RESULT + " = " + initializer + ";");
    }
    declarations.addAll(strategy.getParameters());
    String statements = body.formatBody();
    boolean passesDouble = declarations.stream().anyMatch(text -> text.startsWith("double"));
    return (passesDouble && !body.usesDouble() ? BodyWriter.DOUBLE_PRAGMA : "")
        + body.formatPrelude()
        + symbols.formatTypedefs(false)
        + "static inline __attribute__((always_inline))\n"
        + (resultType == null ? "void" : ValueCodec.formatType(resultType))
        + (" " + signature.name() + "(" + String.join(", ", declarations) + ") {\n")
        + prologue
        + statements;
  }

  private void checkSignature() {
    List<ScalarType> declaredTypes = new ArrayList<>();
    signature
        .parameterTypes()
        .forEach(t -> declaredTypes.addAll(ElementLayout.of(t).getFieldTypes()));
    List<ScalarType> actualTypes = new ArrayList<>();
    for (Parameter parameter : function.parameters()) {
      if (parameter instanceof ScalarParameter scalar) {
        actualTypes.add(scalar.type());
      }
    }
    Type<?> resultType = signature.resultType();
    if (!declaredTypes.equals(actualTypes)
        || (resultType != null
            && !ElementLayout.of(resultType).getFieldTypes().equals(function.resultTypes()))) {
      throw new IllegalArgumentException(
          "%s does not match the parameter types %s and the result types %s."
              .formatted(signature, actualTypes, function.resultTypes()));
    }
  }

  private void declareParameters() {
    Set<Array> writtenArrays = Trees.findWrittenArrays(function.body());
    Iterator<Type<?>> types = signature.parameterTypes().iterator();
    Deque<String> pendingScalars = new ArrayDeque<>();
    for (Parameter parameter : function.parameters()) {
      switch (parameter) {
        case Array array -> declareArray(array, writtenArrays.contains(array));
        case ScalarParameter scalar -> {
          if (pendingScalars.isEmpty()) {
            Type<?> type = types.next();
            String name = "x" + declarations.size();
            declarations.add(ValueCodec.formatType(type) + " " + name);
            pendingScalars.addAll(codec.formatReads(type, name));
          }
          String value = pendingScalars.remove();
          if (symbols.isUsed(scalar)) {
            String name = symbols.useParameter(scalar);
            prologue.addLine(scalar.type().getTypeName() + " " + name + " = " + value + ";");
          }
        }
      }
    }
  }

  /** The pointer is untyped, since the caller has its own name for the element type. */
  private void declareArray(Array array, boolean isWritten) {
    String qualifier = isWritten ? "" : "const ";
    String pointer = "x" + declarations.size();
    declarations.add(qualifier + SymbolTable.formatSpace(array) + " void* " + pointer);
    declarations.add("long " + symbols.useLength(array));
    if (symbols.isUsed(array)) {
      String type = qualifier + symbols.formatElementType(array) + "*";
      prologue.addLine(type + " " + symbols.useArray(array) + " = (" + type + ")" + pointer + ";");
    }
  }

  private String formatResults(List<String> values) {
    Type<?> resultType = signature.resultType();
    if (resultType != null) {
      return codec.formatWrites(resultType, RESULT, values) + " ";
    }
    StringBuilder statements = new StringBuilder();
    for (int index = 0; index < values.size(); index++) {
      statements.append("*" + RESULT + index + " = " + values.get(index) + "; ");
    }
    return statements.toString();
  }
}
