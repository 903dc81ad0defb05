(ns cleat.fn-kernel-test
  "Tests parallel-for against the same computations on the host."
  (:require
   [cleat.array :as ar]
   [cleat.bits :as bits]
   [cleat.core :as cl]
   [cleat.device :as device]
   [cleat.test-bridge :refer [assume]]
   [clojure.string :as str]
   [clojure.test :refer [are deftest is]])
  (:import
   (clojure.lang ExceptionInfo)))

(defn- get-root-message [f]
  (try
    (f)
    "No exception was thrown."
    (catch Exception e
      (ex-message (last (take-while some? (iterate ex-cause e)))))))

(defn- saxpy! [n a x y]
  (cl/parallel-for [i n]
    (aset y i (+ (* a (aget x i)) (aget y i)))))

(deftest a-kernel-takes-buffers-and-java-arrays
  (let [y (cl/buffer :float [10 20 30])
        array (float-array [10 20 30])]
    (is (nil? (saxpy! 3 2.0 (cl/buffer :float [1 2 3]) y)))
    (saxpy! 2 0.5 (float-array [1 2 3]) array)
    (is (= [[12.0 24.0 36.0] [10.5 21.0 30.0]] [(vec y) (vec array)]))))

(deftest an-index-error-has-the-file-and-line-of-the-form
  (let [y (float-array 3)
        error (is (thrown-with-msg? IndexOutOfBoundsException #"fn_kernel_test.clj:23.*x\[2\], but x has length 2"
                                    (saxpy! 3 2.0 (float-array [1 2]) y)))
        ^StackTraceElement frame (first (.getStackTrace ^Throwable error))]
    (is (= ["fn_kernel_test.clj" 23] [(.getFileName frame) (.getLineNumber frame)]))
    (is (= [0.0 0.0 0.0] (vec y)))))

(def next-state (ar/fn [alive? neighbours] (or (= neighbours 3) (and alive? (= neighbours 2)))))

(deftest a-stencil-calls-functions-and-accesses-bit-matrices
  (let [size 70
        cells #{[0 63] [0 64] [0 65] [10 1] [11 2] [12 0] [12 1] [12 2]}
        board (bits/matrix size size cells)
        result (bits/random size size 0.5 1)
        count-neighbours (fn [[row column]]
                           (count (for [dy [-1 0 1], dx [-1 0 1]
                                        :when (and (not= 0 dy dx) (cells [(mod (+ row dy) size) (mod (+ column dx) size)]))]
                                    1)))]
    (cl/parallel-for [column size, row size]
      (let [neighbours (reduce + (for [dy [-1 0 1], dx (range -1 2)
                                       :when (and (not= 0 dy dx) (aget board (mod (+ row dy) size) (mod (+ column dx) size)))]
                                   1))]
        (aset result row column (next-state (aget board row column) neighbours))))
    (is (not (str/includes? (cl/parallel-for-source [i 1] (aset result i i true)) "int64")))
    (is (= (for [row (range size), column (range size)
                 :when (next-state (contains? cells [row column]) (count-neighbours [row column]))]
             [row column])
           (bits/pairs result)))))

(deftest reduce-loops-over-sequences-as-on-the-host
  (let [function (ar/fn [n]
                   [(reduce (fn [sum k] (- k sum)) 1 (range n))
                    (->> (range 1 n 2) (filter #(not= % 3)) (map inc) (reduce *))
                    (reduce + (map * [n 2] [3 n]))
                    (reduce max n (for [a (remove odd? (range n))
                                        :let [square (* a a)]
                                        b (for [n [1 2]] (- n))
                                        :when (< square 20)]
                                    (+ n square b)))])]
    (is (= (map function (range 9)) (vec (ar/map function (ar/iota :int 9))))))
  (is (str/includes? (get-root-message #(eval '(cleat.array/fn [n] (reduce max (range n))))) "needs an initial value")))

(deftest a-call-of-range-gives-the-indices
  (let [values (int-array 6)]
    (cl/parallel-for [column (range 1 3), row 2]
      (aset values (+ column (* 3 row)) (+ column (* 10 row))))
    (is (= [0 1 2 0 11 12] (vec values)))
    (is (str/includes? (get-root-message #(eval '(cleat.core/parallel-for [i (range 0 6 2)] i))) "no step"))))

(deftest a-tiled-product-uses-local-memory-and-barriers
  (let [n 12, tile 4
        a (float-array (map #(mod (* % 7) 11) (range (* n n))))
        b (float-array (map #(mod (* % 5) 13) (range (* n n))))
        c (float-array (* n n))]
    (cl/parallel-for [[column row] {:global [n n] :local [tile tile]}]
      (let [area (* tile tile)
            a-tile (device/local-array :float area)
            b-tile (device/local-array :float area)
            x (device/local-id 0)
            y (device/local-id 1)]
        (loop [start 0, sum 0.0]
          (if (< start n)
            (do (aset a-tile (+ (* y tile) x) (aget a (+ (* row n) start x)))
                (aset b-tile (+ (* y tile) x) (aget b (+ (* (+ start y) n) column)))
                (device/barrier!)
                (let [sum (loop [k 0, sum sum]
                            (if (< k tile)
                              (recur (inc k) (+ sum (* (aget a-tile (+ (* y tile) k)) (aget b-tile (+ (* k tile) x)))))
                              sum))]
                  (device/barrier!)
                  (recur (+ start tile) sum)))
            (aset c (+ (* row n) column) sum)))))
    (is (= (for [row (range n), column (range n)]
             (reduce + (for [k (range n)] (* (aget a (+ (* row n) k)) (aget b (+ (* k n) column))))))
           (vec c)))))

(deftest work-item-functions-follow-the-range
  (let [ids (cl/buffer :long8 16)]
    (cl/parallel-for [[x y z] {:from [0 0 4] :to [2 2 8] :local [1 1 2]}]
      (aset ids (+ x (* 2 y) (* 4 (- z 4)))
            [x y (device/global-id 2) (device/global-size 2) (device/local-id 2)
             (device/local-size 2) (device/group-id 2) (device/group-count 2)]))
    (is (= (for [z (range 4), y (range 2), x (range 2)] [x y (+ z 4) 4 (rem z 2) 2 (quot z 2) 2])
           (vec ids)))))

(deftest atomic-updates-combine-all-work-items
  (let [values (int-array (map #(mod (* % 7919) 101) (range 500)))
        counts (int-array 101)
        results (int-array [1000 -1 -1 0 0 0 0 0])
        total (float-array 1)]
    (cl/parallel-for [i (alength values)]
      (let [value (aget values i)]
        (device/atomic-add! counts value 1)
        (device/atomic-add! total 0 value)
        (device/atomic-min! results 0 value)
        (device/atomic-max! results 1 value)
        (device/atomic-and! results 2 (bit-or value 0x100))
        (device/atomic-or! results 3 value)
        (device/atomic-xor! results 4 value)
        (device/atomic-set! results 5 7)
        (when (zero? (device/atomic-compare-and-exchange! results 6 0 1))
          (device/atomic-add! results 7 1))))
    (is (= (map (frequencies values) (range 101)) (vec counts)))
    (is (== (reduce + values) (first total)))
    (is (= [0 100 0x100 127 (reduce bit-xor values) 7 1 1] (vec results)))))

(deftest random-numbers-equal-those-of-the-host
  (let [seed 0x123456789A
        floats (cl/buffer :float2 20)
        longs (cl/buffer :long2 20)]
    (cl/parallel-for [i 20]
      (aset floats i [(device/uniform-float seed i) (device/normal-float seed i)])
      (aset longs i [(device/random-int seed i) (device/random-long seed i)]))
    (is (= (vec (ar/uniform :float 20 seed)) (map first floats) (map #(device/uniform-float seed %) (range 20))))
    (is (every? #(< (abs %) 1e-5) (map #(- (second %1) (device/normal-float seed %2)) floats (range))))
    (is (= (for [i (range 20)] [(device/random-int seed i) (device/random-long seed i)]) (vec longs)))))

(def particle-type (cl/struct "Particle" [[:position :float2] [:step-count :int] [:history :uchar 3]]))

(deftest structs-are-maps
  (let [particles (cl/buffer particle-type [{:position [1 2] :step-count 0 :history [1 2 3]}
                                            {:position [3 4] :step-count 5 :history [4 5 6]}])
        settings {:velocity [2.0 -1.0] :dt 0.5 :title "unused"}]
    (cl/parallel-for [i (count particles)]
      (let [{:keys [position step-count] :as particle} (aget particles i)]
        (aset particles i (-> particle
                              (assoc :position (mapv #(+ %1 (* (:dt settings) %2)) position (:velocity settings)))
                              (update :history assoc (rem step-count 3) 255)
                              (update :step-count inc)))))
    (is (= [{:position [2.0 1.5] :step-count 1 :history [255 2 3]}
            {:position [4.0 3.5] :step-count 6 :history [4 5 255]}]
           (vec particles)))))

(defn- divide-checked! [dividend divisors]
  (let [results (byte-array (count divisors))
        divisors (long-array divisors)]
    (cl/parallel-for [i (alength divisors)]
      (let [divisor (aget divisors i)
            half (* 0.5 (float divisor))]
        (assert (not= divisor 13))
        (when (< divisor -1)
          (throw (ex-info "negative divisor" {:index i :half half})))
        (aset results i (inc (quot dividend divisor)))))
    (vec results)))

(deftest errors-become-the-exceptions-of-clojure
  (let [large (bit-shift-left 1 40)]
    (is (= [3 5] (divide-checked! large [(quot large 2) (quot large 4)])))
    (are [dividend divisor message] (thrown-with-msg? ArithmeticException message (divide-checked! dividend [divisor]))
      large 0 #"fn_kernel_test.clj:\d+.*\(quot dividend divisor\): Divide by zero"
      Long/MAX_VALUE 1 #"\(inc \(quot dividend divisor\)\): long overflow"
      large 1 #"Value out of range for char")
    (is (thrown-with-msg? AssertionError #"Assert failed: \(not= divisor 13\)" (divide-checked! large [13])))
    (is (= {:index 1 :half -2.5} (ex-data (is (thrown? ExceptionInfo (divide-checked! large [large -5]))))))))

(deftest loops-with-several-exits-and-recurs-match-the-host
  (let [sorted (long-array (range 0 300 7))
        search (ar/fn [k]
                 (loop [low 0, high (alength sorted)]
                   (if (< low high)
                     (let [middle (quot (+ low high) 2)
                           value (aget sorted middle)]
                       (cond
                         (< value k) (recur (inc middle) high)
                         (> value k) (recur low middle)
                         :else middle))
                     (- -1 low))))
        fibonacci (ar/fn [n] (loop [[a b] [0 1], c 0, d 1, k n] (if (pos? k) (recur [b (+ a b)] d c (dec k)) (+ a c))))
        results (cl/buffer :long2 60)]
    (cl/parallel-for [i 60]
      (aset results i [(search (* i 5)) (fibonacci i)]))
    (is (= (for [i (range 60)] [(java.util.Arrays/binarySearch sorted (long (* i 5))) (fibonacci i)])
           (vec results)))))

(deftest float-kernels-have-no-doubles-and-sizes-do-not-change-them
  (let [x (float-array 1)
        get-source (fn [width height]
                     (cl/parallel-for-source [column width, row height]
                       (dotimes [k height]
                         (aset x (+ (* row width) column) (* 0.1 (+ column k) (aget x k))))))]
    (is (not (re-find #"double|overflow" (get-source 10 10))))
    (is (= (get-source 10 10) (get-source 5000 70000)))
    (is (str/includes? (get-source 20000000 1) "double"))))

(deftest a-kernel-that-only-writes-floats-computes-with-doubles
  (assume (contains? (.extensions (cl/device)) "cl_khr_fp64") "The device has no fp64.")
  (let [result (float-array 1)
        offset 1e9]
    (cl/parallel-for [i 1]
      (aset result i (- (+ offset 0.25) offset)))
    (is (= [0.25] (vec result)))))

(deftest a-deep-loop-nest-compiles
  (let [nest (reduce (fn [body index] (list `dotimes [index 'n] body)) '(aset x 0 1) (repeatedly 24 gensym))]
    (is (string? ((eval `(fn [~'x ~'n] (cl/parallel-for-source [~'_ 1] ~nest))) (int-array 1) 2)))))

(deftest invalid-kernels-are-rejected-with-the-form
  (let [x (int-array 4)
        y (float-array 4)
        items (vec (range 100))]
    (are [body message] (str/includes? (get-root-message #(cl/parallel-for-source [i 4] body)) message)
      (aset x i 0.5) "parallel-for cannot compile (aset x i 0.5): it needs an integer"
      (aget x (aget y i)) "it needs an integer, but gets a float"
      (aget items i) "items must be a buffer or a primitive array, but is a collection that exceeds 64"
      (aget x i i) "it needs a bit matrix"
      (aget (if (odd? i) x y) 0) "sometimes the array x and sometimes the array y"
      (device/local-array :float i) "the length must be a constant"
      (int-array 0) "the length must be from 1"
      (long-array 3000) "at most 16384 bytes in all, but have 24000"
      (device/local-id 1) "the dimension must be a constant from 0 to 0"
      (device/atomic-or! y 0 1) "it needs integers of 32 or 64 bits, but the elements of y are float"
      (when (odd? i) (device/barrier!)) "barrier")
    (is (str/includes? (get-root-message #(cl/parallel-for [i [2 2]] (aset x i 1))) "one dimension for each")))
  (are [bindings] (str/includes? (get-root-message #(eval (list `cl/parallel-for 'bindings))) "bindings must be")
    [] [i] [a 1, b 1, c 1, d 1] [[a] 1, b 1]))
