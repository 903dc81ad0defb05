package dev.cleat.internal.clc.parse;

import dev.cleat.internal.clc.ast.CType;
import dev.cleat.internal.clc.ast.CType.Scalar;
import dev.cleat.internal.clc.ast.QualifiedType;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The type names that OpenCL C predefines. */
final class BuiltinTypes {
  private static final List<Integer> VECTOR_LENGTHS = List.of(2, 3, 4, 8, 16);
  private static final Map<String, CType> TYPES = createTypes();

  private BuiltinTypes() {}

  private static Map<String, CType> createTypes() {
    Map<String, CType> types = new HashMap<>();
    for (Scalar scalar : Scalar.values()) {
      types.put(scalar.getKeyword(), scalar);
      if (scalar != Scalar.VOID && scalar != Scalar.BOOL) {
        VECTOR_LENGTHS.forEach(
            length -> types.put(scalar.getKeyword() + length, new CType.Vector(scalar, length)));
        types.put(
            "atomic_" + scalar.getKeyword(),
            new CType.Atomic("atomic_" + scalar.getKeyword(), scalar));
      }
    }
    types
        .keySet()
        .removeAll(List.of("atomic_char", "atomic_uchar", "atomic_short", "atomic_ushort"));
    types.put("_Bool", Scalar.BOOL);
    types.put("_Float16", Scalar.HALF);
    types.put("atomic_flag", new CType.Atomic("atomic_flag", Scalar.INT));
    for (String shape :
        "1d 1d_array 1d_buffer 2d 2d_array 2d_depth 2d_array_depth 2d_msaa 2d_array_msaa 2d_msaa_depth 2d_array_msaa_depth 3d"
            .split(" ", -1)) {
      types.put("image" + shape + "_t", new CType.Image("image" + shape + "_t", ""));
    }
    for (String name :
        List.of("sampler_t", "event_t", "clk_event_t", "queue_t", "ndrange_t", "reserve_id_t")) {
      types.put(name, new CType.Opaque(name));
    }
    return types;
  }

  /** Finds a scalar, vector or opaque type whose meaning is the same on every device. */
  static @Nullable CType find(String name) {
    return TYPES.get(name);
  }

  /** Finds any predefined type, on a device whose {@code size_t} is {@code sizeType}. */
  static @Nullable QualifiedType find(String name, Scalar sizeType) {
    Scalar signedSizeType = Scalar.getInteger(sizeType.getSize(), true);
    CType aliased =
        switch (name) {
          case "size_t", "uintptr_t" -> sizeType;
          case "ptrdiff_t", "intptr_t" -> signedSizeType;
          case "atomic_size_t", "atomic_uintptr_t" -> new CType.Atomic(name, sizeType);
          case "atomic_ptrdiff_t", "atomic_intptr_t" -> new CType.Atomic(name, signedSizeType);
          case "cl_mem_fence_flags", "memory_order", "memory_scope" -> Scalar.UINT;
          case "kernel_enqueue_flags_t", "clk_profiling_info" -> Scalar.INT;
          default -> null;
        };
    if (aliased != null) {
      return QualifiedType.of(aliased).withAlias(name, QualifiedType.Alias.NATURAL_ALIGNMENT);
    }
    CType type = find(name);
    return type == null ? null : QualifiedType.of(type);
  }
}
