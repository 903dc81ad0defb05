package dev.cleat.internal.launch;

import dev.cleat.internal.clc.pass.HiddenParameter;
import dev.cleat.internal.driver.NativeKernel;
import dev.cleat.internal.fault.FaultSource;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A built form of a kernel.
 *
 * @param hiddenParameters the parameters that follow the user's, in order
 * @param faultSource null if it checks no site, so that its launches need no fault record
 */
record KernelVariant(
    NativeKernel handle,
    List<HiddenParameter> hiddenParameters,
    @Nullable FaultSource faultSource) {}
