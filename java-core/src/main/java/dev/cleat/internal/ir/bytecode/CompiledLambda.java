package dev.cleat.internal.ir.bytecode;

import dev.cleat.Type;
import dev.cleat.internal.ir.IrUnit;
import dev.cleat.internal.ir.ScalarType;
import dev.cleat.internal.ir.bytecode.capture.CapturePlan;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** The IR of a lambda, for those of its instances whose captures have the same classes. */
public final class CompiledLambda {
  private final LambdaSignature signature;
  private final IrUnit unit;
  private final @Nullable Type<?> resultType;
  private final List<ScalarType> indexTypes;
  private final CapturePlan captures;
  private final List<BooleanSupplier> redefinitionTests;
  private final Set<Class<?>> guardedClasses;
  private volatile @Nullable Object attachment;

  CompiledLambda(
      LambdaSignature signature,
      IrUnit unit,
      @Nullable Type<?> resultType,
      List<ScalarType> indexTypes,
      Translation translation) {
    this.signature = signature;
    this.unit = unit;
    this.resultType = resultType;
    this.indexTypes = List.copyOf(indexTypes);
    this.captures = translation.host.planner.createPlan();
    this.redefinitionTests = translation.classFiles.getRedefinitionTests();
    this.guardedClasses = translation.host.planner.getGuardedClasses();
  }

  /** Returns the function. Its parameters are those of the signature, and then the captures. */
  public IrUnit getUnit() {
    return unit;
  }

  /** Returns the type of the result, or null for a kernel. */
  public @Nullable Type<?> getResultType() {
    return resultType;
  }

  /** Returns the type of each index of a kernel. A function has none. */
  public List<ScalarType> getIndexTypes() {
    return indexTypes;
  }

  /** Returns what the caller has derived from this compilation, such as a built kernel. */
  public @Nullable Object getAttachment() {
    return attachment;
  }

  public void setAttachment(Object attachment) {
    this.attachment = attachment;
  }

  /** Returns the values of the capture parameters, or null if this code does not suit the call. */
  Object @Nullable [] readCaptures(Object lambda, LambdaSignature requested) {
    if (!signature.equals(requested)) {
      return null;
    }
    for (int i = 0; i < redefinitionTests.size(); i++) {
      if (redefinitionTests.get(i).getAsBoolean()) {
        return null;
      }
    }
    return captures.readArguments(lambda);
  }

  /** Returns whether this refers to a class that can be unloaded before {@code owner} is. */
  boolean refersToOtherLoader(Class<?> owner) {
    Set<ClassLoader> ancestors = new HashSet<>();
    for (ClassLoader loader = owner.getClassLoader(); loader != null; loader = loader.getParent()) {
      ancestors.add(loader);
    }
    return guardedClasses.stream()
        .map(Class::getClassLoader)
        .anyMatch(loader -> loader != null && !ancestors.contains(loader));
  }
}
