(ns cleat.fn-collections-test
  "Tests ar/fn with buffers, vectors, maps and function values, against its host implementation."
  (:require
   [cleat.array :as ar]
   [cleat.core :as cl]
   [cleat.device :as device]
   [cleat.fn.batch :as batch]
   [clojure.test :refer [are deftest is]]))

(deftest a-function-reads-closed-over-buffers
  (let [x (cl/buffer :int [1 4 9 16])
        difference (fn [offset] (ar/fn [i v] (- v (aget x (max 0 (+ i offset))))))]
    (is (= [0 3 5 7] (vec (ar/map-indexed (difference -1) x)) (map-indexed (difference -1) x)))
    (is (thrown? IndexOutOfBoundsException (ar/map-indexed (difference 1) x)))
    (is (thrown-with-msg? IllegalArgumentException #"must be pure" (ar/map (ar/fn [v] (aset x 0 v)) x)))))

(deftest vectors-are-parameters-and-results
  (let [points (cl/buffer :float2 [[1 2] [3 4]])
        lift (ar/fn [[x y :as point]] [y x (reduce + (mapv * point point))])
        result (ar/map lift points)]
    (is (= [:float3 [[2.0 1.0 5.0] [4.0 3.0 25.0]]] [(:type (cl/info result)) (vec result)]))
    (is (= (vec result) (map lift points)))))

(def order-type (cl/struct "Order" [[:unit-price :float] [:quantity :short]]))

(deftest maps-are-parameters-and-results
  (let [orders (cl/buffer order-type [{:unit-price 2.5 :quantity 4} {:unit-price 1 :quantity 0}])
        doubled (ar/map (ar/fn [order] (update order :quantity * 2)) orders)
        summarize (ar/fn [{:keys [unit-price quantity discount] :or {discount 1}}]
                    {:net-total (- (* unit-price quantity) discount) :empty (zero? quantity)})]
    (is (= [order-type [8 0]] [(.type doubled) (vec (ar/map :quantity doubled))]))
    (is (= [{:net-total 19.0 :empty false} {:net-total -1.0 :empty true}]
           (vec (ar/map summarize doubled))
           (map summarize doubled)))))

(deftest a-reducer-combines-vectors
  (let [x (cl/buffer :int [3 -1 7 2])
        extremes (ar/fn [[low-1 high-1] [low-2 high-2]] [(min low-1 low-2) (max high-1 high-2)])
        duplicate (ar/fn [v] [v v])]
    (is (= [-5 7] (ar/map-reduce duplicate extremes [-5 0] x)))
    (is (thrown-with-msg? IllegalArgumentException #"not associative"
                          (ar/map-reduce duplicate (ar/fn [[a b] [c d]] [(- a c) (+ b d)]) [0 0] x)))))

(deftest one-pass-gives-several-buffers
  (let [x (cl/buffer :int [17 -4])
        divide (ar/fn [v d] {:quotient (quot v d) :half (* 0.5 (float v)) :odd? (odd? v)})]
    (is (= {:quotient [3 0] :half [8.5 -2.0] :odd? [true false]} (update-vals (ar/map-unzip divide x 5) vec)))
    (is (= [[17 -4] [34 -8]] (map vec (ar/map-unzip (ar/fn [a b] [a (+ a b)]) x x))))
    (is (thrown-with-msg? ArithmeticException #"Divide by zero" (ar/map-unzip divide x 0)))
    (are [form message] (thrown-with-msg? IllegalArgumentException message form)
      (ar/map-unzip inc x) #"a vector or a map as its result"
      (ar/map-unzip vector x (cl/buffer :int 3)) #"length")))

(deftest method-values-are-functions
  (is (= [2.0 3.0] (vec (ar/map Math/sqrt (cl/buffer :float [4 9])))))
  (is (thrown-with-msg? IllegalArgumentException #"runs only on the host" (ar/map Long/toBinaryString (cl/buffer :long 1)))))

(deftest function-values-and-collections-match-the-host
  (let [count-bits Long/bitCount
        weights [2 3 5]
        apply-twice (ar/fn [f v] (f (f v)))
        functions [(ar/fn [v] (count-bits v))
                   (ar/fn [v] (apply-twice #(* % v) 3))
                   (ar/fn [v] (apply-twice Math/negateExact v))
                   (ar/fn [v] (nth weights v -1))
                   (ar/fn [v] (weights (mod v (count weights))))
                   (ar/fn [v] (let [[a b c] [v 1]] (if (nil? c) (- a b) 0)))
                   (ar/fn [v] (peek (assoc weights (mod v 3) 0)))
                   (ar/fn [v] (:b (if (odd? v) {:a 1 :b v} {:b 2 :a v})))
                   (ar/fn [v] (if (= [v 1] [2 1]) 1 0))
                   (ar/fn [v] (let [a (long-array 3)] (dotimes [i 3] (aset a i (* i v))) (areduce a i sum 0 (+ sum (aget a i)))))
                   (ar/fn [v] (let [a (int-array 1), range (fn [n] [n v])] (doseq [k (range 3)] (aset-int a 0 k)) (aget a 0)))
                   (ar/fn [v] (Long/reverse v))
                   (ar/fn [v] (Float/floatToIntBits (Math/fma (float v) (float 2) (float 1))))
                   (ar/fn [v] (device/random-long 42 v))]
        values [-1 0 2 7]]
    (is (= (for [f functions] (map f values))
           (batch/run functions [:int] (map vector values))))))
