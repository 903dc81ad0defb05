package dev.cleat.bench.harness;

import clojure.java.api.Clojure;
import clojure.lang.IFn;
import clojure.lang.RT;
import clojure.lang.Var;
import dev.cleat.Context;
import java.util.concurrent.Callable;

/** Calls Clojure functions by qualified name, such as {@code cleat.bits/product}. */
public final class ClojureApi {
  private ClojureApi() {}

  /** Loads the function's namespace if necessary, and returns the function. */
  public static IFn getFunction(String functionName) {
    String namespace = functionName.substring(0, functionName.indexOf('/'));
    Clojure.var("clojure.core", "require").invoke(Clojure.read(namespace));
    return (IFn) ((Var) Clojure.var(functionName)).deref();
  }

  /** Calls a function and returns its result. */
  public static Object call(String functionName, Object... arguments) {
    return getFunction(functionName).applyTo(RT.seq(arguments));
  }

  /** Returns a call of a function with fixed arguments, made by Clojure's {@code partial}. */
  public static Callable<?> bindArguments(String functionName, Object... arguments) {
    return (Callable<?>)
        getFunction("clojure.core/partial")
            .applyTo(RT.cons(getFunction(functionName), RT.seq(arguments)));
  }

  /** Calls a function that returns a function without arguments, and returns that as a task. */
  public static Runnable createTask(String factoryName, Object... arguments) {
    return (Runnable) call(factoryName, arguments);
  }

  /** Runs {@code task} with {@code context} as Clojure's current context. */
  public static void runWithContext(Context context, Runnable task) {
    call("cleat.bench.harness/run-with-context", context, task);
  }
}
