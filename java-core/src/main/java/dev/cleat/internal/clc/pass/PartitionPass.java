package dev.cleat.internal.clc.pass;

import dev.cleat.internal.clc.ast.CType;
import dev.cleat.internal.clc.ast.Declaration;
import dev.cleat.internal.clc.ast.Expression;
import dev.cleat.internal.clc.ast.QualifiedType;
import dev.cleat.internal.clc.ast.Templates;
import dev.cleat.internal.clc.pass.bounds.CheckParameters;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Rewrites a kernel to run one partition of a range. Each work-item owns an equal share of each
 * partitioned parameter, whose buffer has only the shares of the partition's work-items.
 *
 * <p>Each such parameter is moved back to where the whole array would start. The bounds pass then
 * confines each work-item to its share, which it receives as a window.
 */
final class PartitionPass {
  private static final Set<String> WHOLE_RANGE_FUNCTIONS =
      Set.of(
          "get_group_id",
          "get_num_groups",
          "get_global_size",
          "get_global_offset",
          "get_global_linear_id");

  private static final String LINEAR_ID = "cleat_linear_id";
  private static final String SHARE_BYTES_PREFIX = "cleat_share_bytes_";
  private static final QualifiedType ULONG4 =
      QualifiedType.of(new CType.Vector(CType.Scalar.ULONG, 4));

  private PartitionPass() {}

  /** Returns the work-item's share of each partitioned parameter, by the parameter's index. */
  static Map<Integer, CheckParameters.Window> createWindows(VariantSpec spec) {
    Map<Integer, CheckParameters.Window> windows = new HashMap<>();
    if (spec.partitionedParameters() != null) {
      for (int index : spec.partitionedParameters()) {
        String shareBytes = SHARE_BYTES_PREFIX + index;
        windows.put(index, new CheckParameters.Window(LINEAR_ID + " * " + shareBytes, shareBytes));
      }
    }
    return windows;
  }

  static void apply(VariantBuilder variant, VariantSpec spec) {
    List<Integer> indices = spec.partitionedParameters();
    if (indices == null) {
      return;
    }
    List<Expression> wholeRange =
        List.of(
            variant.addHiddenParameter(new HiddenParameter.WholeOffset(), ULONG4, "cleat_offset"),
            variant.addHiddenParameter(new HiddenParameter.WholeSize(), ULONG4, "cleat_size"));
    variant.addPrelude(VariantBuilder.readHeader("partition.h"));
    variant.replaceBuiltinCalls(
        WHOLE_RANGE_FUNCTIONS::contains,
        wholeRange,
        (call, arguments) ->
            Templates.createExpression(
                call.location(),
                call.type(),
                "cleat_whole_$0($1)",
                call.name(),
                Stream.concat(wholeRange.stream(), arguments.stream()).toList()));
    for (int index : indices) {
      rebaseParameter(variant, index, wholeRange);
    }
    variant.prependStatement(
        Templates.createStatement(
            variant.getKernel().location(),
            "const ulong $0 = cleat_get_linear_id($1);",
            LINEAR_ID,
            wholeRange));
  }

  private static void rebaseParameter(
      VariantBuilder variant, int index, List<Expression> wholeRange) {
    Expression shareBytes =
        variant.addHiddenParameter(
            new HiddenParameter.ShareBytes(index),
            QualifiedType.of(CType.Scalar.ULONG),
            SHARE_BYTES_PREFIX + index);
    Declaration.Variable parameter = variant.makeParameterAssignable(index);
    variant.prependStatement(
        Templates.createStatement(
            parameter.location(),
            "$0 = ($1)((__global char*)$0 - cleat_get_first_linear_id($2) * $3);",
            parameter.symbol(),
            parameter.symbol().type().type(),
            wholeRange,
            shareBytes));
  }
}
