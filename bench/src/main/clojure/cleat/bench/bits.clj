(ns cleat.bench.bits
  "The Clojure side of the bit matrix workloads."
  (:require
   [cleat.bench.harness :refer [call-map]]
   [cleat.bits :as bits]
   [cleat.bits.host :as host]
   [cleat.core :as cl]))

(set! *warn-on-reflection* true)

(defn create-matrix-calls
  "Returns the Clojure calls of BitMatrixWorkloads.java, given its inputs."
  [{:strs [n a b output wide-output column-offset factor copy-of-a zeros last-unit-vector]}]
  (call-map
    "zeros" (bits/matrix n n)
    "identity" (bits/identity n)
    "random" (bits/random n n 0.5 1)
    "clear" (bits/clear! output)
    "get" (bits/get a 1 2)
    "set" (bits/set! output 1 2 true)
    "print" (pr-str a)
    "and" (bits/and a b)
    "or" (bits/or a b)
    "xor" (bits/xor a b)
    "xor into" (bits/xor! output a b)
    "and not" (bits/and-not a b)
    "not" (bits/not a)
    "copy" (bits/copy a)
    "copy at a bit offset" (bits/copy! wide-output a 0 column-offset)
    "submatrix" (bits/submatrix a 1 3 (- n 1) (- n 3))
    "concat" (bits/concat a b)
    "stack" (bits/stack a b)
    "transpose" (bits/transpose a)
    "kronecker" (bits/kronecker factor factor)
    "cardinality" (bits/cardinality a)
    "row counts" (bits/row-counts a)
    "column counts" (bits/column-counts a)
    "equal" (bits/equal? a copy-of-a)
    "first on diagonal" (nil? (bits/first-on-diagonal zeros))
    "times a vector" (bits/times a last-unit-vector)
    "GF(2) times a vector" (bits/gf2-times a last-unit-vector)))

(defn create-algebra-calls
  "Returns the Clojure calls of AlgebraWorkloads.java that its factory methods do not set."
  [{:strs [sparse output dense host-matrix invertible right-side augmented graph sources]}]
  (call-map
    "add product" (bits/add-product! output sparse sparse)
    "power" (bits/power sparse 2)
    "GF(2) power" (bits/gf2-power dense 2)
    "GF(2) product of host matrices" (host/gf2-product host-matrix host-matrix)
    "solve" (bits/solve invertible right-side)
    "null space" (bits/null-space augmented)
    "reachable" (bits/reachable graph sources)))

(defn create-conversion-calls
  "Returns the Clojure calls of BitConversionWorkloads.java, given its inputs."
  [{:strs [n matrix positions pairs row-words column-words bit-sets boolean-rows host-matrix mtx-file
           png-file csv-file]}]
  (call-map
    "from positions" (bits/matrix n n positions)
    "from pairs" (bits/matrix n n pairs)
    "to positions" (bits/positions matrix)
    "iterate over positions" (count (bits/pairs matrix))
    "from row words" (bits/from-words n n row-words)
    "to row words" (bits/to-words matrix)
    "from column words" (bits/from-words n n column-words)
    "to column words" (bits/to-words matrix {:layout :columns})
    "from BitSets" (bits/from-sets n bit-sets)
    "to BitSets" (bits/to-sets matrix)
    "from booleans" (bits/from-rows boolean-rows)
    "to booleans" (bits/to-rows matrix)
    "from a host matrix" (host/submatrix host-matrix 0 0 n n)
    "to a host matrix" (host/from-device matrix)
    "read an edge list" (:matrix (bits/read-graph csv-file))
    "write Matrix Market" (bits/write-file! mtx-file matrix)
    "write PNG" (bits/write-file! png-file matrix)))

(defn create-streaming-task
  "Returns a task that multiplies the host matrices left and right into target, through context."
  [context gf2? target left right]
  (let [multiply! (if gf2? host/gf2-product! host/product!)]
    #(cl/with-context context (multiply! target left right))))
