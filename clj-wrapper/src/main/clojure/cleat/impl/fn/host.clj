(ns cleat.impl.fn.host
  "Internal: generates the host implementation of an ar/fn from its tree.

  Some of Clojure's functions treat boxed numbers unlike primitive ones: unchecked-add throws, and so does /
  for a floating-point zero. The device has primitives, so the host implementation calls replacements."
  {:no-doc true}
  (:require
   [cleat.impl.coerce :refer [->data]])
  (:import
   (dev.cleat BufferBacked)
   (dev.cleat.bits BitMatrix)
   (java.lang.reflect Array)))

(set! *warn-on-reflection* true)

(defn divide
  "Like / on primitive operands."
  ([x]
   (divide 1 x))
  ([x y]
   (if (or (float? x) (float? y)) (/ (double x) (double y)) (/ x y)))
  ([x y & more]
   (reduce divide (divide x y) more)))

(defn fused-multiply-add
  "Like Math/fma, in single precision if an operand is a float."
  [a b c]
  (if (some #(instance? Float %) [a b c])
    (^[float float float] Math/fma (unchecked-float a) (unchecked-float b) (unchecked-float c))
    (Math/fma (double a) (double b) (double c))))

(defn get-element
  "Like aget, for a buffer, a tensor, a bit matrix or a primitive array."
  ([array index]
   (if (instance? BufferBacked array)
     (->data (.get (.buffer ^BufferBacked array) (long index)))
     (Array/get array (int index))))
  ([^BitMatrix matrix row column]
   (.get matrix (long row) (long column))))

(defn set-element!
  "Like aset, for a primitive array of any type."
  [array index value]
  (let [convert (get {Float/TYPE unchecked-float, Double/TYPE double, Long/TYPE long
                      Integer/TYPE int, Short/TYPE short, Byte/TYPE byte}
                     (.getComponentType (class array))
                     boolean)]
    (Array/set array (int index) (convert value))
    value))

(defn get-length
  "Like alength, for a buffer, a tensor or a primitive array."
  [array]
  (if (instance? BufferBacked array) (.length (.buffer ^BufferBacked array)) (Array/getLength array)))

(defmacro call-wrapping
  "Calls the unchecked function operator, with primitive longs if all operands are integers."
  [operator & operands]
  (let [values (repeatedly (count operands) gensym)]
    `(let [~@(interleave values operands)]
       (if (and ~@(for [value values] `(integer? ~value)))
         (identity (~operator ~@(for [value values] `(unchecked-long ~value))))
         (identity (~operator ~@values))))))

(def ^:private wrapping-operators
  (set `[unchecked-add unchecked-subtract unchecked-multiply unchecked-inc unchecked-dec unchecked-negate]))

(def ^:private replacements
  `{/ divide, java.lang.Math/fma fused-multiply-add, aget get-element, aset set-element!, alength get-length})

(def ^:private max-nested-clauses
  "Clojure's analysis for clearing locals takes cubic time in the depth of nested ifs."
  32)

(defn- nest-ifs [tests results default]
  (reduce (fn [else [test result]] `(if ~test ~result ~else)) default (reverse (map vector tests results))))

(defn- create-cond-form
  "A long chain selects the index of its clause inside a loop, where Clojure clears no outer local."
  [tests results default]
  (if (<= (count tests) max-nested-clauses)
    (nest-ifs tests results default)
    `(case (long (loop* [] ~(nest-ifs tests (range) -1)))
       ~@(interleave (range) results)
       ~default)))

(defn- ->form [{:keys [captures exception-factories] :as function} [kind a b c]]
  (let [convert (partial ->form function)]
    (case kind
      (:literal :local) a
      :operator (replacements a a)
      :capture (symbol (captures a))
      :let `(let* [~@(interleave a (map convert b))] ~(convert c))
      :do `(do ~@(map convert a) ~(convert b))
      :cond (create-cond-form (map convert a) (map convert b) (convert c))
      ;; Boxed variables let recur pass any number with no warning.
      :loop `(loop* [~@(mapcat (fn [sym] [sym `(identity ~sym)]) b)] ~(convert c))
      :recur `(recur ~@(map convert a))
      :call (concat (if (and (= :operator (first b)) (wrapping-operators (second b)))
                      [`call-wrapping (second b)]
                      [(convert b)])
                    (map convert c))
      :map (apply array-map (interleave (map keyword a) (map convert b)))
      :lambda `(fn* ~a ~(convert b))
      :throw `(throw (~(exception-factories c) ~@(map convert b))))))

(defn create-fn-form
  "Returns the fn form for a result of cleat.impl.fn.reader/read-function. self is its optional name."
  [{[_ params body] :tree :as function} self]
  `(fn ~@(when self [self]) ~params ~(->form function body)))
