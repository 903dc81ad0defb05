package dev.cleat.internal.clc.parse;

import dev.cleat.internal.clc.SourceMap.Location;
import dev.cleat.internal.clc.UnsupportedSourceException;
import dev.cleat.internal.clc.ast.AddressSpace;
import dev.cleat.internal.clc.ast.CType;
import dev.cleat.internal.clc.ast.CType.Scalar;
import dev.cleat.internal.clc.ast.Expression;
import dev.cleat.internal.clc.ast.QualifiedType;
import dev.cleat.internal.clc.ast.Symbol;
import dev.cleat.internal.clc.ast.Types;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;

/** The functions that a program declares, and the choice among overloads for a call. */
final class OverloadResolver {
  private static final int MAX_OVERLOAD_COUNT = 256;

  /** How well an argument matches a parameter, from best to worst. */
  private enum Rank {
    EXACT,
    QUALIFICATION,
    PROMOTION,
    CONVERSION,
    VECTOR_WIDENING,
    INCOMPATIBLE
  }

  private record Overload(
      Symbol.Function symbol, List<CType> parameterTypes, boolean isOverloadable) {}

  private record Candidate(Symbol.Function symbol, List<Rank> ranks) {
    boolean isAtLeastAsGoodAs(Candidate other) {
      return IntStream.range(0, ranks.size())
          .allMatch(i -> ranks.get(i).compareTo(other.ranks.get(i)) <= 0);
    }
  }

  private final Map<String, List<Overload>> overloadsByName = new HashMap<>();

  /** Returns the symbol of a function, which an earlier declaration may have created. */
  Symbol.Function declare(
      Location location,
      String name,
      QualifiedType returnType,
      List<CType> parameterTypes,
      boolean isOverloadable) {
    List<Overload> overloads = overloadsByName.computeIfAbsent(name, _ -> new ArrayList<>());
    for (Overload overload : overloads) {
      if ((!isOverloadable && !overload.isOverloadable())
          || areSameTypes(overload.parameterTypes(), parameterTypes)) {
        return overload.symbol();
      }
    }
    if (overloads.size() == MAX_OVERLOAD_COUNT) {
      throw new UnsupportedSourceException(
          name + " has more than " + MAX_OVERLOAD_COUNT + " overloads", location);
    }
    overloads.add(
        new Overload(new Symbol.Function(name, returnType), parameterTypes, isOverloadable));
    return overloads.getLast().symbol();
  }

  List<Symbol.Function> getFunctions(String name) {
    return overloadsByName.getOrDefault(name, List.of()).stream().map(Overload::symbol).toList();
  }

  /** Finds the function that a call invokes. It is empty if that is a built-in overload. */
  Optional<Symbol.Function> resolve(Location location, String name, List<Expression> arguments) {
    List<Overload> overloads = overloadsByName.getOrDefault(name, List.of());
    boolean isBuiltin = BuiltinFunctions.isBuiltin(name);
    if (overloads.size() == 1 && !(isBuiltin && overloads.getFirst().isOverloadable())) {
      return Optional.of(overloads.getFirst().symbol());
    }
    List<Candidate> candidates = findViableCandidates(overloads, arguments);
    if (candidates.isEmpty() && isBuiltin) {
      return Optional.empty();
    }
    Optional<Candidate> best =
        candidates.stream()
            .reduce((first, second) -> first.isAtLeastAsGoodAs(second) ? first : second);
    boolean hasUnknownArgument =
        arguments.stream().anyMatch(argument -> argument.type() instanceof CType.Unknown);
    if (best.isEmpty()
        || (hasUnknownArgument && (isBuiltin || candidates.size() > 1))
        || candidates.stream().filter(other -> other.isAtLeastAsGoodAs(best.get())).count() > 1) {
      throw new UnsupportedSourceException(
          "the overload of " + name + " that it calls cannot be determined", location);
    }
    boolean needsConversion =
        best.get().ranks().stream().anyMatch(rank -> rank.compareTo(Rank.QUALIFICATION) > 0);
    if (isBuiltin
        && needsConversion
        && arguments.stream().noneMatch(argument -> argument.type() instanceof CType.Struct)) {
      throw new UnsupportedSourceException(
          "its call of " + name + " may select a built-in overload", location);
    }
    return best.map(Candidate::symbol);
  }

  private static List<Candidate> findViableCandidates(
      List<Overload> overloads, List<Expression> arguments) {
    List<Candidate> candidates = new ArrayList<>();
    for (Overload overload : overloads) {
      if (overload.parameterTypes().size() == arguments.size()) {
        List<Rank> ranks =
            IntStream.range(0, arguments.size())
                .mapToObj(i -> rankArgument(arguments.get(i), overload.parameterTypes().get(i)))
                .toList();
        if (!ranks.contains(Rank.INCOMPATIBLE)) {
          candidates.add(new Candidate(overload.symbol(), ranks));
        }
      }
    }
    return candidates;
  }

  private static Rank rankArgument(Expression argument, CType parameter) {
    CType type = Types.decayArray(argument.type());
    if (Types.isSameType(type, parameter) || type instanceof CType.Unknown) {
      return Rank.EXACT;
    }
    return switch (parameter) {
      case CType.Pointer _ when ExpressionTypes.isNullPointer(argument) -> Rank.CONVERSION;
      case CType.Pointer(var target) when type instanceof CType.Pointer(var source) ->
          rankPointee(source, target);
      case Scalar scalar when type instanceof Scalar source ->
          scalar == Types.promoteInteger(source)
                  || (source.isFloatingPoint() && scalar == Scalar.DOUBLE)
              ? Rank.PROMOTION
              : Rank.CONVERSION;
      case CType.Vector _ when type instanceof Scalar -> Rank.VECTOR_WIDENING;
      case CType.Image target
          when type instanceof CType.Image source && source.name().equals(target.name()) ->
          source.access().contains("write") || target.access().contains("write")
              ? Rank.INCOMPATIBLE
              : Rank.EXACT;
      default -> Rank.INCOMPATIBLE;
    };
  }

  private static Rank rankPointee(QualifiedType source, QualifiedType target) {
    boolean isSameSpace = normalizeSpace(source) == normalizeSpace(target);
    boolean mayBeGeneric =
        target.addressSpace() == AddressSpace.DEFAULT
            || target.addressSpace() == AddressSpace.GENERIC;
    if ((!isSameSpace && !mayBeGeneric) || (source.isConst() && !target.isConst())) {
      return Rank.INCOMPATIBLE;
    }
    if (!Types.isSameType(source.withoutQualifiers().type(), target.withoutQualifiers().type())) {
      return target.type() == Scalar.VOID || source.type() == Scalar.VOID
          ? Rank.CONVERSION
          : Rank.INCOMPATIBLE;
    }
    return isSameSpace ? Rank.QUALIFICATION : Rank.PROMOTION;
  }

  private static AddressSpace normalizeSpace(QualifiedType type) {
    return type.addressSpace() == AddressSpace.DEFAULT ? AddressSpace.PRIVATE : type.addressSpace();
  }

  private static boolean areSameTypes(List<CType> left, List<CType> right) {
    return left.size() == right.size()
        && IntStream.range(0, left.size())
            .allMatch(i -> Types.isSameType(left.get(i), right.get(i)));
  }
}
