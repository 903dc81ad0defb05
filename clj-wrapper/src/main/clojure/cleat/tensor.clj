(ns cleat.tensor
  "Immutable n-dimensional arrays on a device, with the names and semantics of the Python array API.

      (def x (t/tensor :float [[1 2 3] [4 5 6]]))

      (t/shape x)                                  ;=> [2 3]
      (t/->clj (t/sum x {:axis 1}))                ;=> [6.0 15.0]
      (t/- x (t/mean x {:axis 0}))                 ; shapes broadcast
      (t/where (t/> x 2) (t/exp x) 0)              ; numbers are operands too
      (t/slice x :all [1 nil])                     ; x[:, 1:]
      (t/matmul x (t/transpose x))
      (t/map (ar/fn [v] (if (pos? v) v (* v 0.1))) x)

  Evaluation is lazy, and fuses operations into few kernels. A tensor needs no closing, and no scope
  closes it. Wherever a function takes a tensor, it also takes a number, a buffer or nested vectors.
  A negative axis or index counts from the end."
  (:refer-clojure :exclude [* + - / < <= = > >= abs concat flatten map max min not= repeat sort take])
  (:require
   [cleat.array :as ar]
   [cleat.impl.coerce :refer [->data ->long ->path ->sequential ->type exact-long right-side?]]
   [cleat.impl.context :as context]
   [cleat.impl.errors :refer [check-keys throw-invalid-value with-ex-info]]
   [cleat.impl.fn.chain :as chain]
   [cleat.impl.fn.function :as function]
   [cleat.impl.printing]
   [cleat.impl.tensor :refer [->axes ->axis-array ->csv ->index-tensor ->int ->shape ->slice ->tensor ->tensors ->typed-tensor def-binary def-reductions def-unary get-axis with-tensor with-tensors]]
   [clojure.core :as core])
  (:import
   (dev.cleat Buffer Type)
   (dev.cleat.tensor GroupingOperations$Groups Slice SortingOperations$Selection Tensor)
   (java.nio ByteOrder)))

(set! *warn-on-reflection* true)

;;; Creation

(defn reshape
  "Returns x with another shape, in the same row-major order. One size can be -1."
  ^Tensor [x shape]
  (with-tensor x (.reshape x (->shape "shape" shape))))

(defn tensor
  "Creates a tensor.

      (tensor :float [[1 2] [3 4]])    ; copies nested sequences or arrays, or a number
      (tensor :float values [2 -1])    ; values can also be a MemorySegment or an NIO buffer
      (tensor [[1 2] [3 4]])           ; the type is :bool, :long, :double or that of the arrays
      (tensor buffer [2 2])            ; shares the memory, and keeps its value if buffer changes"
  {:arglists '([values] [values shape] [type values] [type values shape])}
  (^Tensor [values]
   (with-tensor values (.astype values (.dtype values))))
  (^Tensor [type-or-values values-or-shape]
   (if (or (keyword? type-or-values) (instance? Type type-or-values))
     (with-ex-info (->typed-tensor (->type type-or-values) values-or-shape))
     (reshape type-or-values values-or-shape)))
  (^Tensor [type values shape]
   (reshape (tensor type values) shape)))

(defn tensor?
  "Whether x is a tensor."
  [x]
  (instance? Tensor x))

(defn full
  "Returns a tensor whose elements are all `value`."
  ^Tensor [type shape value]
  (Tensor/full (context/current) (->type type) value (->shape "shape" shape)))

(defn zeros
  "Returns a tensor of zeros."
  ^Tensor [type shape]
  (full type shape 0))

(defn ones
  "Returns a tensor of ones."
  ^Tensor [type shape]
  (full type shape 1))

(defn full-like
  "Returns a tensor with the shape and type of x, whose elements are all `value`."
  ^Tensor [x value]
  (with-tensor x (.fullLike x value)))

(def-unary
  zeros-like zerosLike "Returns a tensor of zeros with the shape and type of x."
  ones-like onesLike "Returns a tensor of ones with the shape and type of x.")

(defn arange
  "Returns the numbers from start to just before stop, as `range` does. The type defaults to :long if
  all arguments are integers, and otherwise to that of (tensor 0.0)."
  {:arglists '([stop] [start stop] [start stop step] [type stop] [type start stop] [type start stop step])}
  (^Tensor [stop] (arange 0 stop 1))
  (^Tensor [type-or-start stop]
   (if (number? type-or-start) (arange type-or-start stop 1) (arange type-or-start 0 stop 1)))
  (^Tensor [type-or-start a b]
   (cond
     (not (number? type-or-start)) (arange type-or-start a b 1)
     (every? integer? [type-or-start a b]) (arange :long type-or-start a b)
     :else (arange (.dtype (->tensor 0.0)) type-or-start a b)))
  (^Tensor [type start stop step]
   (when-not (every? number? [start stop step])
     (throw-invalid-value "start, stop and step" "numbers" [start stop step]))
   (Tensor/arange (context/current) (->type type) start stop step)))

(defn linspace
  "Returns n evenly spaced numbers from start to stop, inclusive."
  ^Tensor [type start stop n]
  (Tensor/linspace (context/current) (->type type) (double start) (double stop) (->long n)))

(defn eye
  "Returns a matrix with ones on the diagonal that is :k above the main one. :columns defaults to n."
  (^Tensor [type n] (eye type n nil))
  (^Tensor [type n {:keys [columns k] :as opts}]
   (check-keys "opts" [:columns :k] opts)
   (Tensor/eye (context/current) (->type type) (->long n) (exact-long :columns (or columns n)) (exact-long :k (or k 0)))))

(defn uniform
  "Returns uniform random numbers: floats in [0, 1), or integers over their type's range."
  ^Tensor [type shape seed]
  (with-ex-info (Tensor/uniform (context/current) (->type type) (->long seed) (->shape "shape" shape))))

(defn normal
  "Returns standard normal random floats or doubles."
  ^Tensor [type shape seed]
  (with-ex-info (Tensor/normal (context/current) (->type type) (->long seed) (->shape "shape" shape))))

(defn meshgrid
  "Returns a coordinate grid for each vector. Vector i varies along axis i."
  [& vectors]
  (with-ex-info (vec (Tensor/meshgrid (into-array Tensor (->tensors (vec vectors)))))))

;;; Properties and conversions

(defn shape
  "Returns a vector of the size of each axis, or the size of one axis."
  ([x] (vec (.shape (->tensor x))))
  ([x axis] (.shape (->tensor x) (->int "axis" axis))))

(defn dtype
  "Returns the element type, as a keyword."
  [x]
  (keyword (.name (.dtype (->tensor x)))))

(defn ndim
  "Returns the number of axes."
  [x]
  (long (.ndim (->tensor x))))

(defn size
  "Returns the number of elements."
  [x]
  (.size (->tensor x)))

(defn astype
  "Converts the elements to `type`. Integers wrap around, and floats are truncated and clamped."
  ^Tensor [x type]
  (with-tensor x (.astype x (->type type))))

(defn ->clj
  "Downloads x as nested vectors, or as a number or a boolean if it has rank 0."
  [x]
  (with-tensor x (if (zero? (.ndim x)) (.item x) (->data (.toList x)))))

(defn ->array
  "Downloads x in row-major order, as the primitive array of its type or of `type`."
  ([x] (with-tensor x (.toArray x (.dtype x))))
  ([x type] (with-tensor x (.toArray x (->type type)))))

(defn ->buffer
  "Returns a writable buffer of the elements in row-major order. Writing it does not change x."
  ^Buffer [x]
  (with-tensor x (.toBuffer x (.dtype x))))

(defn explain
  "Returns the steps that evaluating x would run, as text with one on each line."
  ^String [x]
  (with-tensor x (.explain x)))

(def-unary
  evaluate evaluate "Enqueues the computation of x, stores the result, and returns x. It changes no value.")

;;; Elementwise functions

(defn +
  "Adds elementwise."
  (^Tensor [x] (with-tensor x (.positive x)))
  (^Tensor [x y] (with-tensors [x y] (.add x y)))
  (^Tensor [x y & more] (reduce + (+ x y) more)))

(defn -
  "Subtracts elementwise, or negates a single operand."
  (^Tensor [x] (with-tensor x (.negative x)))
  (^Tensor [x y] (with-tensors [x y] (.subtract x y)))
  (^Tensor [x y & more] (reduce - (- x y) more)))

(defn *
  "Multiplies elementwise. See `matmul` for the matrix product."
  (^Tensor [x] (tensor x))
  (^Tensor [x y] (with-tensors [x y] (.multiply x y)))
  (^Tensor [x y & more] (reduce * (* x y) more)))

(defn /
  "Divides elementwise, in floating point. With a single operand, returns its reciprocal."
  (^Tensor [x] (with-tensor x (.reciprocal x)))
  (^Tensor [x y] (with-tensors [x y] (.divide x y)))
  (^Tensor [x y & more] (reduce / (/ x y) more)))

(def-binary
  floor-divide floorDivide "Divides and rounds down. An integer division by zero gives 0."
  remainder remainder "Returns the remainders of `floor-divide`, which have the sign of y."
  pow pow "Raises x to the power y."
  minimum minimum "Returns the smaller of each pair of elements, or NaN if either is NaN."
  maximum maximum "Returns the larger of each pair of elements, or NaN if either is NaN."
  atan2 atan2 "Returns the angle of each point with the ordinate x and the abscissa y, in radians."
  hypot hypot "Returns sqrt(x^2 + y^2), with no intermediate overflow."
  logaddexp logaddexp "Returns log(exp(x) + exp(y)), with no intermediate overflow."
  copysign copysign "Returns the magnitudes of x with the signs of y."
  nextafter nextafter "Returns the floating-point number that is adjacent to x in the direction of y."
  = equal "Returns a :bool tensor of whether x equals y."
  not= notEqual "Returns a :bool tensor of whether x differs from y."
  < less "Returns a :bool tensor of whether x is less than y."
  <= lessEqual "Returns a :bool tensor of whether x is at most y."
  > greater "Returns a :bool tensor of whether x is greater than y."
  >= greaterEqual "Returns a :bool tensor of whether x is at least y."
  logical-and logicalAnd "Returns whether both x and y are nonzero."
  logical-or logicalOr "Returns whether x or y is nonzero."
  logical-xor logicalXor "Returns whether exactly one of x and y is nonzero."
  bitwise-and bitwiseAnd "Returns the bitwise AND of integers or booleans."
  bitwise-or bitwiseOr "Returns the bitwise OR of integers or booleans."
  bitwise-xor bitwiseXor "Returns the bitwise XOR of integers or booleans."
  bitwise-left-shift bitwiseLeftShift "Shifts the integers x left by y bits."
  bitwise-right-shift bitwiseRightShift "Shifts the integers x right by y bits, and extends their sign.")

(def-unary
  abs abs "Returns the absolute values."
  sign sign "Returns -1, 0 or 1 for each element, or NaN for NaN."
  square square "Returns the squares."
  reciprocal reciprocal "Returns 1 divided by each element."
  floor floor "Rounds toward negative infinity."
  ceil ceil "Rounds toward positive infinity."
  trunc trunc "Rounds toward zero."
  round round "Rounds to the nearest integer, with ties to even."
  sqrt sqrt "Returns the square roots."
  exp exp "Raises e to each element."
  expm1 expm1 "Returns exp(x) - 1, which is accurate near zero."
  log log "Returns the natural logarithms."
  log1p log1p "Returns log(1 + x), which is accurate near zero."
  log2 log2 "Returns the base-2 logarithms."
  log10 log10 "Returns the base-10 logarithms."
  sin sin "Returns the sines of angles in radians."
  cos cos "Returns the cosines of angles in radians."
  tan tan "Returns the tangents of angles in radians."
  asin asin "Returns the inverse sines, in radians."
  acos acos "Returns the inverse cosines, in radians."
  atan atan "Returns the inverse tangents, in radians."
  sinh sinh "Returns the hyperbolic sines."
  cosh cosh "Returns the hyperbolic cosines."
  tanh tanh "Returns the hyperbolic tangents."
  asinh asinh "Returns the inverse hyperbolic sines."
  acosh acosh "Returns the inverse hyperbolic cosines."
  atanh atanh "Returns the inverse hyperbolic tangents."
  isnan isNan "Returns a :bool tensor of whether each element is NaN."
  isinf isInf "Returns a :bool tensor of whether each element is infinite."
  isfinite isFinite "Returns a :bool tensor of whether each element is neither infinite nor NaN."
  signbit signbit "Returns a :bool tensor of whether each element has its sign bit set."
  logical-not logicalNot "Returns whether each element is zero or false."
  bitwise-invert bitwiseInvert "Returns the bitwise complement of integers or booleans.")

(defn clip
  "Limits the elements to the interval from low to high. A bound can be nil."
  ^Tensor [x low high]
  (cond-> (tensor x) low (maximum low) high (minimum high)))

(defn where
  "Returns the element of x where `condition` is true or nonzero, and that of y elsewhere."
  ^Tensor [condition x y]
  (with-ex-info
    (let [[x y condition] (->tensors [x y condition])]
      (Tensor/where condition x y))))

(defn map
  "Applies f, an ar/fn or a function that ar/fn supports, to the elements of the broadcast operands.
  f receives a plain number as it would from cleat.array/map."
  ^Tensor [f x & more]
  (with-ex-info
    (let [operands (cons x more)
          constant? (if (or (function/from-java? f) (every? number? operands)) (constantly false) number?)
          [^Tensor x & more] (->tensors (remove constant? operands))
          device-fn (if (some constant? operands)
                      (function/->fn f (mapv #(if (number? %) (chain/->operand %) function/element-operand) operands))
                      (function/->fn f))]
      (^[dev.cleat.array.Fn Tensor/1] Tensor/.map x device-fn (into-array Tensor more)))))

;;; Shapes

(def-unary
  flatten flatten "Returns a vector of all elements, in row-major order."
  transpose transpose "Reverses the order of the axes."
  matrix-transpose matrixTranspose "Swaps the last two axes.")

(defn permute-dims
  "Reorders the axes. `axes` has the axis of x for each axis of the result."
  ^Tensor [x axes]
  (with-tensor x (.permuteDims x (->axis-array axes))))

(defn move-axis
  "Moves the axis `source` to the position `destination`."
  ^Tensor [x source destination]
  (with-tensor x (.moveAxis x (->int "source" source) (->int "destination" destination))))

(defn expand-dims
  "Inserts an axis of size 1 at a position of the result, or at each of several."
  ^Tensor [x axis]
  (with-tensor x (.expandDims x (->axis-array axis))))

(defn squeeze
  "Removes one or several axes of size 1, or by default all of them."
  (^Tensor [x] (squeeze x nil))
  (^Tensor [x axis] (with-tensor x (if (core/= [] axis) x (.squeeze x (->axis-array axis))))))

(defn broadcast-to
  "Repeats x along new leading axes and along axes of size 1, to give it `shape`."
  ^Tensor [x shape]
  (with-tensor x (.broadcastTo x (->shape "shape" shape))))

(defn broadcast-arrays
  "Returns a vector of the tensors, each broadcast to their common shape."
  [& tensors]
  (with-ex-info (vec (Tensor/broadcastArrays (into-array Tensor (->tensors (vec tensors)))))))

(defn flip
  "Reverses the elements along :axis, which is one or several axes, or by default along all."
  (^Tensor [x] (flip x nil))
  (^Tensor [x {:keys [axis] :as opts}]
   (check-keys "opts" [:axis] opts)
   (with-tensor x (if (core/= [] axis) x (.flip x (->axis-array axis))))))

(defn roll
  "Rotates the elements by `shift` toward the end of :axis, or by default in row-major order."
  (^Tensor [x shift] (roll x shift nil))
  (^Tensor [x shift opts]
   (with-tensor x
     (if (:axis (check-keys "opts" [:axis] opts))
       (.roll x (->long shift) (get-axis opts nil))
       (.roll x (->long shift))))))

(defn repeat
  "Repeats each element along :axis, or of the flattened x. `counts` is one count, or one for each index."
  (^Tensor [x counts] (repeat x counts nil))
  (^Tensor [x counts opts]
   (let [^Tensor x (if (:axis opts) (tensor x) (flatten x))
         axis (int (get-axis opts 0))]
     (with-ex-info
       (if (number? counts) (.repeat x (->long counts) axis) (.repeat x (->index-tensor counts x) axis))))))

(defn tile
  "Repeats the whole of x. `counts` has the number of copies along each of the last axes."
  ^Tensor [x counts]
  (with-tensor x (.tile x (->shape "counts" counts))))

(defn concat
  "Joins a sequence of tensors along the existing :axis, which defaults to 0."
  (^Tensor [tensors] (concat tensors nil))
  (^Tensor [tensors opts] (with-ex-info (Tensor/concat (->tensors tensors) (get-axis opts 0)))))

(defn stack
  "Joins a sequence of tensors of one shape along a new :axis, which defaults to 0."
  (^Tensor [tensors] (stack tensors nil))
  (^Tensor [tensors opts] (with-ex-info (Tensor/stack (->tensors tensors) (get-axis opts 0)))))

(defn unstack
  "Returns a vector with one tensor for each index of :axis, which defaults to 0."
  ([x] (unstack x nil))
  ([x opts] (with-tensor x (vec (.unstack x (get-axis opts 0))))))

;;; Indexing

(defn slice
  "Indexes x as Python does, with one item for each of its first axes.

      (slice x 2)                  ; x[2], which lacks the first axis
      (slice x :all [1 -1])        ; x[:, 1:-1]
      (slice x [nil nil -1])       ; x[::-1]
      (slice x :rest :new)         ; x[..., None]"
  ^Tensor [x & items]
  (with-tensor x (^[Slice/1] Tensor/.slice x (into-array Slice (core/map ->slice items)))))

(defn take
  "Gathers the slices at `indices` along :axis, which defaults to 0."
  (^Tensor [x indices] (take x indices nil))
  (^Tensor [x indices opts] (with-tensor x (.take x (->index-tensor indices x) (get-axis opts 0)))))

(defn take-along-axis
  "Gathers one element for each of `indices`, which has the rank of x, along :axis or the last axis."
  (^Tensor [x indices] (take-along-axis x indices nil))
  (^Tensor [x indices opts] (with-tensor x (.takeAlongAxis x (->index-tensor indices x) (get-axis opts -1)))))

(defn mask
  "Selects as Python's x[flags] does. `flags` is a :bool tensor with the shape of the first axes of x."
  ^Tensor [x flags]
  (with-tensor x (.mask x (->index-tensor flags x))))

(defn nonzero
  "Returns the indices of the nonzero elements, as a vector with one tensor for each axis."
  [x]
  (with-tensor x (vec (.nonzero x))))

(defn diff
  "Subtracts each element from its successor along :axis or the last axis, :n times over."
  (^Tensor [x] (diff x nil))
  (^Tensor [x {:keys [axis n] :or {axis -1 n 1} :as opts}]
   (check-keys "opts" [:axis :n] opts)
   (with-tensor x (.diff x (->int :axis axis) (->int :n n)))))

;;; Reductions

(defn sum
  "Adds the elements. Integers and booleans give a :long, or a :ulong if they are unsigned integers.

  :axis      an axis or a sequence of axes to reduce. The default is all axes.
  :keepdims  whether the result keeps those axes with size 1, so that it broadcasts against x"
  (^Tensor [x] (sum x nil))
  (^Tensor [x opts] (with-tensor x (.sum x (->axes (check-keys "opts" [:axis :keepdims] opts))))))

(def-reductions
  prod prod "Multiplies the elements."
  min min "Returns the smallest element, or NaN if there is one. See also `minimum`."
  max max "Returns the largest element, or NaN if there is one. See also `maximum`."
  argmin argmin "Returns the position of the first smallest element within the reduced axes."
  argmax argmax "Returns the position of the first largest element within the reduced axes."
  mean mean "Returns the arithmetic mean."
  any any "Returns whether at least one element is nonzero."
  all all "Returns whether all elements are nonzero."
  count-nonzero countNonzero "Counts the nonzero elements.")

(defn var
  "Returns the variance. The options are those of `sum`, and :correction, which is 1 for a sample."
  (^Tensor [x] (cleat.tensor/var x nil))
  (^Tensor [x opts]
   (check-keys "opts" [:axis :keepdims :correction] opts)
   (with-tensor x (.var x (->axes opts) (double (:correction opts 0))))))

(defn std
  "Returns the standard deviation. The options are those of `var`."
  (^Tensor [x] (std x nil))
  (^Tensor [x opts]
   (check-keys "opts" [:axis :keepdims :correction] opts)
   (with-tensor x (.std x (->axes opts) (double (:correction opts 0))))))

(defn- scan-axis [scan x {:keys [axis include-initial] :as opts}]
  (check-keys "opts" [:axis :include-initial] opts)
  (with-ex-info (scan (if axis (tensor x) (flatten x)) (->int :axis (or axis 0)) (boolean include-initial))))

(defn cumulative-sum
  "Returns the running sums along :axis, or of the flattened x. :include-initial prepends 0."
  (^Tensor [x] (cumulative-sum x nil))
  (^Tensor [x opts] (scan-axis ^[int boolean] Tensor/.cumulativeSum x opts)))

(defn cumulative-prod
  "Returns the running products along :axis, or of the flattened x. :include-initial prepends 1."
  (^Tensor [x] (cumulative-prod x nil))
  (^Tensor [x opts] (scan-axis ^[int boolean] Tensor/.cumulativeProd x opts)))

;;; Linear algebra

(def-binary
  matmul matmul "Multiplies the matrices in the last two axes, and broadcasts the others. An operand can be a vector.")

(defn vecdot
  "Returns the dot products along :axis or the last axis, and broadcasts the other axes."
  (^Tensor [x y] (vecdot x y nil))
  (^Tensor [x y opts] (with-tensors [x y] (.vecdot x y (get-axis opts -1)))))

(defn tensordot
  "Contracts the last `axes` axes of x with the first of y. `axes` can also be [axes-of-x axes-of-y]."
  ^Tensor [x y axes]
  (with-tensors [x y]
    (if (number? axes)
      (.tensordot x y (->int "axes" axes))
      (let [[x-axes y-axes] (->sequential axes)]
        (.tensordot x y (->axis-array x-axes) (->axis-array y-axes))))))

(defn tril
  "Zeroes the elements above the diagonal that is k above the main one, in the last two axes."
  (^Tensor [x] (tril x 0))
  (^Tensor [x k] (with-tensor x (.tril x (->long k)))))

(defn triu
  "Zeroes the elements below the diagonal that is k above the main one, in the last two axes."
  (^Tensor [x] (triu x 0))
  (^Tensor [x k] (with-tensor x (.triu x (->long k)))))

;;; Sorting and grouping

(defn sort
  "Sorts x along :axis or the last axis. NaNs come last, or first with :descending."
  (^Tensor [x] (sort x nil))
  (^Tensor [x {:keys [axis descending] :as opts}]
   (check-keys "opts" [:axis :descending] opts)
   (with-tensor x (.sort x (->int :axis (or axis -1)) (boolean descending)))))

(defn argsort
  "Returns the indices that sort x, with the options of `sort`. Equal elements keep their order."
  (^Tensor [x] (argsort x nil))
  (^Tensor [x {:keys [axis descending] :as opts}]
   (check-keys "opts" [:axis :descending] opts)
   (with-tensor x (.argsort x (->int :axis (or axis -1)) (boolean descending)))))

(defn top-k
  "Returns the k largest elements along :axis or the last axis, in descending order, as
  {:values … :indices …}. With {:largest false}, it returns the smallest, in ascending order."
  ([x k] (top-k x k nil))
  ([x k {:keys [axis largest] :or {largest true} :as opts}]
   (check-keys "opts" [:axis :largest] opts)
   (let [axis (int (->int :axis (or axis -1)))
         ^SortingOperations$Selection selection (with-tensor x
                                                  (if largest
                                                    (.topK x (->long k) axis)
                                                    (.bottomK x (->long k) axis)))]
     {:values (.values selection) :indices (.indices selection)})))

(defn searchsorted
  "Returns the index at which each query would be inserted into the sorted vector x. That is before any
  equal elements, or after them with {:side :right}."
  (^Tensor [x queries] (searchsorted x queries nil))
  (^Tensor [x queries opts] (with-tensors [x queries] (.searchsorted x queries (boolean (right-side? opts))))))

(def-unary
  unique-values uniqueValues "Returns a vector of the distinct elements of x, in ascending order. Each NaN is distinct.")

(defn unique-counts
  "Returns the `unique-values` of x and how often each occurs, as {:values … :counts …}."
  [x]
  (with-tensor x
    (let [groups (.uniqueCounts x)]
      {:values (.keys groups) :counts (.values groups)})))

(defn unique-all
  "Returns the map of `unique-counts`, with the :indices of the first occurrences in the flattened x, and the
  :inverse-indices that select x from the values."
  [x]
  (with-tensor x
    (let [unique (.uniqueAll x)]
      {:values (.values unique)
       :indices (.indices unique)
       :inverse-indices (.inverseIndices unique)
       :counts (.counts unique)})))

(defn reduce-by-key
  "Reduces the elements or rows of `values` that share a key, and returns {:keys … :values …} in key order.
  f is +, *, min, max or an associative ar/fn.

      (reduce-by-key + [2 1 2] [10 20 30])   ; the keys [1 2] and the values [20 40]"
  [f keys values]
  (with-tensor values
    (let [keys (->index-tensor keys values)
          reduce-buffer (fn [reducer buffer]
                          (.reduceByKey (reshape buffer (shape values)) keys reducer))
          ^GroupingOperations$Groups groups (ar/call-with-reducer ({+ core/+, * core/*, min core/min, max core/max} f f)
                                                                  (.buffer values)
                                                                  reduce-buffer)]
      {:keys (.keys groups) :values (.values groups)})))

(defn scatter-add
  "Returns x with values[i] added to its element or row indices[i], for each i. Indices may repeat, and
  `values` broadcasts."
  ^Tensor [x indices values]
  (with-tensors [x values] (.scatterAdd x (->index-tensor indices x) values)))

;;; Files

(defn read-npy
  "Reads a file that numpy.save wrote, into the current context."
  ^Tensor [file]
  (with-ex-info (Tensor/readNpy (context/current) (->path file))))

(defn write-npy!
  "Creates or replaces a .npy file atomically, and returns x. The options are :fortran-order and :big-endian."
  (^Tensor [x file] (write-npy! x file nil))
  (^Tensor [x file {:keys [fortran-order big-endian] :as opts}]
   (check-keys "opts" [:fortran-order :big-endian] opts)
   (with-tensor x
     (.writeNpy x (->path file) (boolean fortran-order) (if big-endian ByteOrder/BIG_ENDIAN ByteOrder/LITTLE_ENDIAN))
     x)))

(defn read-csv
  "Reads a table of numbers, and returns {:columns [\"a\" …] :data matrix}. An empty cell is NaN.

  The format is detected from the content. If it is ambiguous, the exception names the option to specify:
    :columns     the titles or indices of the columns to read
    :type        the element type; the default is :double, or :float without fp64
    :header      whether a row has the titles of the columns
    :separator   the character between cells
    :decimal     the decimal mark, which is a point or a comma
    :skip-lines  the number of lines above the header or the data
    :charset     the name of the encoding, unless that is UTF-8"
  ([file] (read-csv file nil))
  ([file opts]
   (with-ex-info
     (let [table (Tensor/readCsv (context/current) (->path file) (->csv opts))]
       {:columns (vec (.columns table)) :data (.data table)}))))
