(ns cleat.array-test
  "Tests the Clojure API of the array algorithms. The Java tests cover the algorithms themselves."
  (:require
   [cleat.array :as ar]
   [cleat.core :as cl]
   [cleat.impl.fn.associative :as associative]
   [cleat.impl.fn.function :as function]
   [cleat.test-bridge :refer [assume]]
   [clojure.test :refer [are deftest is]])
  (:import
   (dev.cleat Type)
   (dev.cleat.array Fn Pipeline)))

(def numbers (mapv #(- (mod (* % 7919) 1009) 500) (range 1000)))

(defn- int-buffer [values]
  (cl/buffer :int values))

(deftest maps-take-buffers-numbers-and-the-index
  (let [x (cl/buffer :float [1 2 3])
        y (cl/buffer :float [10 20 30])
        axpy (ar/fn [a x y] (+ (* a x) y))]
    (is (= [12.0 24.0 36.0] (vec (ar/map axpy 2.0 x y))))
    (is (= [10.5 21.0 31.5] (vec (ar/map axpy 0.5 x y))))
    (is (= :float (:type (cl/info (ar/map axpy 2.0 x y)))))
    (is (= [10.0 22.0 36.0] (vec (ar/map-indexed axpy x y))))
    (is (identical? y (ar/map! y + x y)))
    (is (= [11.0 22.0 33.0] (vec y)))))

(deftest arithmetic-errors-throw-from-the-call
  (let [x (cl/buffer :long [1 0 Long/MAX_VALUE])
        f (ar/fn [v k] (quot (+ v k) v))]
    (is (thrown-with-msg? ArithmeticException #"Divide by zero" (ar/map f x 0)))
    (is (thrown-with-msg? ArithmeticException #"overflow" (ar/map f (cl/slice x 2) 1)))))

(deftest a-throw-gives-its-own-exception-and-values
  (let [f (ar/fn [v] (if (neg? v) (throw (ex-info "negative" {:value v})) v))]
    (is (= {:value -7} (try (ar/map f (int-buffer [1 -7 -8])) (catch clojure.lang.ExceptionInfo e (ex-data e)))))))

(deftest closed-over-java-arrays-are-read-and-checked
  (let [table (int-array [5 6])
        look-up (ar/fn [i] (aget table i))]
    (is (= [6 5] (vec (ar/map look-up (int-buffer [1 0])))))
    (is (thrown-with-msg? IndexOutOfBoundsException #"array_test.clj:\d+.*element 1 accesses table\[2\]"
                          (ar/map look-up (int-buffer [1 2]))))))

(deftest an-index-range-is-a-source
  (is (= (reduce + (range 1000)) (ar/sum (ar/index-range 1000))))
  (is (= [1 3] (vec (ar/filter odd? (ar/index-range 5))))))

(deftest filters-take-several-buffers
  (let [x (int-buffer [1 5 3])
        y (int-buffer [2 2 4])]
    (is (= [[1 3] [5]] [(vec (ar/filter < x y)) (vec (ar/remove < x y))]))))

(deftest a-ratio-is-an-operand
  (is (= [0.5 1.5] (vec (ar/map * (cl/buffer :float [1 3]) 1/2)))))

(deftest whole-buffer-functions-take-eductions
  (let [odds (ar/eduction (ar/remove even?) (int-buffer numbers))
        expected (remove even? numbers)]
    (is (= (sort expected) (vec (ar/sort odds))))
    (is (= (reduce + (map * expected expected)) (ar/dot odds odds)))
    (is (= (take 2 expected) (vec (ar/gather odds (ar/index-range 2)))))))

(deftest filters-use-clojure-truthiness
  (is (= (remove even? numbers) (vec (ar/remove even? (int-buffer numbers)))))
  (is (= [0 1] (vec (ar/filter (ar/fn [v] (when (>= v 0) v)) (int-buffer [-1 0 1]))))))

(deftest init-is-combined-once
  (let [x (int-buffer numbers)
        empty-buffer (int-buffer [])]
    (is (= (reduce + 5 numbers) (ar/reduce + 5 x)))
    (is (= (reduce + numbers) (ar/reduce + x) (ar/reduce #'+ x) (ar/sum x)))
    (is (= (reduce max numbers) (ar/reduce max x) (ar/reduce ar/max 0 x) (ar/max x)))
    (is (= -900 (ar/reduce min -900 x)))
    (is (= [0 7] [(ar/reduce + empty-buffer) (ar/reduce max 7 empty-buffer)]))
    (is (thrown-with-msg? IllegalArgumentException #"requires an init" (ar/reduce max empty-buffer)))
    (is (= [6 2 180] (let [x (int-buffer [12 -18])] [(ar/reduce ar/gcd x) (ar/reduce ar/gcd 4 x) (ar/reduce ar/lcm 5 x)])))))

(deftest a-reducer-need-not-commute
  (let [latest-odd (ar/fn [a b] (if (odd? b) b a))
        x (int-buffer numbers)]
    (is (= (reduce latest-odd 1 numbers) (ar/reduce latest-odd 1 x)))))

(deftest a-non-associative-reducer-is-rejected
  (let [x (int-buffer [1 2 3])
        search-key 4242]
    (are [f] (thrown-with-msg? IllegalArgumentException #"not associative.*map-reduce" (ar/reduce f 0 x))
      (ar/fn [acc v] (+ acc (* v v)))
      (ar/fn [acc v] (max acc (abs v)))
      (ar/fn [acc v] (if (= v search-key) (inc acc) acc))
      (ar/fn [acc v] (+ acc (if (> v 5000000) 1 0)))
      (ar/fn [a b] (* 0.5 (+ a b)))
      -)
    (is (thrown-with-msg? IllegalArgumentException #"not associative" (ar/scan - x)))
    (is (thrown-with-msg? IllegalArgumentException #"gives a number" (ar/reduce < x)))))

(deftest associative-reducers-are-accepted-despite-rounding-and-loops
  (let [p 1000003]
    (are [f type] (= :ran (associative/run-checked (function/->function f) (ar/eduction identity (cl/buffer type 1)) (constantly :ran)))
      (ar/fn [a b] (mod (* a b) p)) Type/LONG
      (ar/fn [a b] (cond (= a b) a (> a b) (recur (- a b) b) :else (recur a (- b a)))) Type/INT
      (ar/fn [a b] (if (> (abs b) (abs a)) b a)) Type/FLOAT
      (ar/fn [a b] (Math/sqrt (+ (* a a) (* b b)))) Type/FLOAT
      (ar/fn [a b] (Math/log (+ (Math/exp a) (Math/exp b)))) Type/FLOAT
      (ar/fn [a b] (float (* a b))) Type/FLOAT
      (ar/fn [a b] (- (+ a b) (* a b))) Type/FLOAT
      bit-xor Type/UCHAR)))

(deftest a-reducer-that-skips-nans-never-loses-elements
  (let [nan-sum (ar/fn [acc v] (if (NaN? v) acc (+ acc v)))
        maximum (ar/fn [best v] (if (> v best) v best))
        finite-sum (ar/fn [acc v] (if (Double/isFinite v) (+ acc v) acc))]
    (doseq [type [:float :half]
            [f special] [[nan-sum ##NaN] [maximum ##NaN] [finite-sum ##Inf] [finite-sum ##-Inf]]
            run [#(ar/reduce f 0.0 %) #(ar/scan f %)]]
      (is (thrown-with-msg? IllegalArgumentException (re-pattern (str "one is " (pr-str special) ".*not associative"))
                            (run (cl/buffer type [special 1 2])))))
    (is (= 3.0 (ar/transduce (ar/remove NaN?) nan-sum 0.0 (cl/buffer :float [##NaN 1 2]))))
    (is (= ##Inf (ar/reduce maximum (cl/buffer :float [1 ##Inf 2]))))
    (is (NaN? (ar/reduce (ar/fn [a b] (+ a b)) (cl/buffer :float [1 ##NaN 2]))))
    (is (thrown? ArithmeticException (ar/map-reduce (ar/fn [v] (float (quot 1 v))) maximum 0.0 (int-buffer [0]))))))

(deftest associativity-is-tested-only-within-the-element-range
  (is (= 255 (ar/reduce (ar/fn [a b] (min 255 (+ a b))) (cl/buffer :uchar [200 100 3]))))
  (is (= [5 4 0] (vec (ar/scan (ar/fn [a b] (rem (+ a b) 7)) (cl/buffer :uint [5 6 3]))))))

(deftest init-needs-a-value-for-each-vector-lane
  (let [x (cl/buffer :float2 [[1 2]])]
    (is (= [11.0 22.0] (ar/reduce + [10 20] x)))
    (are [init] (thrown-with-msg? IllegalArgumentException #"each of 2 lanes" (ar/reduce + init x))
      [0] nil)))

(deftest an-eduction-preserves-booleans
  (let [positive (ar/eduction (ar/map pos?) (int-buffer [3 -1]))]
    (is (= [1 0] (vec (ar/map (ar/fn [b] (if b 1 0)) positive))))
    (is (= [7 1] (vec (ar/map-indexed (ar/fn [i b n] (if b n i)) positive 7))))
    (is (= 1 (count (ar/filter true? positive)) (ar/sum positive)))))

(deftest a-stored-mask-is-boolean
  (let [x (int-buffer [3 -1 2])
        mask (ar/map pos? x)]
    (is (= [:bool [true false true]] [(:type (cl/info mask)) (vec mask)]))
    (is (= [3 0 2] (vec (ar/map (ar/fn [m v] (if m v 0)) mask x))))
    (is (= [2 12] [(ar/sum mask) (ar/reduce + 10 mask)]))
    (is (= [false false 0] [(ar/min mask) (ar/reduce min true mask) (ar/reduce min 1 mask)]))
    (is (false? (ar/reduce (ar/fn [a b] (and a b)) mask)))
    (is (= [true false] (vec (cl/buffer (boolean-array [true false])))))
    (are [form message] (thrown-with-msg? IllegalArgumentException message form)
      (ar/map * mask x) #"may get false. \(if b 1 0\)"
      (ar/reduce (ar/fn [a b] (not (and a b))) mask) #"not associative"
      (ar/reduce (ar/fn [a _] (if a 1 0)) mask) #"cannot reduce booleans"
      (cl/buffer :bool [0 1]) #"needs true or false, but got 0")))

(defn- has-fp64? []
  (contains? (.extensions (cl/device)) "cl_khr_fp64"))

(deftest large-integer-operands-keep-their-precision-with-floats
  (assume (has-fp64?) "The device has no fp64.")
  (let [x (cl/buffer :float [0.5])
        scale 0.001]
    (is (= [1700000000123.5] (vec (ar/map + x 1700000000123))))
    (is (= [(+ (* scale 1700000000123) 0.5)] (vec (ar/map (ar/fn [v t] (+ (* scale t) v)) x 1700000000123))))
    (is (= 1700000000123.5 (ar/reduce + 1700000000123 x)))))

(deftest a-device-without-fp64-names-the-cause-and-the-fix
  (assume (not (has-fp64?)) "The device has fp64.")
  (let [n (int-buffer [3])
        x (cl/buffer :float [0.5])]
    (are [form] (thrown-with-msg? IllegalArgumentException #"no double precision.*\(float n\)" form)
      (ar/map (ar/fn [a] (* 0.5 a)) n)
      (ar/map (ar/fn [a] (long (* 0.5 a))) n)
      (ar/map < x n)
      (ar/map + x 1700000000123))
    (is (= [1.5] (vec (ar/map (ar/fn [a] (* 0.5 (float a))) n))))))

(deftest a-function-is-rejected-as-a-chain
  (are [f] (thrown-with-msg? IllegalArgumentException #"A chain is" (ar/collect f (int-buffer [1])))
    inc + (ar/fn [a b] a)))

(deftest a-device-function-is-an-ordinary-function-on-the-host
  (let [greater (with-meta (ar/fn [a b] (> a b)) {:order :falling})]
    (is (= [3 2 1] (sort greater [2 3 1])))
    (is (= {:order :falling} (meta greater)))
    (is (= [true] (vec (ar/map greater (int-buffer [2]) 1))))
    (is (= 4 (.call ^Callable (ar/fn [] 4))))))

(deftest the-check-for-associativity-follows-closed-over-values
  (let [weighted (fn [k] (ar/reduce (ar/fn [a b] (+ (* k a) b)) (cl/buffer :long [1 2 3])))]
    (is (= 6 (weighted 1)))
    (is (thrown-with-msg? IllegalArgumentException #"not associative" (weighted 2)))))

(deftest a-chain-means-the-same-on-the-device-and-the-host
  (let [x (int-buffer numbers)
        chain (comp (ar/remove zero?) (ar/map (ar/fn [v] (quot 1000 v))) (ar/filter odd?))
        expected (into [] chain numbers)]
    (is (= expected (->> numbers (remove zero?) (map #(quot 1000 %)) (filter odd?))))
    (is (= (reduce + 1 expected) (ar/transduce chain + 1 x)))
    (is (= (reduce + expected) (ar/transduce chain + x) (ar/sum (ar/eduction chain x))))
    (is (= (reduce + (map #(* % 3) expected)) (ar/map-reduce * + 0 (ar/eduction chain x) 3)))
    (is (= (count expected) (ar/count (ar/eduction chain x))))
    (is (= expected (vec (ar/collect chain x))))))

(deftest a-chain-preserves-booleans-between-steps
  (let [chain (comp (ar/map (ar/fn [v] (when (not= v 0) (pos? v))))
                    (ar/remove number?)
                    (ar/map not)
                    (ar/map (ar/fn [b] (if b 10 20))))]
    (is (= [20 10 10] (into [] chain [1 -2 0]) (vec (ar/collect chain (int-buffer [1 -2 0])))))))

(deftest fused-reductions-take-several-buffers
  (let [x (int-buffer numbers)
        squares (reduce + (map * numbers numbers))]
    (is (= squares (ar/map-reduce * + 0 x x) (ar/transduce (ar/map *) + x x) (ar/transduce (ar/map *) + 0 x x) (ar/dot x x)))))

(deftest scans-and-arg-extrema-return-the-expected-values
  (let [x (int-buffer [3 1 4 1])]
    (is (= [3 4 8 9] (vec (ar/scan + x))))
    (is (= [10 13 14 18] (vec (ar/exclusive-scan + 10 x))))
    (is (= [1 1 2] [(ar/min x) (ar/argmin x) (ar/argmax x)]))))

(deftest the-type-option-sets-the-result-type-of-a-scan
  (let [x (int-buffer [3 1 4 1])
        type-and-elements (juxt (comp :type cl/info) vec)]
    (is (= [:int [3 4 8 9]] (type-and-elements (ar/scan + x {:type :int}))))
    (is (= [:int [10 13 14 18]] (type-and-elements (ar/exclusive-scan + 10 x {:type :int}))))
    (is (thrown? ArithmeticException (ar/scan + (int-buffer [Integer/MAX_VALUE 1]) {:type :int})))
    (is (thrown-with-msg? IllegalArgumentException #":typ\b" (ar/scan + x {:typ :int})))))

(deftest sorting-indexing-and-histograms-return-the-expected-buffers
  (let [x (int-buffer [3 1 1 3 2])]
    (is (= [1 1 2 3 3] (vec (ar/sort x))))
    (is (= [1 2 4 0 3] (vec (ar/argsort x))))
    (is (= [[1 1 2 3 3] [1 2 4 0 3]] (map vec (ar/sort-by-key x (cl/buffer :long (range 5))))))
    (is (= [0 3 4 1 2] (vec (ar/argsort x {:descending true}))))
    (is (= [3 3 2 1 1] (vec (ar/sort x {:descending true}))))
    (is (= {:values [3 3] :indices [0 3]} (update-vals (ar/top-k x 2) vec)))
    (is (= [1] (vec (:indices (ar/top-k x 1 {:largest false})))))
    (is (= [5 2 2 5 3] (vec (ar/searchsorted (ar/sort x) x {:side :right}))))
    (is (= {:keys [1 2 3] :values [2 2 6]} (update-vals (ar/reduce-by-key + x x) vec)))
    (is (= [0 2 2 6] (vec (ar/scatter-add! (cl/buffer :int 4) x x))))
    (is (= [1 2 3] (vec (ar/unique x))))
    (is (= [3 1 3 2] (vec (ar/dedupe x))))
    (is (= [2 3] (vec (ar/gather x (int-buffer [4 0])))))
    (is (= [8 0 7] (vec (ar/scatter! (cl/buffer :int 3) (int-buffer [2 0]) (int-buffer [7 8])))))
    (is (= [0 2 1 2] (vec (ar/histogram 4 x))))
    (is (= [2 3] (vec (ar/histogram 2 0 4 x))))))

(deftest generators-and-conversions-return-the-expected-buffers
  (is (= [0 1 2] (vec (ar/iota :int 3))))
  (is (= [10 8 6] (vec (ar/iota :int 3 10 -2))))
  (is (= [1 -2] (vec (ar/convert :int (cl/buffer :float [1.9 -2.9])))))
  (is (= [[6] [36]] (for [f [ar/gcd ar/lcm]] (vec (f (int-buffer [12]) (int-buffer [18]))))))
  (is (every? #(and (<= 0 %) (< % 1)) (ar/uniform :float 100 1)))
  (is (some neg? (ar/normal :float 100 1)))
  (is (not= (vec (ar/uniform :float 100 1)) (vec (ar/uniform :float 100 2)))))

(deftest functions-pass-between-java-and-clojure
  (let [x (int-buffer [1 2])]
    (is (= [2 3] (vec (.toBuffer (.map (Pipeline/of x (make-array dev.cleat.Buffer 0)) ^Fn (ar/fn [v] (inc v)))))))
    (is (= [1 1] (vec (ar/map (Fn/of Type/INT "v -> popcount(v)" (object-array 0)) x))))))

(deftest a-build-failure-throws-ex-info
  (is (= :cleat/build-failure
         (try
           (ar/map (Fn/of Type/INT "v -> missing" (object-array 0)) (int-buffer [1]))
           (catch clojure.lang.ExceptionInfo e (:type (ex-data e)))))))

(deftest invalid-arguments-throw-with-advice
  (let [x (int-buffer [1 2])]
    (are [form message] (thrown-with-msg? IllegalArgumentException message form)
      (ar/map #(* % %) x) #"runs only on the host.*ar/fn"
      (ar/reduce str x) #"clojure.core/str runs only on the host"
      (ar/filter x x) #"Expected a function"
      (ar/map inc [1 2]) #"An operand is a buffer.*\[1 2\]"
      (ar/map + 1 2) #"One operand must be a buffer"
      (ar/sum [1 2]) #"x must be a buffer"
      (ar/transduce (comp (ar/map inc) (filter odd?)) + 0 x) #"A chain is")))
