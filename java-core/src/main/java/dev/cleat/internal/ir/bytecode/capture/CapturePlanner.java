package dev.cleat.internal.ir.bytecode.capture;

import dev.cleat.internal.ir.bytecode.classfile.UnsupportedCodeException;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.invoke.SerializedLambda;
import java.lang.reflect.AccessibleObject;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Records the host values that a compilation reads, as the steps of a {@link CapturePlan}. */
public final class CapturePlanner {
  private record Path(HostReference source, Object key) {}

  private static final MethodType READER_TYPE = MethodType.methodType(Object.class, Object.class);

  /** The prefix of the fields in which the JDK stores a lambda's captures, numbered from 1. */
  private static final String CAPTURE_FIELD_PREFIX = "arg$";

  private final HostReference root;
  private final Map<Path, HostReference> references = new HashMap<>();
  private final List<CapturePlan.Step> steps = new ArrayList<>();
  private final List<Integer> argumentIndices = new ArrayList<>();
  private final Set<Class<?>> guardedClasses = new HashSet<>();

  public CapturePlanner(Object lambda) {
    this.root = new HostReference(CapturePlan.ROOT_INDEX, "this", lambda);
  }

  /** Returns an error that gives the declaration which lets Cleat access {@code type}. */
  public static UnsupportedCodeException createAccessError(String action, Class<?> type) {
    Module cleat = CapturePlanner.class.getModule();
    return new UnsupportedCodeException(
        "%s, which Cleat cannot access. Add \"opens %s%s;\" to the module-info.java of %s"
            .formatted(
                action,
                type.getPackageName(),
                cleat.isNamed() ? " to " + cleat.getName() : "",
                type.getModule().getName()));
  }

  public HostReference getRoot() {
    return root;
  }

  /** Returns the classes that the plan keeps reachable, other than those that the code names. */
  public Set<Class<?>> getGuardedClasses() {
    return Set.copyOf(guardedClasses);
  }

  /** Returns the value of a field of {@code owner}, which is ignored for a static field. */
  public HostReference readField(HostReference owner, Field field) {
    return readMember(
        Modifier.isStatic(field.getModifiers()) ? root : owner, field, field.getName());
  }

  /** Returns the result of an accessor that has no parameter and no side effect. */
  public HostReference readAccessor(HostReference owner, Method accessor) {
    return readMember(owner, accessor, accessor.getName());
  }

  /** Returns a captured value of a lambda. */
  public HostReference readCapture(HostReference lambda, int index, String name) {
    for (Field field : Objects.requireNonNull(lambda.getValue()).getClass().getDeclaredFields()) {
      if (field.getName().equals(CAPTURE_FIELD_PREFIX + (index + 1)) && field.trySetAccessible()) {
        return readMember(lambda, field, name);
      }
    }
    HostReference description = derive(lambda, SerializedLambda.class, name, Lambdas::describe);
    return derive(
        description, index, name, value -> ((SerializedLambda) value).getCapturedArg(index));
  }

  /** Returns a function of a value that is not null. {@code key} identifies the function. */
  public HostReference derive(
      HostReference source, Object key, String name, Function<Object, @Nullable Object> reader) {
    return references.computeIfAbsent(
        new Path(source, key),
        _ -> {
          Object value = reader.apply(Objects.requireNonNull(source.getValue()));
          steps.add(new CapturePlan.Step(source.index, reader, createClassGuard(value)));
          return new HostReference(steps.size(), name, value);
        });
  }

  /** Returns the current value, and limits the compiled code to launches with an equal one. */
  public Object pinValue(HostReference reference) {
    Object value = Objects.requireNonNull(reference.getValue());
    CapturePlan.Step step = steps.get(reference.index - 1);
    steps.set(
        reference.index - 1, new CapturePlan.Step(step.source(), step.reader(), value::equals));
    return value;
  }

  /** Makes a value the next argument of each launch. */
  public void addArgument(HostReference reference) {
    argumentIndices.add(reference.index);
  }

  public CapturePlan createPlan() {
    return new CapturePlan(steps, argumentIndices);
  }

  private Predicate<@Nullable Object> createClassGuard(@Nullable Object sample) {
    if (sample == null) {
      return Objects::isNull;
    }
    Class<?> type = sample.getClass();
    guardedClasses.add(type);
    return value -> value != null && value.getClass() == type;
  }

  private HostReference readMember(HostReference owner, AccessibleObject member, String name) {
    HostReference known = references.get(new Path(owner, member));
    if (known != null) {
      return known;
    }
    MethodHandle getter = createGetter(member);
    return derive(owner, member, name, instance -> invokeGetter(getter, instance));
  }

  private static MethodHandle createGetter(AccessibleObject member) {
    try {
      MethodHandle getter =
          member instanceof Field field
              ? MethodHandles.lookup().unreflectGetter(field)
              : MethodHandles.lookup().unreflect((Method) member);
      boolean isStatic = getter.type().parameterCount() == 0;
      return (isStatic ? MethodHandles.dropArguments(getter, 0, Object.class) : getter)
          .asType(READER_TYPE);
    } catch (IllegalAccessException e) {
      throw new IllegalStateException(member + " must have been made accessible.", e);
    }
  }

  private static @Nullable Object invokeGetter(MethodHandle getter, Object instance) {
    try {
      return (Object) getter.invokeExact(instance);
    } catch (RuntimeException | Error e) {
      throw e;
    } catch (Throwable e) {
      throw new IllegalStateException("A getter threw a checked exception.", e);
    }
  }
}
