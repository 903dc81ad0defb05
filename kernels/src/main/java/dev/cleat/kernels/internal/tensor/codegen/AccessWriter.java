package dev.cleat.kernels.internal.tensor.codegen;

import dev.cleat.Type;
import dev.cleat.internal.ir.ScalarType;
import dev.cleat.kernels.internal.fusion.ElementTypes;
import dev.cleat.kernels.internal.tensor.codegen.KernelStructure.StrideClass;
import dev.cleat.kernels.internal.tensor.codegen.VectorSyntax.Value;
import dev.cleat.kernels.internal.tensor.graph.ElementFunction;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/** Formats the parameters, addresses, loads and stores of a fused kernel's accesses. */
final class AccessWriter {
  private final KernelStructure structure;
  private final LoopLayout layout;
  private final boolean isCpu;

  AccessWriter(KernelStructure structure, boolean isCpu) {
    this.structure = structure;
    this.layout = structure.layout();
    this.isCpu = isCpu;
  }

  /** Returns the name of a dimension's counter. Only outer ones differ between row copies. */
  static String formatCounter(LoopLayout layout, int dimension, int copy) {
    return "i" + dimension + (dimension < layout.outerCount() ? "_" + copy : "");
  }

  /** Returns the parameters of all accesses, and declares their pointers in {@code scopes}. */
  List<String> declareParameters(ScopeStack scopes) {
    List<String> parameters = new ArrayList<>();
    for (int access = 0; access < structure.strideClasses().size(); access++) {
      String pointee = findPointeeType(access);
      if (pointee != null) {
        String qualifiers = pointee.startsWith("const") ? "global const" : "global";
        parameters.add("%s void* restrict base%s".formatted(qualifiers, access));
        scopes.addLine(
            "global %1$s* p%2$s = (global %1$s*)((%3$s char*)base%2$s + offset%2$s);"
                .formatted(pointee, access, qualifiers));
      }
      parameters.add("long offset" + access);
      for (int dimension = 0; dimension < layout.getDimensionCount(); dimension++) {
        if (getStrides(access).hasParameter(dimension)) {
          parameters.add("index_t " + formatStride(access, dimension));
        }
      }
    }
    return parameters;
  }

  /** Returns the address as an {@code index_t} or a vector of them, without its offset. */
  String formatPosition(int access, int copy) {
    String rowOffset = formatRowOffset(access, copy);
    return hasLanes(access)
        ? rowOffset + " + " + formatTerm(access, layout.getLaneDimension(), "lanes")
        : rowOffset;
  }

  String formatLoad(Type<?> type, int access, int copy) {
    int laneCount = hasLanes(access) ? layout.laneCount() : 1;
    String gather = formatGather(type, access, copy, null, laneCount);
    if (!usesVectorAccess(access)) {
      return gather;
    }
    String load =
        "%s%s(0, %s + first_lane)"
            .formatted(
                ElementTypes.isHalf(type) ? "vload_half" : "vload",
                laneCount,
                formatPointer(access, copy));
    if (ElementTypes.isBool(type)) {
      load = "min(%s, (uchar%s)1)".formatted(load, laneCount);
    }
    return "HAS_WHOLE_VECTORS ? " + load + " : " + gather;
  }

  /** Returns a load of each lane by itself, from {@code displacement} elements further on. */
  String formatGather(
      Type<?> type, int access, int copy, @Nullable Value displacement, int laneCount) {
    ScalarType computeType = ElementFunction.getComputeType(type);
    return VectorSyntax.formatLanes(
        computeType,
        laneCount,
        lane -> {
          String index = formatLaneIndex(access, lane);
          return ElementTypes.formatLoad(
              type,
              formatPointer(access, copy),
              displacement == null ? index : index + " + " + displacement.formatLane(lane));
        });
  }

  /** Returns the statement that stores the valid lanes. */
  String formatStore(Type<?> type, int access, int copy, Value value) {
    String pointer = formatPointer(access, copy);
    boolean isHalf = ElementTypes.isHalf(type);
    String store = isHalf ? "vstore_half(%1$s, %2$s, %3$s);" : "%3$s[%2$s] = %1$s;";
    if (!hasLanes(access)) {
      return store.formatted(value.formatLane(0), "0", pointer);
    }
    StringJoiner stores = new StringJoiner(" ", "{ ", " }");
    for (int lane = 0; lane < layout.laneCount(); lane++) {
      // A repeated lane stores the same value again, which costs a CPU less than a branch.
      String guard = isCpu ? "" : "if (" + ElementTypes.formatLane("is_lane_valid", lane) + ") ";
      stores.add(
          guard + store.formatted(value.formatLane(lane), formatLaneIndex(access, lane), pointer));
    }
    if (!usesVectorAccess(access)) {
      return stores.toString();
    }
    return "if (HAS_WHOLE_VECTORS) %s%s(%s, 0, %s + first_lane); else %s"
        .formatted(
            isHalf ? "vstore_half" : "vstore",
            layout.laneCount(),
            value.formatAsVector(layout.laneCount()),
            pointer,
            stores);
  }

  private @Nullable String findPointeeType(int access) {
    for (Instruction instruction : structure.instructions()) {
      switch (instruction) {
        case Instruction.Load(var type, int id) when id == access -> {
          return "const " + ElementTypes.getStorageName(type);
        }
        case Instruction.Gather(var type, int id, _) when id == access -> {
          return "const " + ElementTypes.getStorageName(type);
        }
        case Instruction.Store(var type, int id, _) when id == access -> {
          return ElementTypes.getStorageName(type);
        }
        default -> {}
      }
    }
    return null;
  }

  private String formatPointer(int access, int copy) {
    return "(p" + access + " + " + formatRowOffset(access, copy) + ")";
  }

  /** Returns the part of the address that all lanes share. */
  private String formatRowOffset(int access, int copy) {
    StringJoiner terms = new StringJoiner(" + ", "(", ")").setEmptyValue("0");
    for (int dimension = 0; dimension < layout.getDimensionCount(); dimension++) {
      if (dimension != layout.getLaneDimension() && getStrides(access).dependsOn(dimension)) {
        terms.add(formatTerm(access, dimension, formatCounter(layout, dimension, copy)));
      }
    }
    return terms.toString();
  }

  private String formatLaneIndex(int access, int lane) {
    return hasLanes(access)
        ? formatTerm(access, layout.getLaneDimension(), ElementTypes.formatLane("lanes", lane))
        : "0";
  }

  private String formatTerm(int access, int dimension, String counter) {
    return getStrides(access).isContiguous(dimension)
        ? counter
        : counter + " * " + formatStride(access, dimension);
  }

  private boolean hasLanes(int access) {
    return getStrides(access).dependsOn(layout.getLaneDimension());
  }

  private boolean usesVectorAccess(int access) {
    return isCpu && getStrides(access).isContiguous(layout.getLaneDimension());
  }

  private StrideClass getStrides(int access) {
    return structure.strideClasses().get(access);
  }

  private static String formatStride(int access, int dimension) {
    return "stride" + access + "_" + dimension;
  }
}
