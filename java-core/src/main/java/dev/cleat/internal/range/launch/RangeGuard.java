package dev.cleat.internal.range.launch;

import java.util.List;
import java.util.StringJoiner;

/** The statement with which the work-items that pad a range return, as each proof assumes. */
public final class RangeGuard {
  private RangeGuard() {}

  /**
   * Returns the statement in OpenCL C.
   *
   * @param ends for each dimension, the expression of the requested range's exclusive end
   * @param testsGroupFirst whether to first test if the work-group is partial. A CPU's compiler
   *     then vectorizes the other groups without masks.
   */
  public static String format(List<String> ends, boolean testsGroupFirst) {
    StringJoiner groupIsPartial = new StringJoiner(" || ");
    StringJoiner itemIsOutside = new StringJoiner(" || ");
    for (int d = 0; d < ends.size(); d++) {
      groupIsPartial.add(
          "(get_group_id(%s) + 1) * get_local_size(%<s) + get_global_offset(%<s) > %s"
              .formatted(d, ends.get(d)));
      itemIsOutside.add("get_global_id(" + d + ") >= " + ends.get(d));
    }
    String guard = "if (" + itemIsOutside + ") return;";
    return testsGroupFirst
        ? "if (__builtin_expect(" + groupIsPartial + ", 0)) { " + guard + " }"
        : guard;
  }
}
