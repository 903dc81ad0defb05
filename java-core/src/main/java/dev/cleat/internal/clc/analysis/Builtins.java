package dev.cleat.internal.clc.analysis;

import dev.cleat.internal.clc.UnsupportedSourceException;
import dev.cleat.internal.clc.analysis.CheckSite.Extent;
import dev.cleat.internal.clc.analysis.CheckSite.Mode;
import dev.cleat.internal.clc.ast.AddressSpace;
import dev.cleat.internal.clc.ast.CType;
import dev.cleat.internal.clc.ast.Expression;
import dev.cleat.internal.clc.ast.Types;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The effects of OpenCL C's built-in functions on memory and on other work-items. */
public final class Builtins {
  private static final Pattern VECTOR_ACCESS =
      Pattern.compile("v(load|store)(a?)(?:_half)?(\\d{0,2})(?:_rt[eznp])?");

  /** The functions that store a second result through their last argument. */
  private static final Set<String> WITH_OUTPUT_POINTER =
      Set.of("sincos", "fract", "modf", "frexp", "remquo", "lgamma_r");

  /** The functions that take a pointer, but cannot fault. A prefetch is only a hint. */
  private static final Set<String> WITHOUT_ACCESS =
      Set.of(
          "printf",
          "prefetch",
          "__builtin_prefetch",
          "to_global",
          "to_local",
          "to_private",
          "get_fence");

  /** An access through one argument of a call. */
  record PointerOperand(Mode mode, Expression pointer, Extent extent) {}

  private Builtins() {}

  /** Returns whether all work-items of a group or sub-group must call the function together. */
  public static boolean isCollective(String name) {
    return name.equals("barrier")
        || name.equals("wait_group_events")
        || name.startsWith("work_group_")
        || name.startsWith("sub_group_")
        || name.startsWith("intel_sub_group_")
        || name.startsWith("async_work_group_");
  }

  /**
   * Returns the accesses of a call through its pointer arguments.
   *
   * @throws UnsupportedSourceException if an unknown function receives a pointer
   */
  static List<PointerOperand> listPointerOperands(Expression.BuiltinCall call) {
    String name = call.name();
    List<Expression> arguments = call.arguments();
    List<Expression> pointers = arguments.stream().filter(Builtins::isPointer).toList();
    if (pointers.isEmpty() || WITHOUT_ACCESS.contains(name) || name.startsWith("as_")) {
      return List.of();
    }
    Matcher vectorAccess = VECTOR_ACCESS.matcher(name);
    if (vectorAccess.matches() && arguments.size() >= 2) {
      return List.of(describeVectorAccess(vectorAccess, arguments));
    }
    if (name.startsWith("atomic_") || name.startsWith("atom_")) {
      return describeElementAccesses(
          name.startsWith("atomic_load") ? Mode.READ : Mode.READ_WRITE, pointers);
    }
    if (WITH_OUTPUT_POINTER.contains(name)) {
      return describeElementAccesses(Mode.WRITE, pointers);
    }
    if (name.equals("wait_group_events") && arguments.size() == 2) {
      return List.of(describeRun(Mode.READ, arguments.getLast(), arguments.getFirst(), null));
    }
    if (name.equals("async_work_group_copy") && arguments.size() == 4) {
      return describeCopy(arguments, null);
    }
    if (name.equals("async_work_group_strided_copy") && arguments.size() == 5) {
      return describeCopy(arguments, arguments.get(3));
    }
    throw createUnknownFunctionException(name, call);
  }

  /** Returns the mode of an image write, or of an image read without a sampler. */
  static Optional<Mode> findImageAccess(Expression.BuiltinCall call) {
    List<Expression> arguments = call.arguments();
    if (arguments.size() < 2 || !(arguments.getFirst().type() instanceof CType.Image)) {
      return Optional.empty();
    }
    if (call.name().startsWith("write_image")) {
      return Optional.of(Mode.WRITE);
    }
    return call.name().startsWith("read_image") && arguments.size() == 2
        ? Optional.of(Mode.READ)
        : Optional.empty();
  }

  /** Returns whether an expression is a pointer, or an array that decays to one. */
  public static boolean isPointer(Expression expression) {
    return Types.decayArray(expression.type()) instanceof CType.Pointer;
  }

  static UnsupportedSourceException createUnknownFunctionException(String name, Expression call) {
    return new UnsupportedSourceException(
        "it passes a pointer to the unknown function " + name, call.location());
  }

  private static PointerOperand describeVectorAccess(Matcher name, List<Expression> arguments) {
    int width = name.group(3).isEmpty() ? 1 : Integer.parseInt(name.group(3));
    boolean isAligned = !name.group(2).isEmpty();
    Expression offset = arguments.get(arguments.size() - 2);
    return new PointerOperand(
        name.group(1).equals("load") ? Mode.READ : Mode.WRITE,
        arguments.getLast(),
        new Extent(offset, isAligned && width == 3 ? 4 : width, width, null, null));
  }

  private static List<PointerOperand> describeElementAccesses(
      Mode mode, List<Expression> pointers) {
    return pointers.stream()
        .map(pointer -> new PointerOperand(mode, pointer, Extent.ofElement(null)))
        .toList();
  }

  /** Describes an asynchronous copy, whose stride applies to the side in global memory. */
  private static List<PointerOperand> describeCopy(
      List<Expression> arguments, @Nullable Expression stride) {
    Expression destination = arguments.getFirst();
    Expression count = arguments.get(2);
    boolean isGather = Types.getPointee(destination.type()).addressSpace() == AddressSpace.LOCAL;
    return List.of(
        describeRun(Mode.WRITE, destination, count, isGather ? null : stride),
        describeRun(Mode.READ, arguments.get(1), count, isGather ? stride : null));
  }

  private static PointerOperand describeRun(
      Mode mode, Expression pointer, Expression count, @Nullable Expression stride) {
    return new PointerOperand(mode, pointer, new Extent(null, 1, 1, count, stride));
  }
}
