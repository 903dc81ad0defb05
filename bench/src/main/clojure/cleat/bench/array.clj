(ns cleat.bench.array
  "The Clojure side of the array workloads."
  (:require
   [cleat.array :as ar]
   [cleat.bench.harness :refer [call-map]]
   [cleat.memory :as mem]))

(set! *warn-on-reflection* true)

(defn create-primitive-calls
  "Returns the Clojure calls of ArrayPrimitives.java, given its inputs."
  [{:strs [x y ints small-ints longs normal-floats]}]
  (call-map
    "copy" (mem/copy x)
    "sum of floats" (ar/sum x)
    "sum of squared differences" (ar/map-reduce (ar/fn [a b] (let [d (- a b)] (* d d))) + 0 x y)
    "scan of ints" (ar/scan + small-ints {:type :int})
    "scan of ints to longs" (ar/scan + small-ints)
    "scan of floats" (ar/scan + x)
    "filter half" (ar/filter (ar/fn [v] (> v 0.5)) x)
    "histogram of 256 bins" (ar/histogram 256 0 1 x)
    "sort of ints" (ar/sort ints)
    "sort of normal floats" (ar/sort normal-floats)
    "sort of longs" (ar/sort longs)
    "sort of floats by int keys" (ar/sort-by-key ints x)))

(defn create-array-calls
  "Returns the Clojure calls of ArrayWorkloads.java, given its inputs."
  [{:strs [n x y output ints small-longs doubles signs indices] sort-keys "keys"}]
  (call-map
    "map" (ar/map (ar/fn [a b] (+ (* 2 a) b)) x y)
    "map into" (ar/map! output - 1 x)
    "map with index" (ar/map-indexed + small-longs)
    "convert" (ar/convert :int small-longs)
    "iota" (ar/iota :int n)
    "filter a hundredth" (ar/remove (ar/fn [v] (>= v (float 0.01))) x)
    "dedupe" (ar/dedupe small-longs)
    "scan of longs" (ar/scan + small-longs)
    "exclusive scan" (ar/exclusive-scan + 0 small-longs)
    "scan with a function" (ar/scan bit-xor ints)
    "sum of doubles" (ar/sum doubles)
    "sum of longs" (ar/reduce + 0 small-longs)
    "product of longs" (ar/reduce * signs)
    "dot of floats" (ar/dot x y)
    "dot of longs" (ar/map-reduce * + 0 small-longs signs)
    "count" (ar/count (ar/eduction (ar/filter (ar/fn [v] (< v 0.5))) x))
    "min" (ar/min x)
    "max" (ar/max x)
    "argmin" (ar/argmin x)
    "argmax" (ar/argmax x)
    "reduce with a function" (ar/reduce bit-xor ints)
    "reduce by gcd" (ar/reduce ar/gcd small-longs)
    "histogram of integers" (ar/histogram 256 small-longs)
    "histogram of 65,536 bins" (ar/histogram 65536 0 1 x)
    "argsort" (ar/argsort sort-keys)
    "unique" (ar/unique small-longs)
    "gather" (ar/gather x indices)
    "scatter" (ar/scatter! output indices x)
    "gcd" (ar/gcd ints small-longs)
    "lcm" (ar/lcm ints small-longs)
    "uniform" (ar/uniform :float n 1)
    "normal" (ar/normal :float n 1)
    "normal doubles" (ar/normal :double n 1)))
