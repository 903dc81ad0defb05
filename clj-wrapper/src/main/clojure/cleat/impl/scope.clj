(ns cleat.impl.scope
  "Internal: the implementation of with-scope, which finds the resources in the body's result."
  {:no-doc true}
  (:require
   [cleat.impl.context :as context])
  (:import
   (clojure.lang ASeq EnumerationSeq IPending IteratorSeq LazySeq LongRange Range Repeat)
   (dev.cleat BufferBacked Resource Scope)
   (dev.cleat.array Pipeline)
   (java.util Collection IdentityHashMap Map)))

(set! *warn-on-reflection* true)

(defn- skip-traversal?
  "Whether x is a numeric range, which holds no resources, or a sequence that traversal would realize."
  [x]
  (or (instance? LongRange x)
      (instance? Range x)
      (instance? IteratorSeq x)
      (instance? EnumerationSeq x)
      (and (instance? IPending x) (not (realized? x)))))

(defn- keep-reachable!
  "Calls Scope.keep on each resource that is reachable from x. It realizes no lazy sequence and records
  containers in the identity map `visited`, so it terminates on infinite and cyclic data."
  [^Scope scope ^Map visited x]
  (let [keep-children! (fn [children]
                         (when-not (.put visited x x)
                           (run! #(keep-reachable! scope visited %) children)))]
    (cond
      (or (number? x) (skip-traversal? x)) nil
      (or (instance? Resource x) (instance? BufferBacked x)) (.keep scope x)
      (instance? Pipeline x) (keep-children! (.buffers ^Pipeline x))
      (reduced? x) (recur scope visited @x)
      (and (coll? x) (counted? x)) (run! #(keep-reachable! scope visited %) x)
      (instance? Repeat x) (recur scope visited (first x))
      (instance? LazySeq x) (when-not (.put visited x x)
                              (recur scope visited (seq x)))
      (instance? ASeq x) (do (keep-reachable! scope visited (first x))
                             (recur scope visited (rest x)))
      (coll? x) nil
      (instance? Map x) (keep-children! (concat (keys x) (vals x)))
      (or (instance? Collection x) (instance? Object/1 x)) (keep-children! x))))

(defn call-in-scope
  "Calls f in a new scope of the current context, and returns its result, whose resources stay open."
  [f]
  (with-open [^Scope scope (.scope (context/current))]
    (let [result (f)]
      (keep-reachable! scope (IdentityHashMap.) result)
      result)))
