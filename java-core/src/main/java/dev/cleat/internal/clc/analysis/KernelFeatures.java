package dev.cleat.internal.clc.analysis;

import dev.cleat.internal.clc.FlattenedSource;
import dev.cleat.internal.clc.Lexer;
import dev.cleat.internal.clc.UnsupportedSourceException;
import dev.cleat.internal.clc.ast.AddressSpace;
import dev.cleat.internal.clc.ast.CType;
import dev.cleat.internal.clc.ast.Declaration;
import dev.cleat.internal.clc.ast.Expression;
import dev.cleat.internal.clc.ast.Node;
import dev.cleat.internal.clc.ast.Nodes;
import dev.cleat.internal.clc.ast.QualifiedType;
import dev.cleat.internal.clc.ast.Symbol;
import dev.cleat.internal.clc.ast.Types;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;

/** The language features that a kernel uses, itself or in the functions that it reaches. */
public final class KernelFeatures {
  private static final Pattern GROUP_QUERY =
      Pattern.compile("get_(?!global|work_dim|image)\\w*(local|group)\\w+");
  private static final Pattern OPAQUE_FUNCTION =
      Pattern.compile("enqueue_kernel|__(nvvm|builtin_amdgcn|ockl|spirv)_\\w+");

  /** Local memory, and the syntax that can hide a use of work-groups. */
  private static final Set<String> WORK_GROUP_TOKENS =
      Set.of("local", "__local", "asm", "__asm", "__asm__", "##");

  private final Set<String> builtinNames = new TreeSet<>();
  private final Set<CType.Struct> structs = new HashSet<>();
  private final List<QualifiedType> variableTypes = new ArrayList<>();
  private final List<UnsupportedSourceException> opaqueParts = new ArrayList<>();
  private final List<Expression.Identifier> programVariableUses = new ArrayList<>();

  public KernelFeatures(ParsedProgram program, Declaration.Function kernel) {
    for (Declaration.Function function : program.callGraph().findReachable(kernel.symbol())) {
      Nodes.listPreorder(function).forEach(node -> recordNode(node, program));
    }
  }

  /**
   * Returns false if the tokens of a program show that no kernel can observe its work-group. This
   * needs no preprocessing or parsing.
   */
  public static boolean mayUseWorkGroups(FlattenedSource source, String options) {
    return !source.selfContained()
        || Lexer.tokenize(options.replace("-D", " ") + "\n" + source.text()).stream()
            .map(Lexer.Token::text)
            .distinct()
            .anyMatch(token ->
                WORK_GROUP_TOKENS.contains(token)
                    || Builtins.isCollective(token)
                    || GROUP_QUERY.matcher(token).matches()
                    || OPAQUE_FUNCTION.matcher(token).matches());
  }

  public boolean callsBuiltin(String name) {
    return builtinNames.contains(name);
  }

  /** Returns whether work-items wait for each other, so that none may return early. */
  public boolean usesBarriers() {
    return builtinNames.stream().anyMatch(Builtins::isCollective);
  }

  /** Returns whether the results may depend on the local size. */
  public boolean dependsOnLocalSize() {
    return usesBarriers() || builtinNames.stream().anyMatch(GROUP_QUERY.asMatchPredicate());
  }

  /** Returns whether a variable is in local memory, or points to it. */
  public boolean usesLocalMemory() {
    return variableTypes.stream()
        .anyMatch(type ->
            type.addressSpace() == AddressSpace.LOCAL
                || Types.getPointee(type.type()).addressSpace() == AddressSpace.LOCAL);
  }

  /** Returns whether its indices may go out of bounds with another local size. */
  public boolean indexesByWorkGroup() {
    return callsBuiltin("get_group_id")
        || callsBuiltin("get_num_groups")
        || variableTypes.stream()
            .anyMatch(type ->
                type.addressSpace() == AddressSpace.LOCAL && type.type() instanceof CType.Array);
  }

  /** Returns whether it uses a struct that contains a three-component vector. */
  public boolean hasVector3InStruct() {
    Set<CType.Struct> visited = new HashSet<>(structs);
    for (Deque<CType.Struct> pending = new ArrayDeque<>(structs); !pending.isEmpty(); ) {
      for (CType.Field field : pending.pop().fields()) {
        CType type = field.type().type();
        while (type instanceof CType.Array array) {
          type = array.element().type();
        }
        if (type instanceof CType.Vector vector && vector.length() == 3) {
          return true;
        } else if (type instanceof CType.Struct nested && visited.add(nested)) {
          pending.push(nested);
        }
      }
    }
    return false;
  }

  /** Finds code with unknown effects: unparsed text, inline assembly or a vendor's intrinsic. */
  public Optional<UnsupportedSourceException> findOpaqueCode() {
    return opaqueParts.stream().findFirst();
  }

  /** Returns whether it uses a mutable program-scope variable. */
  public boolean usesProgramVariables() {
    return !programVariableUses.isEmpty();
  }

  /**
   * Throws {@link UnsupportedSourceException} if it {@link #usesProgramVariables}. A variant is a
   * separate program, so it would not share them with the other kernels.
   */
  public void checkNoProgramVariables() {
    if (usesProgramVariables()) {
      Expression.Identifier use = programVariableUses.getFirst();
      throw new UnsupportedSourceException(
          "it uses the program-scope variable " + use.symbol().name(), use.location());
    }
  }

  private void recordNode(Node node, ParsedProgram program) {
    if (node instanceof Expression expression && expression.type() instanceof CType.Struct struct) {
      structs.add(struct);
    }
    switch (node) {
      case Expression.BuiltinCall call -> recordBuiltin(call.name(), call);
      case Expression.Call call
          when program.callGraph().findDefinition(call.function()).isEmpty() ->
          recordBuiltin(call.function().name(), call);
      case Expression.Identifier use when isMutableProgramVariable(use.symbol()) ->
          programVariableUses.add(use);
      case Declaration.Variable variable -> variableTypes.add(variable.symbol().type());
      case Declaration.Unsupported part -> opaqueParts.add(part.toException());
      default -> {}
    }
  }

  private void recordBuiltin(String name, Expression call) {
    if (builtinNames.add(name) && OPAQUE_FUNCTION.matcher(name).matches()) {
      opaqueParts.add(
          new UnsupportedSourceException(
              "it calls " + name + ", whose effect is unknown", call.location()));
    }
  }

  private static boolean isMutableProgramVariable(Symbol symbol) {
    return symbol instanceof Symbol.Variable variable
        && variable.storage() == Symbol.Storage.PROGRAM
        && variable.type().addressSpace() != AddressSpace.CONSTANT
        && !(variable.type().type() instanceof CType.Opaque)
        && (!variable.type().isConst() || variable.type().type() instanceof CType.Pointer);
  }
}
