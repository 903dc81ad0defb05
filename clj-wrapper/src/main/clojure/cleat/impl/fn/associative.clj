(ns cleat.impl.fn.associative
  "Internal: tests on the host whether a reducer is associative.

  The device combines partial results with the function that combines elements, so a function that
  distinguishes its accumulator from its element would give a wrong result with no error. A function that
  fails only on NaN or infinity is rejected only if the data contains such a value."
  {:no-doc true}
  (:require
   [cleat.impl.errors :refer [throw-illegal-argument]]
   [cleat.impl.fn.function :as function]
   [clojure.string :as str])
  (:import
   (dev.cleat Type Type$Field)
   (dev.cleat.array Fn Pipeline)
   (dev.cleat.clj.compiler InputType)
   (java.util ArrayList Random)))

(set! *warn-on-reflection* true)

;;; Samples

(def ^:private max-sampled-constants 3)
(def ^:private composite-sample-count 8)

(def integer-limits
  "Maps the name of each integer type to its minimum and its maximum."
  {"char" [Byte/MIN_VALUE Byte/MAX_VALUE]
   "uchar" [0 0xFF]
   "short" [Short/MIN_VALUE Short/MAX_VALUE]
   "ushort" [0 0xFFFF]
   "int" [Integer/MIN_VALUE Integer/MAX_VALUE]
   "uint" [0 0xFFFFFFFF]
   "long" [Long/MIN_VALUE Long/MAX_VALUE]
   "ulong" [0 0xFFFFFFFFFFFFFFFF]})

(defn- composite? [^Type type]
  (or (< 1 (.lanes type)) (seq (.offsets type))))

(defn- sample-constants
  "Returns some of a function's constants, which it may treat specially, and numbers beyond them."
  [constants]
  (->> (filter #(and (number? %) (< 2 (abs (double %)) 1e15)) constants)
       (take max-sampled-constants)
       (mapcat #(vector % (* 2.0 (double %))))))

(defn- select-numbers
  "Returns the numbers to test a function on. A loop might not end for arbitrary numbers, so a function
  with a loop gets small positive ones."
  [{:keys [literals loops?]} constants first-test?]
  (cond
    loops? (if first-test? [1 2 3 6 10 15] [2 3])
    first-test? (concat [1 2 7 0 -1 -5 100 1000003 0.25] (sample-constants literals) (sample-constants constants))
    :else (concat [2 -5] (sample-constants constants))))

(defn- convert-numbers [numbers type-name]
  (distinct (if-let [[min-value max-value] (integer-limits type-name)]
              (filter #(<= min-value % max-value) (map long numbers))
              (if (= "bool" type-name) [false true] (map double numbers)))))

(defn- generate-element
  "Returns a random element of `type` whose scalars are among numbers. A map has each key with hyphens too."
  [^Type type numbers ^Random random]
  (let [generate-array (fn generate-array [item-type [length & more]]
                         (if length
                           (vec (repeatedly length #(generate-array item-type more)))
                           (generate-element item-type numbers random)))]
    (cond
      (< 1 (.lanes type)) (generate-array (Type/named (str/replace (.name type) #"\d+" "")) [(.lanes type)])
      (composite? type) (into {}
                              (for [^Type$Field field (keys (.offsets type))
                                    :let [value (generate-array (.type field) (seq (.dimensions field)))]
                                    key-name [(.name field) (str/replace (.name field) \_ \-)]]
                                [(keyword key-name) value]))
      :else (let [candidates (convert-numbers numbers (.name type))]
              (nth candidates (.nextInt random (count candidates)))))))

(defn- generate-samples [^Type type numbers]
  (if (composite? type)
    (let [random (Random. 0)]
      (vec (repeatedly composite-sample-count #(generate-element type numbers random))))
    (convert-numbers numbers (.name type))))

;;; Counterexamples

(defn- list-numbers [element]
  (filter number? (tree-seq coll? seq element)))

(defn- finite? [element]
  (every? #(Double/isFinite (double %)) (list-numbers element)))

(defn- try-combine
  "Returns (f a b), or nil if an operand is nil, f throws, or the result does not satisfy valid?."
  [f valid? a b]
  (let [result (when (and a b)
                 (try
                   (f a b)
                   (catch RuntimeException _ nil)
                   (catch AssertionError _ nil)))]
    (when (boolean? result)
      (throw-illegal-argument f " cannot reduce, because it gives " result " for " a " and " b
        ". A reducer takes two numbers and gives a number."))
    (when (and result (valid? result))
      result)))

(def ^:private result-tolerance 1e-6)
(def ^:private input-tolerance 1e-13)

(defn- get-max-magnitude [element]
  (apply max 0.0 (map #(abs (double %)) (filter finite? (list-numbers element)))))

(defn- differ?
  "Whether two results differ by more than the rounding errors for inputs."
  [left right inputs]
  (cond
    (map? left) (some (fn [[k v]] (and (contains? right k) (differ? v (get right k) inputs))) left)
    (vector? left) (some true? (map #(boolean (differ? %1 %2 inputs)) left right))
    (not (finite? [left right])) (not (zero? (Double/compare (double left) (double right))))

    (or (float? left) (float? right))
    (> (abs (- (double left) (double right)))
       (+ (* result-tolerance (get-max-magnitude [left right])) (* input-tolerance (get-max-magnitude inputs))))

    :else (not= left right)))

(defn- describe-counterexample [& values]
  (apply format "(f (f %s %s) %s) is %s, but (f %1$s (f %2$s %3$s)) is %5$s" (map pr-str values)))

(defn- find-counterexample
  "Returns the description of three samples on which f is not associative, or nil."
  [f valid? samples]
  (first (for [a samples, b samples
               :let [ab (try-combine f valid? a b)]
               c samples
               :let [left (try-combine f valid? ab c)
                     right (try-combine f valid? a (try-combine f valid? b c))]
               :when (and left right (differ? left right [a b c]))]
           (describe-counterexample a b c left right))))

(def ^:private non-finite-numbers
  "Each number that is not finite, with its test in OpenCL C."
  [[##NaN "isnan(v)"] [##Inf "(isinf(v) & (v > 0))"] [##-Inf "(isinf(v) & (v < 0))"]])

(defn- create-guard
  "Returns nil if f is associative on non-finite numbers. Otherwise returns the :counterexamples, and a
  :guard, which is a Fn that faults on those numbers."
  [f ^Type type]
  (when-let [counterexamples (seq (for [[number test] non-finite-numbers
                                        :let [description (find-counterexample f some? [1.0 number -2.0 0.0])]
                                        :when description]
                                    {:number number :test test :description description}))]
    (let [condition (str/join " | " (map :test counterexamples))]
      {:counterexamples counterexamples
       :guard (Fn/of type (str "v -> { fault_if(" condition ", FAULT_RANGE, fault); return v; }") (object-array 0))})))

;;; Checks

(defn- check-booleans
  "Throws unless f is associative on all triples of booleans."
  [f]
  (doseq [a [false true], b [false true], c [false true]
          :let [left (f (f a b) c)
                right (f a (f b c))]
          :when (not= left right)]
    (throw-illegal-argument f " cannot reduce on the device, because it is not associative: "
      (describe-counterexample a b c left right) ". To count a mask, use ar/sum.")))

(defn- analyze-function [f]
  (let [nodes (function/list-nodes f)]
    {:literals (vec (for [[kind x] nodes :when (= :literal kind)] x))
     :loops? (some #(= :loop (first %)) nodes)
     :last-test (atom nil)}))

(defn- check-associative
  "Throws if f is not associative on samples of `type`, and otherwise returns the result of `create-guard`.
  It tests again, with fewer samples, only if the numbers that f closes over have changed."
  [f ^Type type]
  (let [closure (function/->closure f)
        arguments (ArrayList.)
        input-type (InputType/ofClosure closure arguments)
        constants (filterv #(or (number? %) (boolean? %)) arguments)
        {:keys [last-test loops?] :as analysis} (.computeIfAbsent (.form closure)
                                                                  [::analysis input-type type]
                                                                  (fn [_] (analyze-function f)))
        previous @last-test]
    (if (= constants (:constants previous))
      (:result previous)
      (let [samples (generate-samples type (select-numbers analysis constants (nil? previous)))]
        (when-let [description (find-counterexample f finite? samples)]
          (throw-illegal-argument f " cannot reduce on the device, because it is not associative: " description
            ". Move the work on each element into a map, as in (ar/map-reduce (ar/fn [v] (* v v)) + 0 x)."))
        (:result (reset! last-test {:constants constants
                                    :result (when-not (or loops? (composite? type) (integer-limits (.name type)))
                                              (create-guard f type))}))))))

(defn run-checked
  "Calls run-pipeline with pipeline, unless the ar/fn f is found not to be associative on its elements."
  [^Fn f ^Pipeline pipeline run-pipeline]
  (let [type (.type pipeline)
        result-type (.result (.compile f [type type]))
        {:keys [counterexamples ^Fn guard]} (cond
                                              (not= Type/BOOL type) (check-associative f type)
                                              (= Type/BOOL result-type) (check-booleans f)
                                              :else (throw-illegal-argument f " cannot reduce booleans, because it gives a number."
                                                      " To count a mask, use ar/sum."))]
    (try
      (run-pipeline (cond-> pipeline guard (.map guard)))
      (catch ArithmeticException e
        (doseq [{:keys [number test description]} counterexamples
                :when (pos? (.count (.filter pipeline (str "v -> " test) (object-array 0))))]
          (throw-illegal-argument f " cannot reduce these elements on the device, because one is " (pr-str number)
            ", on which it is not associative: " description ". Filter such elements out first,"
            " as in (ar/transduce (ar/remove NaN?) + 0 x)."))
        (throw e)))))
