(ns cleat.tensor-test
  "Tests the Clojure API of tensors. The Java tests cover the operations themselves."
  (:require
   [cleat.array :as ar]
   [cleat.core :as cl]
   [cleat.repl :refer [view]]
   [cleat.tensor :as t]
   [clojure.string :as str]
   [clojure.test :refer [are deftest is]])
  (:import
   (java.nio FloatBuffer)))

(defn- create-matrix []
  (t/tensor :float [[1 2 3] [4 5 6]]))

(deftest creates-tensors-from-each-kind-of-data
  (are [type values x] (= [type values] [(t/dtype x) (t/->clj x)])
    :long [[1 2] [3 4]] (t/tensor [[1 2] [3 4]])
    :bool [true false] (t/tensor (list true false))
    :int [[0 1] [2 3]] (t/tensor :int (range 4) [2 -1])
    :float [[1.0] [2.0]] (t/tensor (float-array [1 2]) [2 1])
    :float [1.0 2.0] (t/tensor :float (FloatBuffer/wrap (float-array [1 2])))
    :short [[7 8]] (t/tensor (cl/buffer :short [7 8]) [1 2])
    :float [7.0] (t/tensor :float (cl/buffer :short [7]))
    :float 2.5 (t/tensor :float 2.5)
    :long [2 3] (t/arange 2 4)
    :float [2.0 3.0] (t/arange :float 2 4)
    :long [] (t/arange 0))
  (is (= [0.0 0.5] (t/->clj (t/arange 0 1 0.5)))))

(deftest operands-can-be-numbers-and-vectors
  (let [x (create-matrix)]
    (is (= [[0.5 -1.0 -2.5] [-2.5 -4.0 -5.5]] (t/->clj (t/- 2 x [0.5 1 1.5]))))
    (is (= [:float :float :float] (map t/dtype [(t// 1 x) (t/where [true false true] x 0.5) (t/map + x 0.5)])))
    (let [differences (t/map - 1 x)]
      (is (= [:float [[0.0 -1.0 -2.0] [-3.0 -4.0 -5.0]]] [(t/dtype differences) (t/->clj differences)])))
    (is (= [[1 4 9] [16 25 36]] (t/->clj (t/map (ar/fn [v] (long (* v v))) x))))))

(deftest options-and-slices-give-the-expected-shapes
  (let [x (create-matrix)]
    (are [shape tensor] (= shape (t/shape tensor))
      [] (t/sum x)
      [3] (t/mean x {:axis 0})
      [1 1] (t/argmax x {:keepdims true})
      [2 1] (t/var x {:axis [-1] :keepdims true :correction 1})
      [2 3] (t/max x {:axis []})
      [7] (t/cumulative-sum x {:include-initial true})
      [2 3] (t/cumulative-prod x {:axis 0})
      [3] (t/slice x -1)
      [2 2 1] (t/slice x :all [nil nil -2] :new)
      [2] (t/slice x :rest 0)
      [4 3] (t/concat [x x])
      [2 3 2] (t/stack [x x] {:axis -1})
      [12] (t/repeat x 2)
      [2 6] (t/tile x 2)
      [2 3] (t/roll x 1 {:axis 1})
      [2 3] (t/clip (t/flip x) nil 1)
      [2 0] (t/take x [] {:axis 1})
      [2 1] (t/diff x {:n 2})
      [2 3] (t/squeeze (t/expand-dims x [0 -1]))
      [3 2] (t/permute-dims (t/tril x) [1 0])
      [2 2] (t/matmul x (t/transpose x))
      [3 3] (t/tensordot x x [0 0])
      [2] (t/vecdot x [1 2 3])
      [2 4] (t/eye :int 2 {:columns 4})
      [3 5] (first (t/meshgrid (t/arange :int 3) (t/linspace :float 0 1 5))))))

(deftest tensors-print-draw-and-outlive-scopes
  (let [[x] (cl/with-scope [(t/tensor (cl/buffer :int [1 2]))])]
    (is (= "tensor([1, 2], dtype=int)" (pr-str x)))
    (is (= [1 2] (vec (t/->buffer x)) (vec (t/->array x))))
    (is (= (str (view x :table)) (str (view (cl/buffer :int [1 2]) :table))))
    (is (str/includes? (t/explain (t/sqrt x)) "sqrt"))))

(deftest kernels-read-tensors
  (let [x (t/transpose (create-matrix))
        y (cl/buffer :float 6)]
    (cl/parallel-for [i 6] (aset y i (aget x i)))
    (is (= [1.0 4.0 2.0 5.0 3.0 6.0] (vec y)))
    (is (thrown-with-msg? RuntimeException #"read-only" (cl/parallel-for [i 6] (aset x i (aget y i)))))))

(deftest invalid-arguments-are-named
  (let [x (create-matrix)]
    (are [form message] (thrown-with-msg? IllegalArgumentException message form)
      (t/+ x [1 2]) #"\[2, 3\].*\[2\]"
      (t/+ x "1") #"must be a tensor"
      (t/sum x {:axes 0}) #"only the keys \[:axis :keepdims\]"
      (t/tensor :float nil) #"values must be"
      (t/sum x 0) #"opts must be a map"
      (t/reshape x [1.5]) #"shape must be an integer"
      (t/slice x [1]) #"Each item must be"
      (t/tensor :int [[1 2] [3]]) #"rectangular")))

(deftest sorts-selects-and-groups
  (let [x (t/tensor :float [[3 1 3] [4 6 5]])
        ->values #(update-vals % t/->clj)]
    (is (= [[4.0 6.0 5.0] [3.0 1.0 3.0]] (t/->clj (t/sort x {:axis 0 :descending true}))))
    (is (= [[1 0 2] [0 2 1]] (t/->clj (t/argsort x))))
    (is (= {:values [[3.0] [6.0]] :indices [[0] [1]]} (->values (t/top-k x 1))))
    (is (= {:values [[1.0] [4.0]] :indices [[1] [0]]} (->values (t/top-k x 1 {:largest false}))))
    (is (= 2 (t/->clj (t/searchsorted (t/slice x 0 [1 nil]) 3 {:side :right}))))
    (is (= {:values [1.0 3.0] :counts [1 2]} (->values (t/unique-counts (t/slice x 0)))))
    (is (= [1 0 1] (t/->clj (:inverse-indices (t/unique-all (t/slice x 0))))))
    (is (= {:keys [7] :values [[7.0 7.0 8.0]]} (->values (t/reduce-by-key + [7 7] x))))
    (is (= [5.0 6.0] (t/->clj (:values (t/reduce-by-key (ar/fn [_ b] b) [0 1 0] (t/slice x 1))))))
    (is (thrown-with-msg? IllegalArgumentException #"not associative"
          (t/reduce-by-key (ar/fn [a b] (- a b)) [0 0] x)))
    (is (= [3.0 1.0 5.0] (t/->clj (t/scatter-add (t/slice x 0) [2 2] 1))))))

(deftest reads-and-writes-files
  (let [file (doto (java.io.File/createTempFile "table" ".data") .deleteOnExit)]
    (spit file "name:a:b\nann:1,5:2\n")
    (let [{:keys [columns data]} (t/read-csv file {:separator ":" :decimal \, :columns [:b 1] :type :float})]
      (is (= [["b" "a"] [[2.0 1.5]]] [columns (t/->clj data)]))
      (t/write-npy! data file {:big-endian true})
      (is (= [[2.0 1.5]] (t/->clj (t/read-npy file)))))))
