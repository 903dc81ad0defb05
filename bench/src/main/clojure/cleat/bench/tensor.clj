(ns cleat.bench.tensor
  "The Clojure side of the tensor workloads."
  (:require
   [cleat.tensor :as t]))

(set! *warn-on-reflection* true)

(defn- compute-softmax [x]
  (let [exponentials (t/exp (t/- x (t/max x {:axis 1 :keepdims true})))]
    (t// exponentials (t/sum exponentials {:axis 1 :keepdims true}))))

(defn- compute-stencil [x]
  (let [center (t/slice x [1 -1] [1 -1])
        neighbors (t/+ (t/slice x [2 nil] [1 -1])
                       (t/slice x [0 -2] [1 -1])
                       (t/slice x [1 -1] [2 nil])
                       (t/slice x [1 -1] [0 -2]))]
    (t/+ center (t/* (t/- neighbors (t/* center 4)) 0.1))))

(defn- find-nearest [x centroids]
  (-> (t/- (t/expand-dims x 1) centroids)
      (t/pow 2)
      (t/sum {:axis 2})
      (t/argmin {:axis 1})))

(defn- compute-haversine [a b]
  (-> (t/pow (t/sin (t// (t/- a 0.7) 2)) 2)
      (t/+ (t/* (t/cos a) 0.76 (t/pow (t/sin (t// (t/- b 0.2) 2)) 2)))
      t/sqrt
      t/asin
      (t/* 12742)))

(def ^:private expressions
  {"standardize" #(t// (t/- % (t/mean % {:axis 0})) (t/std % {:axis 0}))
   "softmax" compute-softmax
   "stencil" compute-stencil
   "nearest" find-nearest
   "haversine" compute-haversine
   "sum" t/sum
   "sum0" #(t/sum % {:axis 0})
   "sum1" #(t/sum % {:axis 1})
   "argmax0" #(t/argmax % {:axis 0})
   "argmax1" #(t/argmax % {:axis 1})
   "cumsum0" #(t/cumulative-sum % {:axis 0})
   "cumsum1" #(t/cumulative-sum % {:axis 1})
   "symmetrize" #(t/+ % (t/transpose %))})

(defn create-call
  "Returns a function that evaluates an expression of TensorWorkloads.java to a new buffer."
  [expression-name inputs]
  (let [expression (expressions expression-name)]
    #(t/->buffer (apply expression inputs))))

(defn get-values
  "Returns the values of a top-k or of a reduction by key."
  [result]
  (:values result))
