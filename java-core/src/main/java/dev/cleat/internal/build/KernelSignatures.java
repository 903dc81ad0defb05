package dev.cleat.internal.build;

import dev.cleat.internal.clc.FlattenedSource;
import dev.cleat.internal.clc.Lexer;
import dev.cleat.internal.clc.Lexer.Token;
import dev.cleat.internal.clc.UnsupportedSourceException;
import dev.cleat.internal.clc.ast.Declaration;
import dev.cleat.internal.clc.parse.Parser;
import dev.cleat.internal.clc.preprocess.Preprocessor;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Lists the kernels of a program and their parameters, with no device. */
public final class KernelSignatures {
  private static final Map<String, String> VERSION_MACROS =
      Map.of(
          "__OPENCL_VERSION__",
          "120",
          "__OPENCL_C_VERSION__",
          "120",
          "CL_VERSION_1_0",
          "100",
          "CL_VERSION_1_1",
          "110",
          "CL_VERSION_1_2",
          "120");

  private KernelSignatures() {}

  /** Returns the parameter declarations by kernel name, for each kernel that can be parsed. */
  public static Map<String, List<String>> parseSignatures(SourceSpec spec) {
    // A computed include is skipped, which omits only the kernels that depend on it.
    FlattenedSource flattened = spec.flatten();
    FlattenedSource source = new FlattenedSource(flattened.text(), flattened.files(), true);
    Map<String, List<String>> signatures = new LinkedHashMap<>();
    try {
      String options = String.join(" ", spec.options());
      String text = Preprocessor.expand(source, options, KernelSignatures::assumeMacros).text();
      List<Declaration.Function> functions = Parser.parse(text, Long.SIZE).getFunctions();
      Map<String, List<Token>> parameterLists = findParameterLists(text);
      for (Declaration.Function function : functions) {
        List<Token> list = parameterLists.get(function.name());
        if (function.isKernel() && list != null) {
          signatures.put(
              function.name(), function.parameters().isEmpty() ? List.of() : spellItems(list));
        }
      }
    } catch (UnsupportedSourceException _) {
      return Map.of(); // The build reports the error, if there is one.
    }
    return Collections.unmodifiableMap(signatures);
  }

  /** Answers for a device with OpenCL 1.2 and all Khronos extensions. */
  private static Map<String, String> assumeMacros(String options, List<String> names) {
    Map<String, String> definitions = new HashMap<>(VERSION_MACROS);
    names.stream()
        .filter(name -> name.startsWith("cl_khr_"))
        .forEach(name -> definitions.put(name, "1"));
    definitions.keySet().retainAll(names);
    return definitions;
  }

  /**
   * Returns the tokens of the last parenthesized list after each name at program scope. The tree
   * has the types of the parameters, but not their spelling.
   */
  private static Map<String, List<Token>> findParameterLists(String text) {
    List<Token> tokens =
        Lexer.tokenize(text).stream().filter(token -> token.directive() == 0).toList();
    Map<String, List<Token>> lists = new HashMap<>();
    int depth = 0;
    int open = 0;
    for (int i = 0; i < tokens.size(); i++) {
      Token token = tokens.get(i);
      if ((token.is("(") || token.is("{")) && depth++ == 0) {
        open = i;
      } else if ((token.is(")") || token.is("}")) && --depth == 0 && token.is(")") && open > 0) {
        lists.put(tokens.get(open - 1).text(), tokens.subList(open, i + 1));
      }
    }
    return lists;
  }

  private static List<String> spellItems(List<Token> list) {
    return Lexer.splitList(list).stream()
        .map(item -> Lexer.joinTokens(item.subList(1, item.size())))
        .toList();
  }
}
