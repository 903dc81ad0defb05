package dev.cleat.internal.ir;

import java.util.List;
import java.util.Map;

/**
 * What a function means to its author. It has no effect on the generated code.
 *
 * @param name the function's name
 * @param namesById the names of those parameters, variables and arrays that have one
 * @param sites the meaning of each {@link Statement.Check}, by site index
 */
public record DebugInfo(String name, Map<Integer, String> namesById, List<CheckSite> sites) {
  public DebugInfo {
    namesById = Map.copyOf(namesById);
    sites = List.copyOf(sites);
  }
}
