(ns cleat.array
  "Parallel algorithms on buffers, with Clojure functions that run on the device.

      (def x (cl/buffer :float [3 1 2]))
      (def y (cl/buffer :float [10 20 30]))

      (ar/map (ar/fn [a b] (+ (* 2 a) b)) x y)   ; a buffer of 16, 22 and 34
      (ar/map * x 0.5)                           ; numbers are operands too
      (ar/filter (ar/fn [v] (> v 1)) x)          ; 3 and 2
      (ar/scan + x)                              ; 3, 4 and 6
      (ar/sort x)                                ; 1, 2 and 3

      (ar/sum x)                 ;=> 6.0
      (ar/reduce max 0 x)        ;=> 3.0
      (ar/map-reduce * + 0 x y)  ;=> 110.0
      (ar/transduce (comp (ar/map inc) (ar/filter (ar/fn [v] (> v 2)))) + 0 x)  ;=> 7.0

  A result is a number, or a new buffer in the context of the arguments. A function argument is an
  ar/fn, or a Clojure function that ar/fn supports, such as inc, + or clojure.math/sqrt.

  A chain is a transducer from `map`, `filter` or `remove`, or a comp of those. It is fused into one
  pass, with no intermediate buffers.

  Integer overflow and integer division by zero on the device throw ArithmeticException from the call."
  (:refer-clojure :exclude [count dedupe eduction filter fn map map-indexed max min reduce remove sort transduce])
  (:require
   [cleat.impl.coerce :refer [->buffer ->data ->long ->type right-side?]]
   [cleat.impl.context :as context]
   [cleat.impl.errors :refer [abbreviate check-instance check-keys throw-illegal-argument with-ex-info]]
   [cleat.impl.fn.associative :as associative]
   [cleat.impl.fn.chain :as chain :refer [->pipeline with-buffers]]
   [cleat.impl.fn.function :as function]
   [cleat.impl.fn.host-reducers :as host-reducers]
   [clojure.core :as core])
  (:import
   (dev.cleat Buffer Type)
   (dev.cleat.array Buffers Buffers$Selected Buffers$Sorted Pipeline Reducer)))

(set! *warn-on-reflection* true)

;;; Functions

(defmacro fn
  "Like clojure.core/fn, but the function can run on the device as well as on the host.

      (let [limit 100]
        (ar/fn [v] (if (> v limit) (quot v 2) v)))

  The body may use arithmetic, comparisons, predicates, bit operations, casts, clojure.math, if, let,
  case, loop, vectors and maps with destructuring, aget on closed-over buffers, macros that expand to
  those, and other ar/fns. They have Clojure's semantics, except that
  float data is computed in single precision unless it is combined with an integer that may exceed 2^24.
  Any other form is rejected, at macro expansion or on first use. Closed-over numbers and booleans
  become kernel arguments, so changing their values causes no rebuild."
  {:arglists '([name? [params*] body*])}
  [& _]
  (function/expand &form &env))

(defn source
  "Returns the OpenCL C that is generated for f, given the element type of each of its parameters.

      (println (source (ar/fn [v] (max v 0)) :float))"
  [f & types]
  (function/format-source f (mapv ->type types)))

;;; Maps and filters

(defn map
  "Applies f elementwise, and returns a new buffer of the results. Each operand is a buffer or a
  number, and a ratio counts as a double. At least one must be a buffer, and all buffers must have the
  same length. If f is a predicate, the result is a :bool buffer. With no operands, returns a
  transducer for a chain.

      (map (ar/fn [a x y] (+ (* a x) y)) 2.0 x y)"
  ([f]
   (chain/create-transducer f nil (core/map f)))
  (^Buffer [f & operands]
   (with-ex-info (.toBuffer (chain/map-pipeline f false operands)))))

(defn map-indexed
  "Like `map`, but f takes the element's index as its first argument."
  ^Buffer [f & operands]
  (with-ex-info (.toBuffer (chain/map-pipeline f true operands))))

(defn map-unzip
  "Like `map`, but f returns a vector or a map, and each of its members goes to a buffer of its own, in one
  pass. Returns a vector or a map of those buffers.

      (let [[quotients remainders] (map-unzip (ar/fn [v] [(quot v 10) (rem v 10)]) x)] …)"
  [f & operands]
  (with-ex-info (chain/map-unzip f operands)))

(defn map!
  "Like `map`, but writes the results to the buffer target, and returns it. target may also be an
  operand. Each result must fit the type of target. If f throws, target is unchanged.

      (map! y + x y)"
  ^Buffer [target f & operands]
  (with-ex-info (.into (chain/map-pipeline f false operands) (->buffer target))))

(defn collect
  "Runs chain, and returns a new buffer of its output. The first step of chain is called with one
  element from each input buffer.

      (collect (comp (map -) (filter pos?)) x y)"
  ^Buffer [chain x & more]
  (with-ex-info (.toBuffer (chain/apply-chain chain x more))))

(defn filter
  "Returns a new buffer of the elements of x for which pred is truthy, in order. pred also takes
  an element of each buffer in more. With no x, returns a transducer for a chain.

      (filter (ar/fn [_ weight] (pos? weight)) x weights)"
  ([pred]
   (chain/create-transducer pred :truthy (core/filter pred)))
  (^Buffer [pred x & more]
   (apply collect (filter pred) x more)))

(defn remove
  "Returns a new buffer of the elements of x for which pred is false or nil, in order. pred also takes
  an element of each buffer in more. With no x, returns a transducer for a chain."
  ([pred]
   (chain/create-transducer pred :falsy (core/remove pred)))
  (^Buffer [pred x & more]
   (apply collect (remove pred) x more)))

(defn eduction
  "Like `collect`, but lazy. The result can replace the only input buffer of a map, a filter, a reduction,
  a scan, `histogram` or `convert`, and is fused with that operation. A sort, `dot` and the indexing
  functions collect it to a temporary buffer. It is a dev.cleat.array.Pipeline, not a Clojure collection.

      (count (eduction (filter pos?) x))"
  ^Pipeline [chain x & more]
  (chain/apply-chain chain x more))

(defn index-range
  "Returns an eduction of the longs from 0 to length - 1 in the current context, which take no memory.

      (sum (eduction (map (ar/fn [i] (* i i))) (index-range 1000)))"
  ^Pipeline [length]
  (Pipeline/indices (context/current) (->long length)))

(defn convert
  "Returns a new buffer with the elements of x converted to `type`. Floats are truncated toward zero.
  A :bool converts to 0 or 1, and any nonzero number converts to true. Throws if a value does not fit.

      (convert :int x)"
  ^Buffer [type x]
  (with-ex-info (.toBuffer (.convert (->pipeline x) (->type type)))))

;;; Reductions

(defn sum
  "Returns the sum of the elements of x. It is exact for integers, and floats are accumulated with about
  twice their precision. For a :bool buffer, returns the number of true elements."
  [x]
  (with-ex-info (.sum (->pipeline x))))

(defn count
  "Returns the number of elements that the eduction x produces."
  [x]
  (with-ex-info (.count (->pipeline x))))

(defn- extremum->element
  "Converts the result of Pipeline.min or max, which is 0 or 1 for booleans, to an element of x."
  [x extremum]
  (if (= Type/BOOL (.type (->pipeline x))) (pos? extremum) extremum))

(defn min
  "Returns the minimum element of x, or NaN if any element is NaN. For booleans, returns whether all
  are true. Throws if x is empty."
  [x]
  (extremum->element x (with-ex-info (.min (->pipeline x)))))

(defn max
  "Returns the maximum element of x, or NaN if any element is NaN. For booleans, returns whether any is
  true. Throws if x is empty."
  [x]
  (extremum->element x (with-ex-info (.max (->pipeline x)))))

(defn argmin
  "Returns the index of the first occurrence of (min x)."
  [x]
  (with-ex-info (.argMin (->pipeline x))))

(defn argmax
  "Returns the index of the first occurrence of (max x)."
  [x]
  (with-ex-info (.argMax (->pipeline x))))

(defn dot
  "Returns the dot product of the buffers x and y, which must have the same length."
  [x y]
  (with-buffers [x y] (Buffers/dot x y)))

(defn gcd
  "Returns the elementwise greatest common divisor of the buffers x and y. It is also a reducer for
  `reduce` and `scan`."
  ^Buffer [x y]
  (with-buffers [x y] (Buffers/gcd x y)))

(defn lcm
  "Returns the elementwise least common multiple of the buffers x and y. It is also a reducer for
  `reduce` and `scan`."
  ^Buffer [x y]
  (with-buffers [x y] (Buffers/lcm x y)))

(def ^:private built-in-reducers
  "Maps a function to [device-reducer host-fn identity-element]. min and max have no identity element."
  {+ [Reducer/SUM + 0]
   * [Reducer/PRODUCT * 1]
   core/min [Reducer/MIN core/min]
   core/max [Reducer/MAX core/max]
   min [Reducer/MIN core/min]
   max [Reducer/MAX core/max]
   gcd [Reducer/GCD host-reducers/gcd 0]
   lcm [Reducer/LCM host-reducers/lcm 1]})

(defn- resolve-reducer
  "Returns [device-reducer host-fn identity-element] for f. A dev.cleat.array.Fn written in OpenCL C has
  no host-fn, and only built-in reducers have an identity element."
  [f]
  (or (built-in-reducers (function/deref-var f))
      (if (function/from-java? f)
        [(Reducer/of ^dev.cleat.array.Fn f)]
        [(Reducer/of ^dev.cleat.array.Fn (function/->function f)) f])))

(defn- run-if-associative
  "Calls run-pipeline with the Pipeline of x. Throws if f is an ar/fn that is found not to be associative."
  [f x run-pipeline]
  (with-ex-info
    (if (or (built-in-reducers (function/deref-var f)) (function/from-java? f))
      (run-pipeline (->pipeline x))
      (associative/run-checked (function/->function f) (->pipeline x) run-pipeline))))

(defn- reduce-on-device
  "Returns the reduction of x with no initial value, or nil if x is empty."
  [f device-reducer x]
  (run-if-associative f x #(->data (.orElse (.reduce ^Pipeline % device-reducer) nil))))

(defn reduce
  "Reduces the elements of x with f, which is +, *, min, max, `gcd`, `lcm` or an associative ar/fn. f
  need not be commutative. init is combined exactly once, as the leftmost operand.

      (reduce max 0 x)
      (reduce (ar/fn [a b] (mod (* a b) 1000003)) x)

  Throws IllegalArgumentException if f is found not to be associative, or if x is empty and there is
  neither an init nor a known identity element of f."
  ([f x]
   (let [[device-reducer _ identity-element] (resolve-reducer f)]
     (if-some [result (reduce-on-device f device-reducer x)]
       result
       (or identity-element (throw-illegal-argument "x is empty, so reduce requires an init argument.")))))
  ([f init x]
   (let [[device-reducer host-fn] (resolve-reducer f)]
     (when-not host-fn
       (throw-illegal-argument "init must be omitted when f is a Java Fn, which cannot run on the host, but was "
                               (abbreviate init) "."))
     (host-reducers/combine-init (contains? built-in-reducers (function/deref-var f)) host-fn init
                                 (reduce-on-device f device-reducer x)))))

(defn map-reduce
  "Computes (reduce rf init (map f operands…)) in one fused pass.

      (map-reduce (ar/fn [a b] (abs (- a b))) max 0 x y)"
  [f rf init & operands]
  (reduce rf init (chain/map-pipeline f false operands)))

(defn transduce
  "Reduces the output of chain with rf, as `reduce` does, in one fused pass. The first step of chain
  is called with one element from each input buffer. init is optional.

      (transduce (comp (map -) (filter pos?)) + 0 x y)"
  ([chain rf x]
   (reduce rf (chain/apply-chain chain x nil)))
  ([chain rf init x & more]
   ;; If init is omitted and there are several inputs, the parameter init holds the first input.
   (if (chain/buffer-or-eduction? init)
     (reduce rf (chain/apply-chain chain init (cons x more)))
     (reduce rf init (chain/apply-chain chain x more)))))

(defn- scan-result-type [opts]
  (some-> (:type (check-keys "opts" [:type] opts)) ->type))

(defn scan
  "Returns the inclusive prefix scan of x as a new buffer. f is a reducer, as for `reduce`. The option
  :type sets the result's type, which is :long by default for sums and products of integers. Throws
  ArithmeticException if a result does not fit that type.

      (scan + x)                ; 1, 3 and 6 for 1, 2 and 3
      (scan + x {:type :int})   ; the same, in half the memory"
  (^Buffer [f x]
   (scan f x nil))
  (^Buffer [f x opts]
   (let [[device-reducer] (resolve-reducer f)]
     (run-if-associative f x #(if-let [type (scan-result-type opts)]
                                (.scan ^Pipeline % device-reducer type)
                                (.scan ^Pipeline % device-reducer))))))

(defn exclusive-scan
  "Returns the exclusive prefix scan of x as a new buffer: element i is init combined with the elements
  of x before index i. f and opts are as for `scan`.

      (exclusive-scan + 0 x)   ; 0, 1 and 3 for 1, 2 and 3"
  (^Buffer [f init x]
   (exclusive-scan f init x nil))
  (^Buffer [f init x opts]
   (let [[device-reducer] (resolve-reducer f)]
     (check-instance Object "an initial value" init)
     (run-if-associative f x #(if-let [type (scan-result-type opts)]
                                (.exclusiveScan ^Pipeline % device-reducer init type)
                                (.exclusiveScan ^Pipeline % device-reducer init))))))

(defn histogram
  "Returns a :long buffer of bin-count counts. With no bounds, bin i counts the elements equal to i,
  and an element with no bin throws. With bounds, the bins divide the interval from low to high
  equally, and elements outside it are ignored.

      (histogram 256 pixels)
      (histogram 10 0.0 1.0 x)"
  (^Buffer [bin-count x]
   (with-ex-info (.histogram (->pipeline x) (->long bin-count))))
  (^Buffer [bin-count low high x]
   (with-ex-info
     (.histogram (->pipeline x) (->long bin-count)
                 (double (check-instance Number "a number" low))
                 (double (check-instance Number "a number" high))))))

;;; Sorting and indexing

(defn- descending? [opts]
  (:descending (check-keys "opts" [:descending] opts)))

(defn sort
  "Returns a new buffer with the elements of x in ascending order. -0.0 precedes 0.0, and NaNs are last.
  The option :descending reverses that order."
  (^Buffer [x]
   (sort x nil))
  (^Buffer [x opts]
   (with-buffers [x]
     (if (descending? opts)
       (Buffers/sortDescending x)
       (Buffers/sort x)))))

(defn sort-by-key
  "Sorts two buffers by ascending key, and returns the new buffers [keys values]. The sort is stable."
  [keys values]
  (let [^Buffers$Sorted sorted (with-buffers [keys values] (Buffers/sortByKey keys values))]
    [(.keys sorted) (.values sorted)]))

(defn argsort
  "Returns a buffer of the indices that sort x, for use with `gather`. The sort is stable, also with the
  option :descending."
  (^Buffer [x]
   (argsort x nil))
  (^Buffer [x opts]
   (with-buffers [x]
     (if (descending? opts)
       (Buffers/argsortDescending x)
       (Buffers/argsort x)))))

(defn top-k
  "Returns new buffers of the k largest elements of x in descending order, as {:values … :indices …}. Of
  equal elements, the first is selected. With {:largest false}, it selects the smallest, in ascending order."
  ([x k]
   (top-k x k nil))
  ([x k opts]
   (let [^Buffers$Selected selected (with-buffers [x]
                                      (if (:largest (check-keys "opts" [:largest] opts) true)
                                        (Buffers/topK x (->long k))
                                        (Buffers/bottomK x (->long k))))]
     {:values (.values selected) :indices (.indices selected)})))

(defn searchsorted
  "Returns a buffer of the index at which each query would be inserted into the sorted buffer. That is
  before any equal elements, or after them with {:side :right}."
  (^Buffer [sorted queries]
   (searchsorted sorted queries nil))
  (^Buffer [sorted queries opts]
   (with-buffers [sorted queries] (Buffers/searchSorted sorted queries (right-side? opts)))))

(defn ^:no-doc call-with-reducer
  "Calls operation with the Reducer for f and a buffer of the values, unless f is not associative on them."
  [f values operation]
  (let [[device-reducer] (resolve-reducer f)]
    (if (built-in-reducers (function/deref-var f))
      (with-ex-info (operation device-reducer values))
      (run-if-associative f values #(with-open [checked-values (.toBuffer ^Pipeline %)]
                                      (operation device-reducer checked-values))))))

(defn reduce-by-key
  "Reduces the values of each key with f, which is a reducer as for `reduce`. Returns the new buffers
  {:keys … :values …}, in the order of the keys.

      (reduce-by-key + customers amounts)"
  [f keys values]
  (let [^Buffers$Sorted result (with-buffers [keys values]
                                 (call-with-reducer f values #(Buffers/reduceByKey keys %2 %1)))]
    {:keys (.keys result) :values (.values result)}))

(defn unique
  "Returns a new buffer of the distinct elements of x, in ascending order."
  ^Buffer [x]
  (with-buffers [x] (Buffers/unique x)))

(defn dedupe
  "Returns a new buffer of the elements of x, without consecutive duplicates."
  ^Buffer [x]
  (with-buffers [x] (Buffers/dedupe x)))

(defn gather
  "Returns a new buffer whose element i is x[indices[i]]. Throws if an index is out of bounds."
  ^Buffer [x indices]
  (with-buffers [x indices] (Buffers/gather x indices)))

(defn scatter!
  "Sets target[indices[i]] to values[i] for each i, and returns target. If an index is repeated, its
  last value is stored. If an index is out of bounds, it throws and leaves target unchanged."
  ^Buffer [target indices values]
  (with-buffers [values indices] (Buffers/scatter values indices (->buffer target))))

(defn scatter-add!
  "Adds values[i] to target[indices[i]] for each i, and returns target. If an index is out of bounds or
  an integer overflows, it throws and leaves target unchanged."
  ^Buffer [target indices values]
  (with-buffers [values indices] (Buffers/scatterAdd values indices (->buffer target))))

;;; Generated buffers

(defn iota
  "Creates a buffer in the current context whose element i is start + i * step. start defaults to 0,
  and step to 1.

      (iota :int 4)            ; 0, 1, 2 and 3
      (iota :float 3 1 0.5)    ; 1, 1.5 and 2"
  (^Buffer [type length]
   (iota type length 0 1))
  (^Buffer [type length start step]
   (with-ex-info
     (Buffers/iota (context/current) (->type type) (->long length)
                   (check-instance Number "a number" start)
                   (check-instance Number "a number" step)))))

(defn uniform
  "Creates a buffer of uniformly distributed random numbers: floats or doubles in [0, 1), or integers
  over the type's whole range. Each element depends only on seed, type and its index."
  ^Buffer [type length seed]
  (with-ex-info (Buffers/uniform (context/current) (->type type) (->long length) (->long seed))))

(defn normal
  "Creates a buffer of normally distributed floats or doubles, with mean 0 and standard deviation 1."
  ^Buffer [type length seed]
  (with-ex-info (Buffers/normal (context/current) (->type type) (->long length) (->long seed))))
