(ns cleat.fn-test
  "Tests which forms ar/fn accepts or rejects, and the code that it generates. Few of these need a device."
  (:require
   [cleat.array :as ar]
   [cleat.device :as device]
   [cleat.fn.batch :as batch]
   [clojure.math :as m]
   [clojure.string :as str]
   [clojure.test :refer [are deftest is]])
  (:import
   (dev.cleat Type$Value)
   (dev.cleat.array Code)))

(defn- evaluate [form]
  (binding [*ns* (the-ns 'cleat.fn-test)]
    (eval form)))

(defn- root-cause-message [f]
  (try
    (f)
    "No exception was thrown."
    (catch Exception e
      (ex-message (last (take-while some? (iterate ex-cause e)))))))

(defn- result-type [f & types]
  (keyword (.name (.result (batch/code f types)))))

(defn- get-text [^Code code]
  (str (str/join (.preludes code)) (.body code)))

(def names ["a" "b"])

(deftest unsupported-forms-are-rejected-at-macro-expansion
  (are [body message] (str/includes? (root-cause-message #(evaluate (list `fn [] (list `ar/fn '[x] 'body)))) message)
    (* x 1/2) "(* x 1/2): the device has no ratios"
    (+ x (/ 1 2)) "(/ 1 2): integers divide to a ratio"
    (when x (println x)) "(println x): println does not run on the device"
    (.doubleValue x) ".doubleValue does not run"
    (Long/toString x) "Long/toString does not run"
    (bit-xor x 0x9E3779B97F4A7C15) "(unchecked-long 0x9E3779B97F4A7C15) takes its bits"
    (< x \a) "Write (int \\a)"
    (long 0x9E3779B97F4A7C15) "it cannot take 11400714819323198485N"
    (m/random) "m/random does not run"
    (+ x 1N) "but not 1N"
    (+ x missing) "missing is neither a local nor a var"
    (inc x 1) "(inc x 1): it takes 1 argument, but gets 2"
    (inc (recur x)) "recur must be in tail position"
    (inc #{x}) "but not #{x}"
    (get {1 x} 1) "the keys of a map must be keywords"
    (let [[a & more] x] a) "clojure.core/seq does not run"
    (let [f str] (f x)) "str does not run"
    (let [y x, z x] (throw (Exception. (str x y z)))) "at most 2 locals, but uses [x y z]"
    (case x 1 2) "needs a default")
  (is (str/includes? (root-cause-message #(evaluate '(ar/fn f [x] (f x)))) "recursion"))
  (is (str/includes? (root-cause-message #(evaluate '(ar/fn [x & more] x))) "one vector of parameters")))

(deftest type-errors-are-rejected-at-first-use
  (are [body message] (str/includes? (root-cause-message #(ar/source (ar/fn [n x] body) :long :float)) message)
    (inc (/ n 2)) "(/ n 2): integers divide to a ratio"
    (bit-and x 1) "(bit-and x 1): it needs an integer, but gets a float"
    (even? x) "it needs an integer"
    (+ 1 (pos? x)) "it needs a number, but may get false"
    (when (pos? x) x) "sometimes a number and sometimes nil"
    (= 0 (max x 0)) "sometimes an integer and sometimes a float"
    (/ (if (pos? x) x 1) 2) "sometimes an integer and sometimes a float"
    (inc (if (pos? x) x n)) "sometimes an integer and sometimes a float"
    (- (max x 0)) "sometimes an integer and sometimes a float"
    (nil? (when (pos? n) (pos? x))) "nil or false"
    (inc [x x]) "(inc [x x]): it needs a number, but gets a vector of 2 items"
    (let [[a] x] a) "(let [[a] x] a): it needs a vector, but gets a floating-point number"
    (x 1) "it needs a function made with ar/fn, but gets a floating-point number"
    (+ x :one) "but gets the keyword :one"
    (+ x (first names)) "names must be a number, but is a java.lang.String"
    (if (pos? x) [x x] x) "sometimes a vector of 2 items and sometimes a floating-point number"
    [x x x x x] "a vector in a buffer has 2, 3, 4, 8 or 16 numbers"
    (let [f (fn [g] (g g))] (f f)) "calls are nested more than 64 deep"
    (aget (float-array n) 0) "the length must be a constant"
    (device/local-id 0) "a function of elements must be pure"
    (throw (Exception.)) "it always throws"
    (loop [] (recur)) "never ends")
  (is (str/includes? (root-cause-message #(ar/source (ar/fn [a b] a) :int)) "it takes 2 arguments, but gets 1"))
  (let [third 1/3]
    (is (str/includes? (root-cause-message #(ar/source (ar/fn [a] (* a third)) :float)) "third must be a number"))))

(deftest the-result-type-is-narrow-only-for-an-element-or-a-cast
  (are [body type] (= type (result-type (ar/fn [b i x d] body) :uchar :int :float :double))
    b :uchar
    (max i 0) :int
    (if (pos? x) b 255) :uchar
    (if (pos? x) b 256) :long
    (max b i) :long
    (inc i) :long
    (short i) :short
    (< i x) :bool
    7 :long
    (* x 0.1 b) :float
    (* x 0.1 i) :double
    (max x 0) :float
    (* x d) :double
    (double x) :double
    (m/sqrt i) :double
    (float i) :float
    (m/round x) :long)
  (is (= :float (result-type (ar/fn [h] h) :half)))
  (is (= :double (result-type (ar/fn [^double x] x) :float)))
  (is (= :long (result-type (ar/fn ^long [x] x) :float))))

(deftest float-code-has-no-doubles-and-no-fault-checks
  (let [k 0.25
        code (batch/code (ar/fn [x] (* 2 (max 0 (/ (m/pow x k) (m/sqrt 2) m/PI)))) [:float])]
    (is (not (re-find #"double|fault" (get-text code))))
    (is (= #{"float"} (set (map #(.name (.type ^Type$Value %)) (.constants code)))))))

(deftest small-integers-keep-float-code-in-single-precision
  (let [n 1000]
    (are [body] (not (re-find #"double|\d\.\d+\b(?!f)" (ar/source (ar/fn [x s wide] body) :float :short :long)))
      (+ (* x 16777215) s)
      (/ x (* n (inc n)))
      (* x (mod wide 360))
      (* x (float wide))
      (< x 1000000000)
      (loop [i 1, term x] (if (<= i n) (recur (inc i) (/ (* term x) i)) term))
      (loop [i 0, sum 0] (if (= i 10) (float sum) (recur (inc i) (+ sum (* i x)))))
      (loop [k n, sum x] (if (pos? k) (recur (dec k) (+ sum k)) sum))
      (loop [i 0, z x] (if (and (< i 100) (< z 2)) (recur (inc i) (* z z)) (* 0.01 i))))))

(deftest only-an-argument-above-24-bits-changes-float-code
  (let [float-source (fn [k] (ar/source (ar/fn [x] (* x k)) :float))
        long-source (fn [k] (ar/source (ar/fn [v] (* v k)) :int))]
    (is (apply = (map float-source [0 -300 70000 16777215])))
    (is (str/includes? (float-source 16777217) "double f("))
    (is (= (long-source 1) (long-source Long/MAX_VALUE)))))

(deftest arithmetic-that-cannot-overflow-has-no-fault-checks
  (is (not (str/includes? (get-text (batch/code (ar/fn [a b] (mod (quot (+ (* a b) 1) 3) 7)) [:int :int])) "fault"))))

(deftest source-shows-the-names-and-literals-of-the-form
  (let [limit 10]
    (is (re-find #"(?s)float f\(.*value\w* > .*limit.*value\w* \* 12.0f"
                 (ar/source (ar/fn [value] (if (> value limit) (* value 12.0) value)) :float)))))

(deftest names-and-floating-point-literals-do-not-change-the-code
  (let [[first-code second-code] (map #(batch/code % [:float]) [(ar/fn [x] (let [y (* x 0.3)] (+ y 1.5)))
                                                                (ar/fn [a] (let [b (* a 0.7)] (+ b 2.5)))])]
    (is (= (get-text first-code) (get-text second-code)))
    (is (= (.parameters first-code) (.parameters second-code)))
    (is (= (map float [0.7 2.5]) (map #(.element ^Type$Value %) (.constants second-code))))))

(deftest closed-over-values-change-only-the-constants
  (let [scaled (fn [k on?] (batch/code (ar/fn [v] (if on? (* k v) v)) [:long]))
        [a b] [(scaled 2 true) (scaled 3 false)]]
    (is (identical? (.body a) (.body b)))
    (is (= [[true 2] [false 3]] (for [code [a b]] (map #(.element ^Type$Value %) (take 2 (.constants code))))))))

(deftest a-form-that-is-evaluated-again-has-the-same-source
  (let [source #(ar/source (evaluate '(ar/fn [v] (case (inc v) 1 (cond-> (dec v) (odd? v) inc) 0))) :int)]
    (is (= (source) (source)))))

(deftest an-ar-fn-is-callable-on-the-host
  (let [f (ar/fn named [a b] (mod a b))]
    (is (fn? f))
    (is (= [2 -2] [(f -7 3) (apply f [7 -3])]))
    (is (= "#<(ar/fn named [a b] (mod a b))>" (pr-str f))))
  (is (= Long/MIN_VALUE ((ar/fn [a] (unchecked-inc a)) Long/MAX_VALUE)))
  (is (= ##Inf ((ar/fn [a b] (/ a b)) 1.0 0.0))))

(def ^:dynamic *offset* 100)
(def twice (ar/fn [v] (* 2 v)))

(defmacro squared [form]
  `(let [v# ~form] (* v# v#)))

(deftest names-resolve-as-in-clojure
  (let [inc (ar/fn [v] (+ v *offset*))
        plus +
        unset nil
        functions [(ar/fn [v] (inc (twice v)))
                   (ar/fn [v] (plus v v v))
                   (ar/fn [v] (let [max 3, when 4] (+ v max when)))
                   (ar/fn [v] (-> v squared (m/floor-div 2) (cond-> (odd? v) dec)))
                   (ar/fn [v] (or unset (Math/abs (- v Integer/MAX_VALUE))))
                   (ar/fn [fault] (let [index 1, M_PI 2, *-*? 3, größe' 4, int 5] (+ fault index M_PI *-*? größe' int)))]]
    (binding [*offset* 1000]
      (is (= [[1014] [21] [14] [23] [2147483640] [22]]
             (map (fn [f] [(f 7)]) functions)
             (batch/run functions [:int] [[7]]))))))

(deftest a-case-can-have-a-clause-for-each-byte
  (let [squares (evaluate `(ar/fn [~'v] (case ~'v ~@(mapcat #(vector % (* % %)) (range 256)) -1)))]
    (is (= [[9 3969 4096 65025 -1]] (batch/run [squares] [:int] [[3] [63] [64] [255] [256]])))))

(deftest long-chains-of-clauses-have-no-nesting
  (let [create-function #(evaluate `(ar/fn [~'v] ~%))
        divisions (fn [n] `(cond ~@(mapcat #(vector `(= ~'v ~%) `(quot ~'v 3)) (range n)) :else -1))
        f (create-function (divisions 70))]
    (is (= [[1 23 -1]] [(map f [3 69 70])] (batch/run [f] [:int] [[3] [69] [70]])))
    (doseq [body [`(case ~'v ~@(mapcat #(vector % (- %)) (range 600)) 1) `(case ~'v ~(range 300) 1 0) (divisions 300)]]
      (is (str/includes? (ar/source (create-function body) :int) "299")))))

(deftest redefining-a-called-function-takes-effect
  (let [f (ar/fn [v] (twice v))
        before (ar/source f :int)]
    (with-redefs [twice (ar/fn [v] (+ v v))]
      (is (str/includes? (ar/source f :int) " + ")))
    (with-redefs [twice f]
      (is (str/includes? (root-cause-message #(ar/source f :int)) "calls itself")))
    (is (= before (ar/source f :int)))))
