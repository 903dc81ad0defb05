(ns cleat.fn-semantics-test
  "Differential tests: each function body runs as an ar/fn on the device and as a clojure.core/fn on the
  host. A row is one vector of arguments. The symbols L, D, B and M are result kinds of cleat.fn.forms:
  long, double, boolean, and mixed long or double."
  (:require
   [cleat.array :as ar]
   [cleat.core :as cl]
   [cleat.fn.batch :as batch]
   [cleat.fn.forms :as forms :refer [random-item]]
   [cleat.impl.fn.associative :refer [integer-limits]]
   [cleat.test-bridge :refer [assume]]
   [clojure.math :as math]
   [clojure.test :refer [deftest is]])
  (:import
   (java.util Random)))

(defn- assume-doubles []
  (assume (contains? (set (.extensions (cl/device))) "cl_khr_fp64") "The device has no doubles."))

(defn- expected-result
  "Returns the expected device result for f on the arguments in row: a number, or a keyword for an error."
  [f row]
  (try
    (let [result (apply f row)]
      (get {true 1 false 0 nil 0} result result))
    (catch ArithmeticException e
      ;; With OmitStackTraceInFastThrow, JIT-compiled code throws exceptions that have no message.
      (condp re-find (or (ex-message e) "")
        #"^$" :any-fault
        #"zero" :division
        #"long overflow" :overflow
        :range))
    (catch IllegalArgumentException _ :range)))

(defn- same-result? [expected actual]
  (cond
    (float? actual) (and (number? expected) (zero? (Double/compare expected actual)))
    ;; Clojure has one message for a long that overflows and for one that does not fit an int.
    (keyword? actual) (or (= expected actual) (= expected :any-fault) (= [:range :overflow] [expected actual]))
    :else (= expected actual)))

(defn- eval-functions
  "Evaluates (macro params body) for each of bodies, and returns a vector of the functions."
  [macro params bodies]
  (binding [*ns* (the-ns 'cleat.fn-semantics-test)]
    (into [] (mapcat #(eval (mapv (fn [body] (list macro params body)) %))) (partition-all 10 bodies))))

(defn- differences
  "Returns, for each of bodies, the first row of arguments on which the device and Clojure disagree."
  [params types bodies rows agree?]
  (let [results (batch/run (eval-functions `ar/fn params bodies) types rows)]
    (->> (map (fn [body f results]
                (first (for [[row actual] (map vector rows results)
                             :let [expected (expected-result f row)]
                             :when (not (agree? expected actual))]
                         {:body body :row row :clojure expected :device actual})))
              bodies
              (eval-functions `fn params bodies)
              results)
         (remove nil?))))

(defn- generate-bodies [seed n kinds]
  (let [random (Random. seed)]
    (vec (repeatedly n #(forms/generate-expression forms/scalar-grammar random (random-item random kinds)
                                                   (random-item random [1 2 2 3]))))))

(defn- differences-on-edge-cases
  "Returns the `differences` of bodies over the integers a and b and the doubles x and y, on random rows of
  edge cases."
  [bodies [a-type b-type]]
  (let [random (Random. 0)
        integers (fn [type]
                   (let [[min-value max-value] (integer-limits (name type))]
                     (map long (filter #(<= min-value % max-value) forms/long-edge-cases))))
        columns [(integers a-type) (integers b-type) forms/double-edge-cases forms/double-edge-cases]
        rows (vec (repeatedly 400 (fn [] (mapv #(random-item random %) columns))))]
    (differences '[a b x y] [a-type b-type :double :double] bodies rows same-result?)))

(deftest generated-expressions-match-eval
  (assume-doubles)
  (is (empty? (differences-on-edge-cases (generate-bodies 1 150 '[L L D D B]) [:long :long]))))

(defn- compilable-bodies [bodies types]
  (for [[body f] (map vector bodies (eval-functions `ar/fn '[a b x y] bodies))
        :when (try
                (batch/code f (conj types :double :double))
                (catch IllegalArgumentException _ false))]
    body))

(deftest narrow-integers-and-mixed-long-or-double-values-match-eval-unless-rejected
  (assume-doubles)
  (let [mixed (compilable-bodies (generate-bodies 3 60 '[M]) [:int :uchar])]
    (is (< 20 (count mixed) 60))
    (is (empty? (differences-on-edge-cases (into (generate-bodies 2 60 '[L L D B]) mixed) [:int :uchar])))))

(defn- cartesian-product [xs ys]
  (for [x xs, y ys] [x y]))

(defn- within-ulps?
  "Whether actual is within 16 ulps of expected, rounded to its type. That is OpenCL's widest bound, for pow."
  [expected actual]
  (if (and (float? actual) (number? expected))
    (let [single? (instance? Float actual)
          rounded (double (if single? (unchecked-float expected) expected))
          ulp (if single? (Math/ulp (unchecked-float rounded)) (Math/ulp rounded))]
      (or (same-result? rounded actual)
          (and (Double/isFinite rounded)
               ;; A device may flush floats below the normal range to zero.
               (<= (abs (- rounded (double actual))) (max (* 16 ulp) (if single? Float/MIN_NORMAL 0))))))
    (same-result? expected actual)))

(def ^:private inexact-functions
  (concat (for [f '[sin cos tan asin acos atan sinh cosh tanh exp expm1 log log10 log1p sqrt cbrt to-radians]]
            (list (symbol "math" (name f)) 'x))
          '[(math/pow x y) (math/atan2 x y) (math/hypot x y) (math/IEEE-remainder x y) (Math/log1p x)]))

(def ^:private moderate-values [0.0 -0.0 1.0 -1.0 0.25 -0.5 0.1 2.5 -2.5 3.0 6.0 -7.3 20.0 ##Inf ##-Inf ##NaN])

(deftest clojure-math-on-doubles-matches-eval
  (assume-doubles)
  (is (empty? (differences '[^double x ^double y] [:double :double] inexact-functions
                           (cartesian-product moderate-values moderate-values) within-ulps?))))

(deftest floats-are-computed-as-floats
  (let [floats (map unchecked-float (conj moderate-values 0.49999997 8388609.0))
        bodies (concat (drop-last inexact-functions)
                       '[(quot x y) (rem x y) (mod x y) (min x y) (max x y) (math/round x)
                         (math/rint x) (long x) (unchecked-int x) (* x 0.1) (< x y) (math/signum x)
                         (Float/isNaN x) (Float/isFinite x) (Double/isInfinite x) (* x (float 1/4))])]
    (is (empty? (differences '[x y] [:float :float]
                             bodies
                             ;; Omit pairs with an inexact quotient above 2^24, where float and double results differ.
                             (remove #(and (some #{(float 8388609.0)} %) (some #{(float 0.1) (float 0.49999997)} %))
                                     (cartesian-product floats floats))
                             within-ulps?)))))

(def ^:private integer-and-float-bodies
  "Bodies that combine the float x with an integer that may exceed 2^24, such as n."
  '[(+ n x) (- x n) (* n x) (* 0.1 n) (+ (* 1.0 n) x) (* (/ 1.0 3) n) (+ x 1700000000123) (+ n (float 0))
    (< x n) (== n x) (>= x 16777217) (< x 16777216) (math/floor n) (rem n (+ 2.0 (math/signum x)))
    (min n x) (max x n) (if (pos? x) n x)
    (loop [i 0, sum (identity n)] (if (< i 2) (recur (inc i) (+ sum x)) sum))
    (loop [i 16777210, sum (identity x)] (if (< i 16777220) (recur (inc i) (+ sum i)) sum))
    (loop [i 0, k (identity 3)] (if (< i 16) (recur (inc i) (* 3 k)) (+ k x)))])

(deftest a-large-integer-and-a-float-are-combined-as-doubles
  (assume-doubles)
  (let [floats (map float [0 0.5 -3 16777216])
        equal? (fn [expected actual] (== (double expected) (double actual)))]
    (doseq [[type integers] {:long [1700000000123 -16777217 5] :uint [4294967295 16777217]}]
      (is (empty? (differences '[n x] [type :float] integer-and-float-bodies
                               (cartesian-product integers floats) equal?))))))

(deftest loop-counters-stay-within-their-inferred-ranges
  (is (empty? (differences
                '[a b] [:long :long]
                (for [[start test step] '[[0 (< i 5) inc] [0 (<= i 5) inc] [0 (> 5 i) inc] [0 (not= i 5) inc]
                                          [5 (pos? i) dec] [5 (not (zero? i)) dec] [5 (>= i -5) dec] [-5 (neg? i) inc]]]
                  (list 'loop ['i start, 'sum '(identity 0)]
                        (list 'if test (list 'recur (list step 'i) '(+ sum (quot a (- i b)))) '(+ sum (quot a i)))))
                (cartesian-product [100 Long/MIN_VALUE] [-7 -1 0 4 9])
                same-result?))))

(deftest constants-that-are-huge-or-nan-round-to-themselves
  (assume-doubles)
  (is (empty? (differences '[x] [:double]
                           (for [f '[math/floor math/ceil math/rint math/round], n [##NaN ##Inf 1e300]] (list f n))
                           [[0.0]]
                           same-result?))))

(deftest multiply-and-add-are-not-contracted-to-fma
  (let [x (float (+ 1 (math/scalb 1 -12)))
        square (float (* x x))]
    (is (= [[0.0] [0.0]]
           (batch/run [(ar/fn [a b] (- (* a a) b)) (ar/fn [a b] (let [product (* a a)] (- product b)))]
                      [:float :float]
                      [[x square]])))))

(deftest float-division-and-sqrt-are-correctly-rounded-if-supported
  (let [x (ar/uniform :float 500 1)
        y (ar/uniform :float 500 2)
        ulps (if (:rounds-division (cl/info (cl/device))) 0 3)]
    (doseq [f [(ar/fn [a b] (/ a b)) (ar/fn [a _] (math/sqrt a))]]
      (is (every? true? (map #(<= (abs (- (float %1) %2)) (* ulps (Math/ulp (float %1))))
                             (map f x y)
                             (ar/map f x y)))))))

(deftest unsigned-longs-keep-their-numeric-values
  (let [big [0 1 7 Long/MAX_VALUE 9223372036854775808N 18446744073709551615N]]
    (is (empty? (differences '[u n] [:ulong :long]
                             '[u (< u n) (>= n u) (= u n) (max u 5) (odd? u) (pos? u) (unchecked-long u) (long u)
                               (if (neg? n) u 0)]
                             (cartesian-product big [-1 0 7 Long/MAX_VALUE Long/MIN_VALUE])
                             same-result?)))
    (is (= [[1 :range]] (batch/run [(ar/fn [u] (inc u))] [:ulong] [[0] [(last big)]])))))

(deftest loops-and-bit-operations-match-eval
  (is (empty? (differences
                '[a b] [:long :long]
                '[(if (zero? b) a (recur b (rem a b)))
                  (unchecked-multiply (long a) (unchecked-long 0x9E3779B97F4A7C15))
                  (<= (int \A) a (long 255N))
                  (Long/bitCount a) (Long/numberOfLeadingZeros a) (Long/numberOfTrailingZeros a)
                  (Integer/bitCount a) (Integer/numberOfLeadingZeros a) (Integer/numberOfTrailingZeros a)
                  (Long/rotateLeft a b) (Long/rotateRight a b) (Integer/rotateLeft a b) (Integer/rotateRight a b)
                  (Double/isFinite a)
                  (loop [n (bit-or 1 (bit-and a Long/MAX_VALUE)), steps 0]
                    (cond (= n 1) steps
                          (even? n) (recur (quot n 2) (inc steps))
                          :else (recur (inc (* 3 n)) (inc steps))))
                  (loop [i 0, best nil]
                    (if (< i 4)
                      (let [c (mod (bit-shift-right a i) 5)]
                        (recur (inc i) (if (and best (> best c)) best c)))
                      (or best -1)))
                  (loop [i 0, total 0]
                    (if (= i 3)
                      total
                      (recur (inc i) (loop [j 0, total total] (if (> j i) total (recur (inc j) (+ total b)))))))
                  (if (zero? b) 0 (quot a b))
                  (do (quot a b) 1)]
                (cartesian-product forms/long-edge-cases forms/long-edge-cases)
                same-result?))))
