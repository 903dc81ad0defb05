(ns cleat.fn-generated-kernel-test
  "Runs random forms in a cl/parallel-for and on the host, and compares their results and exceptions.
  -Dcleat.test.firstSeed and -Dcleat.test.seedCount select other forms."
  (:require
   [cleat.core :as cl]
   [cleat.fn.forms :as forms :refer [random-item]]
   [cleat.test-bridge :refer [assume]]
   [clojure.math :as math]
   [clojure.test :refer [deftest is]])
  (:import
   (java.util Random)))

(def ^:private form-count 12)
(def ^:private row-count 128)
(def ^:private item-type (cl/struct "Item" [[:id :long] [:mass :double]]))

(defn- generate-form
  "Returns a form whose value is a long."
  [random]
  (let [kind (random-item random '[L L L D])
        form (forms/generate-expression forms/kernel-grammar random kind (random-item random [2 3 3]))]
    (if (= 'D kind) `(Double/doubleToLongBits (double ~form)) form)))

(defn- generate-row [random]
  (let [generate-long #(long (random-item random (random-item random [(range -2 5) forms/long-edge-cases])))
        generate-double #(random-item random forms/double-edge-cases)]
    {:integers [(generate-long) (generate-long)]
     :reals [(generate-double) (generate-double)]
     :pair [(generate-long) (generate-long)]
     :item {:id (generate-long) :mass (generate-double)}}))

(defn- eval-here [form]
  (binding [*ns* (the-ns 'cleat.fn-generated-kernel-test)]
    (eval form)))

(defn- eval-host-function [form]
  (eval-here (list 'fn '[id {[a b] :integers [x y] :reals :keys [pair item]} ^longs table] form)))

(defn- eval-launcher
  "Returns a function that evaluates each selected combination of a form and a row in one kernel."
  [bodies]
  (eval-here
    (list 'fn '[{:keys [integers reals pairs items]} table selected results]
          (list `cl/parallel-for ['id row-count 'form-index form-count]
                (list 'let ['index (list '+ 'id (list '* 'form-index row-count))
                            '[a b] '(aget integers id)
                            '[x y] '(aget reals id)
                            'pair '(aget pairs id)
                            'item '(aget items id)]
                      (list 'when '(aget selected index)
                            (list 'aset 'results 'index
                                  `(case ~'form-index ~@(interleave (range) bodies) 0))))))))

(defn- call-or-classify
  "Returns the value of f, or a keyword for the kind of exception that it throws."
  [f]
  (try
    (f)
    (catch IndexOutOfBoundsException _ :index)
    (catch IllegalStateException _ :throw)
    (catch ArithmeticException _ :arithmetic)
    ;; On the host, quot and rem throw this for an infinity or NaN.
    (catch NumberFormatException _ :arithmetic)
    ;; Clojure's casts throw this for a value that is out of range.
    (catch IllegalArgumentException e
      (if (re-find #"out of range" (str (ex-message e))) :arithmetic (throw e)))))

(defn- find-differences
  "Runs the cases that return in one launch, and one case of each form and kind of exception alone."
  [seed]
  (let [random (Random. seed)
        bodies (vec (repeatedly form-count #(generate-form random)))
        rows (vec (repeatedly row-count #(generate-row random)))
        table (long-array [3 0 -5 Long/MAX_VALUE])
        expected (vec (for [f (map eval-host-function bodies), id (range row-count)]
                        (call-or-classify #(f id (rows id) table))))
        buffers {:integers (cl/buffer :long2 (map :integers rows))
                 :reals (cl/buffer :double2 (map :reals rows))
                 :pairs (cl/buffer :long2 (map :pair rows))
                 :items (cl/buffer item-type (map :item rows))}
        launch! (eval-launcher bodies)
        results (long-array (count expected))
        run-cases! (fn [selected?]
                     (launch! buffers table (boolean-array (map selected? (range (count expected)))) results))
        {returning false throwing true} (group-by (comp keyword? expected) (range (count expected)))]
    (run-cases! (comp boolean (set returning)))
    (vec (for [index (concat returning (map first (vals (group-by (juxt #(quot % row-count) expected) throwing))))
               :let [actual (if (keyword? (expected index))
                              (call-or-classify #(run-cases! (partial = index)))
                              (aget results index))]
               :when (not= (expected index) actual)]
           {:seed seed :form (bodies (quot index row-count)) :id (rem index row-count)
            :row (rows (rem index row-count)) :clojure (expected index) :device actual}))))

(deftest min-of-a-literal-negative-zero-and-zero-is-the-second-operand
  (let [values (float-array 1)]
    (cl/parallel-for [i 1]
      (aset values i (min (identity (math/floor -0.0)) (aget values i))))
    (is (zero? (Float/floatToRawIntBits (aget values 0))))))

(deftest generated-kernels-match-the-host
  (assume (contains? (set (.extensions (cl/device))) "cl_khr_fp64") "The device has no doubles.")
  (let [first-seed (Long/getLong "cleat.test.firstSeed" 0)]
    (doseq [seed (range first-seed (+ first-seed (Long/getLong "cleat.test.seedCount" 1)))]
      (cl/with-scope
        (is (nil? (first (find-differences seed))))))))
