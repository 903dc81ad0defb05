package dev.cleat.clj.compiler;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A form with the current values of what it closes over.
 *
 * @param form the form
 * @param captures one value for each capture, as {@link InputType#of} accepts it
 */
public record Closure(FunctionForm form, List<@Nullable Object> captures) {}
