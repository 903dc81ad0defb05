package dev.cleat.internal.clc.pass;

import dev.cleat.internal.clc.FlattenedSource;
import java.util.List;

/**
 * The output of the {@link PassPipeline}.
 *
 * @param source a program with the kernel, under its own name, and the functions that it reaches
 * @param hiddenParameters the parameters that follow the user's, in order
 */
public record VariantSource(FlattenedSource source, List<HiddenParameter> hiddenParameters) {}
