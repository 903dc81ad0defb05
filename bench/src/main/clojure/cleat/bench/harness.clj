(ns cleat.bench.harness
  "Support for the Clojure side of the benchmarks."
  (:require
   [cleat.core :as cl]))

(set! *warn-on-reflection* true)

(defn run-with-context
  "Runs task with context as the current context."
  [context ^Runnable task]
  (cl/with-context context (.run task)))

(defmacro call-map
  "Takes alternating workload names and forms. Returns a map from each name to a function without
  arguments that evaluates the form. The names are those of the workloads in the Java class."
  [& names-and-forms]
  (into {} (for [[workload-name form] (partition 2 names-and-forms)]
             [workload-name `(fn [] ~form)])))
