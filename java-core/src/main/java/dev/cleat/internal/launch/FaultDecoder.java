package dev.cleat.internal.launch;

import dev.cleat.internal.clc.FlattenedSource;
import dev.cleat.internal.clc.analysis.CheckSite;
import dev.cleat.internal.clc.analysis.CheckSites;
import dev.cleat.internal.clc.ast.Symbol;
import dev.cleat.internal.clc.pass.VariantSpec;
import dev.cleat.internal.clc.pass.bounds.AccessFaults;
import dev.cleat.internal.fault.FaultSource;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Objects;

/** Turns the fault records of one checked variant into exceptions. */
final class FaultDecoder implements FaultSource {
  private final String kernelName;
  private final FlattenedSource source;
  private final CheckSites sites;
  private final List<Integer> partitionedParameters;
  private final boolean isInterruptible;

  /** {@code source} is the original text, to whose files the sites refer. */
  FaultDecoder(String kernelName, FlattenedSource source, VariantSpec spec) {
    VariantSpec.Checks checks = Objects.requireNonNull(spec.checks());
    this.partitionedParameters =
        Objects.requireNonNullElse(spec.partitionedParameters(), List.of());
    this.kernelName = kernelName;
    this.source = source;
    this.sites = checks.sites();
    this.isInterruptible =
        checks.checkedSites().stream()
            .anyMatch(index -> sites.getSites().get(index) instanceof CheckSite.Loop);
  }

  @Override
  public String getKernelName() {
    return kernelName;
  }

  @Override
  public boolean isInterruptible() {
    return isInterruptible;
  }

  @Override
  public RuntimeException createException(ByteBuffer record) {
    AccessFaults.Fault fault = AccessFaults.decode(sites, record).orElseThrow();
    AccessFaults.Element element = fault.element();
    for (int index : partitionedParameters) {
      Symbol parameter = sites.getKernel().parameters().get(index).symbol();
      if (element != null && sites.findArgument(parameter).orElseThrow().equals(element.object())) {
        return new Partition.Violation(
            index, fault.entry().getGlobalId().stream().mapToLong(id -> id).toArray());
      }
    }
    return new IndexOutOfBoundsException(fault.formatMessage(source::formatLocation));
  }
}
