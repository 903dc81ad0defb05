package dev.cleat.internal.clc.pass;

import dev.cleat.internal.clc.DiagnosticFactory;
import dev.cleat.internal.clc.FlattenedSource;
import dev.cleat.internal.clc.Lexer;
import dev.cleat.internal.clc.SourceMap.Location;
import dev.cleat.internal.clc.UnsupportedSourceException;
import dev.cleat.internal.clc.analysis.KernelFeatures;
import dev.cleat.internal.clc.analysis.ParsedProgram;
import dev.cleat.internal.clc.ast.Declaration;
import dev.cleat.internal.clc.ast.Expression;
import dev.cleat.internal.clc.ast.Nodes;
import dev.cleat.internal.clc.ast.Printer;
import dev.cleat.internal.clc.ast.Symbol;
import dev.cleat.internal.clc.pass.PrintfFormat.Conversion;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** The printf calls of a program. It checks their arguments, and formats what they have stored. */
public final class PrintfCalls {
  /** The words before the first record: the used count, the capacity and the dropped calls. */
  public static final int HEADER_WORDS = 3;

  static final String FUNCTION_NAME = "printf";

  /** The format index of a call whose format is not a literal, and is stored as its first value. */
  static final int STORED_FORMAT_INDEX = -1;

  private final ParsedProgram program;
  private final List<Expression.BuiltinCall> calls = new ArrayList<>();
  private final Map<String, Integer> formatIndices = new LinkedHashMap<>();
  private final Set<Symbol.Function> printingFunctions = new HashSet<>();

  /**
   * Finds the calls of a program.
   *
   * @throws UnsupportedSourceException if a call cannot be rewritten
   */
  public PrintfCalls(ParsedProgram program) {
    this.program = program;
    for (Declaration.Function function : program.unit().getFunctions()) {
      for (Expression.BuiltinCall call : Nodes.findAll(function, Expression.BuiltinCall.class)) {
        if (call.name().equals(FUNCTION_NAME)) {
          addCall(call);
          printingFunctions.add(function.symbol());
        }
      }
    }
    program.unit().declarations().forEach(this::checkRewritable);
  }

  /** Returns whether a program or its options name printf, outside comments and strings. */
  public static boolean isMentionedIn(FlattenedSource source, String options) {
    return Stream.of(source.text(), options).anyMatch(PrintfCalls::mentionsPrintf);
  }

  /** Returns whether a kernel prints, and so needs a variant that captures printf. */
  public boolean isUsedBy(String kernelName) {
    String escapedName = FlattenedSource.escapeToAscii(kernelName);
    return program.unit().getFunctions().stream()
        .anyMatch(
            function -> function.name().equals(escapedName) && reachesCall(function.symbol()));
  }

  /** Returns a warning for each invalid conversion and each argument of the wrong type. */
  public <T> List<T> findWarnings(DiagnosticFactory<T> factory) {
    List<T> warnings = new ArrayList<>();
    for (Expression.BuiltinCall call : calls) {
      findLiteralFormat(call)
          .ifPresent(format -> checkCall(call, PrintfFormat.parse(format), factory, warnings));
    }
    return warnings.stream().distinct().toList();
  }

  /** Creates a warning about all calls, located at the first. */
  public <T> T createWarning(DiagnosticFactory<T> factory, String message) {
    return createWarning(factory, calls.getFirst().location(), message);
  }

  /**
   * Formats the used part of an output buffer, and passes the text on in chunks of whole calls.
   *
   * @throws IndexOutOfBoundsException if a kernel has corrupted the buffer
   */
  public void print(ByteBuffer records, Consumer<String> sink) {
    new PrintfRecordReader(records, List.copyOf(formatIndices.keySet())).print(sink);
  }

  /** Returns the index by which the records of {@code call} identify its format. */
  int getFormatIndex(Expression.BuiltinCall call) {
    return findLiteralFormat(call).map(formatIndices::get).orElse(STORED_FORMAT_INDEX);
  }

  static Optional<String> findLiteralFormat(Expression.BuiltinCall call) {
    return call.arguments().getFirst() instanceof Expression.StringLiteral literal
        ? Optional.of(StringLiterals.join(literal.tokens()))
        : Optional.empty();
  }

  private void addCall(Expression.BuiltinCall call) {
    if (call.arguments().isEmpty()) {
      throw new UnsupportedSourceException("a call has no format", call.location());
    }
    call.arguments().forEach(PrintfType::of);
    calls.add(call);
    findLiteralFormat(call)
        .ifPresent(format -> formatIndices.putIfAbsent(format, formatIndices.size()));
  }

  private void checkRewritable(Declaration declaration) {
    for (Declaration.Unsupported part : Nodes.findAll(declaration, Declaration.Unsupported.class)) {
      if (mentionsPrintf(part.text()) || part.callees().stream().anyMatch(this::reachesCall)) {
        throw part.toException();
      }
    }
    if (declaration instanceof Declaration.Function function
        && function.isKernel()
        && reachesCall(function.symbol())) {
      new KernelFeatures(program, function).checkNoProgramVariables();
    }
  }

  private boolean reachesCall(Symbol.Function root) {
    return program.callGraph().findReachable(root).stream()
        .anyMatch(function -> printingFunctions.contains(function.symbol()));
  }

  private <T> void checkCall(
      Expression.BuiltinCall call,
      PrintfFormat format,
      DiagnosticFactory<T> factory,
      List<T> warnings) {
    List<Expression> arguments = call.arguments();
    for (String error : format.findErrors(arguments.size() - 1)) {
      warnings.add(createWarning(factory, call.location(), error));
    }
    int index = 0;
    for (Conversion conversion : format.conversions()) {
      index += conversion.isKnown() ? conversion.countStarArguments() + 1 : 0;
      if (index < arguments.size() && conversion.expectedType().isPresent()) {
        Expression argument = arguments.get(index);
        PrintfType type = PrintfType.of(argument);
        if (!conversion.accepts(type)) {
          String message = conversion.describeMismatch(Printer.print(argument), type);
          warnings.add(createWarning(factory, argument.location(), message));
        }
      }
    }
  }

  private <T> T createWarning(DiagnosticFactory<T> factory, Location location, String message) {
    return program
        .source()
        .createDiagnostic(
            factory, "warning", location, "printf: " + StringLiterals.decode(message));
  }

  private static boolean mentionsPrintf(String text) {
    return text.contains(FUNCTION_NAME)
        && Lexer.tokenize(text).stream().anyMatch(token -> token.is(FUNCTION_NAME));
  }
}
