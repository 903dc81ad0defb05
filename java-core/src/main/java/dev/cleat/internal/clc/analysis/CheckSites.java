package dev.cleat.internal.clc.analysis;

import dev.cleat.internal.clc.LargeStack;
import dev.cleat.internal.clc.UnsupportedSourceException;
import dev.cleat.internal.clc.ast.CType;
import dev.cleat.internal.clc.ast.CallGraph;
import dev.cleat.internal.clc.ast.Declaration;
import dev.cleat.internal.clc.ast.Expression;
import dev.cleat.internal.clc.ast.Node;
import dev.cleat.internal.clc.ast.Printer;
import dev.cleat.internal.clc.ast.Symbol;
import dev.cleat.internal.clc.ast.TranslationUnit;
import dev.cleat.internal.clc.ast.Types;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.IntFunction;
import java.util.function.Predicate;

/**
 * The {@link CheckSite}s of a kernel and of the functions that it reaches, and the {@link
 * MemoryObject}s to which its pointers can refer. Operations that are safe by their constants
 * alone, such as a division by 2, are not sites. An instance does not change after its creation.
 */
public final class CheckSites {
  /** The limit that the encoding of a fault imposes. */
  public static final int MAX_SITE_COUNT = (1 << 18) - 1;

  /** The limit that the encoding of a fault imposes. */
  public static final int MAX_OBJECT_COUNT = 8000;

  private final TranslationUnit unit;
  private final Declaration.Function kernel;
  private final CallGraph callGraph;
  private final List<Declaration.Function> functions;
  private final List<CheckSite> sites = new ArrayList<>();
  private final IdentityHashMap<Node, List<CheckSite>> sitesByNode = new IdentityHashMap<>();
  private final List<MemoryObject> objects = new ArrayList<>();
  private final Map<Symbol, MemoryObject> arguments = new HashMap<>();
  private final Map<Symbol, MemoryObject> addressedVariables = new HashMap<>();
  private final IdentityHashMap<Expression, MemoryObject> objectsByNode = new IdentityHashMap<>();

  private CheckSites(TranslationUnit unit, String kernelName) {
    this.unit = unit;
    kernel = unit.getKernel(kernelName);
    callGraph = new CallGraph(unit);
    functions = List.copyOf(callGraph.findReachable(kernel.symbol()));
  }

  /**
   * Finds the sites of a kernel.
   *
   * @throws UnsupportedSourceException if the kernel cannot be checked
   */
  public static CheckSites find(TranslationUnit unit, String kernelName) {
    return find(unit, kernelName, _ -> true);
  }

  /**
   * Finds the sites in the functions that {@code isChecked} accepts. The other functions are
   * trusted, and may contain inline assembly.
   *
   * @throws UnsupportedSourceException if those functions cannot be checked
   */
  public static CheckSites find(
      TranslationUnit unit, String kernelName, Predicate<Declaration.Function> isChecked) {
    return LargeStack.call(() -> {
      CheckSites result = new CheckSites(unit, kernelName);
      result.addArguments();
      SiteCollector collector = new SiteCollector(result);
      result.functions.forEach(function -> collector.collect(function, isChecked.test(function)));
      if (result.sites.size() > MAX_SITE_COUNT || result.objects.size() > MAX_OBJECT_COUNT) {
        throw new UnsupportedSourceException(
            "it has more than %d operations to check or more than %d addressed objects"
                .formatted(MAX_SITE_COUNT, MAX_OBJECT_COUNT),
            result.kernel.location());
      }
      return result;
    });
  }

  public TranslationUnit getUnit() {
    return unit;
  }

  public Declaration.Function getKernel() {
    return kernel;
  }

  public CallGraph getCallGraph() {
    return callGraph;
  }

  /** Returns the functions that the kernel reaches, each before its callers. The kernel is last. */
  public List<Declaration.Function> getFunctions() {
    return functions;
  }

  public List<CheckSite> getSites() {
    return Collections.unmodifiableList(sites);
  }

  /** Returns the sites of a node. A call has one for each pointer argument. */
  public List<CheckSite> getSitesAt(Node node) {
    return sitesByNode.getOrDefault(node, List.of());
  }

  /** Returns a new set of the indices of all sites. */
  public BitSet selectAll() {
    BitSet indices = new BitSet();
    indices.set(0, sites.size());
    return indices;
  }

  /** Returns the objects. The kernel's pointer arguments come first, in order. */
  public List<MemoryObject> getObjects() {
    return Collections.unmodifiableList(objects);
  }

  /** Finds the argument of one of the kernel's pointer parameters. */
  public Optional<MemoryObject> findArgument(Symbol parameter) {
    return Optional.ofNullable(arguments.get(parameter));
  }

  /** Finds the object that {@code node} names, if it is named there to take its address. */
  public Optional<MemoryObject> findAddressedObject(Expression node) {
    return Optional.ofNullable(objectsByNode.get(node));
  }

  /** Finds the object of a variable whose address is taken. */
  public Optional<MemoryObject> findAddressedVariable(Symbol variable) {
    return Optional.ofNullable(addressedVariables.get(variable));
  }

  /** Returns whether a pointer can refer to a variable or to a part of it. */
  public boolean isAddressTaken(Symbol variable) {
    return addressedVariables.containsKey(variable);
  }

  void addSite(IntFunction<CheckSite> factory) {
    CheckSite site = factory.apply(sites.size());
    sites.add(site);
    sitesByNode.computeIfAbsent(site.node(), _ -> new ArrayList<>(1)).add(site);
  }

  void addAddressedObject(Expression node) {
    objectsByNode.put(
        node,
        node instanceof Expression.Identifier(_, _, var symbol)
            ? addressedVariables.computeIfAbsent(symbol, _ -> addObject(symbol.name(), node))
            : addObject(
                node instanceof Expression.StringLiteral ? Printer.print(node) : "(temporary)",
                node));
  }

  private MemoryObject addObject(String name, Expression node) {
    objects.add(new MemoryObject(objects.size(), name, Types.getObjectType(node)));
    return objects.getLast();
  }

  private void addArguments() {
    for (Declaration.Variable parameter : kernel.parameters()) {
      Symbol.Variable symbol = parameter.symbol();
      if (symbol.type().type() instanceof CType.Pointer(var pointee)) {
        objects.add(new MemoryObject(objects.size(), symbol.name(), pointee));
        arguments.put(symbol, objects.getLast());
      }
    }
  }
}
