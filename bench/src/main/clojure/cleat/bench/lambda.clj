(ns cleat.bench.lambda
  "The algorithms of dev.cleat.bench.lambda.Algorithm in Clojure. Each runs on buffers and on Java arrays."
  (:require
   [cleat.array :as ar]
   [cleat.core :as cl]
   [cleat.device :as device]
   [clojure.math :as math]))

(set! *warn-on-reflection* true)

(def ^:private ^:const tile-size 16)
(def ^:private ^:const bin-count 256)
(def ^:private ^:const max-iteration-count 250)
(def ^:private ^:const softening 0.01)
(def ^:private ^:const interest-rate 0.02)
(def ^:private ^:const volatility 0.3)

(defn- run-saxpy! [n a x y]
  (cl/parallel-for [i n]
    (aset y i (+ (* a (aget x i)) (aget y i)))))

(defn- run-stencil! [n in out]
  (cl/parallel-for [column n, row n]
    (when (and (< 0 column (dec n)) (< 0 row (dec n)))
      (let [i (+ (* row n) column)]
        (aset out i (* 0.2 (+ (aget in i) (aget in (dec i)) (aget in (inc i))
                              (aget in (- i n)) (aget in (+ i n)))))))))

(defn- run-mandelbrot! [n counts]
  (let [step (float (/ 3.0 n))]
    (cl/parallel-for [column n, row n]
      (let [real (- (* (float column) step) 2.0)
            imaginary (- (* (float row) step) 1.5)]
        (loop [x 0.0, y 0.0, iteration 0]
          (if (and (< iteration max-iteration-count) (<= (+ (* x x) (* y y)) 4.0))
            (recur (+ (- (* x x) (* y y)) real) (+ (* 2.0 x y) imaginary) (inc iteration))
            (aset counts (+ (* row n) column) iteration)))))))

(defn- run-n-body! [n bodies accelerations]
  (cl/parallel-for [i n]
    (let [x (aget bodies (* 4 i))
          y (aget bodies (+ (* 4 i) 1))
          z (aget bodies (+ (* 4 i) 2))]
      (loop [j 0, ax 0.0, ay 0.0, az 0.0]
        (if (< j n)
          (let [dx (- (aget bodies (* 4 j)) x)
                dy (- (aget bodies (+ (* 4 j) 1)) y)
                dz (- (aget bodies (+ (* 4 j) 2)) z)
                inverse (device/rsqrt (+ (* dx dx) (* dy dy) (* dz dz) softening))
                scale (* (aget bodies (+ (* 4 j) 3)) inverse inverse inverse)]
            (recur (inc j) (+ ax (* scale dx)) (+ ay (* scale dy)) (+ az (* scale dz))))
          (do (aset accelerations (* 3 i) (/ ax (float n)))
              (aset accelerations (+ (* 3 i) 1) (/ ay (float n)))
              (aset accelerations (+ (* 3 i) 2) (/ az (float n)))))))))

(def ^:private normal-cdf
  "Abramowitz and Stegun, formula 26.2.17."
  (ar/fn [d]
    (let [k (/ 1.0 (+ 1.0 (* 0.2316419 (abs d))))
          series (+ -1.821256 (* k 1.3302745))
          series (* k (+ 0.31938154 (* k (+ -0.35656378 (* k (+ 1.7814779 (* k series)))))))
          tail (* 0.3989423 (math/exp (* -0.5 d d)) series)]
      (if (pos? d) (- 1.0 tail) tail))))

(defn- run-black-scholes! [n spots strikes years prices]
  (cl/parallel-for [i n]
    (let [spot (aget spots i)
          strike (aget strikes i)
          maturity (aget years i)
          deviation (* volatility (math/sqrt maturity))
          drift (* (+ interest-rate (* 0.5 volatility volatility)) maturity)
          d (/ (+ (math/log (/ spot strike)) drift) deviation)]
      (aset prices i (- (* spot (normal-cdf d))
                        (* strike (math/exp (* (- interest-rate) maturity)) (normal-cdf (- d deviation))))))))

(defn- run-naive-gemm! [n a b c]
  (cl/parallel-for [column n, row n]
    (loop [k 0, sum 0.0]
      (if (< k n)
        (recur (inc k) (+ sum (* (aget a (+ (* row n) k)) (aget b (+ (* k n) column)))))
        (aset c (+ (* row n) column) sum)))))

(defn- run-tiled-gemm! [launch-range n a b c]
  (cl/parallel-for [[column row] launch-range]
    (let [a-tile (device/local-array :float (* tile-size tile-size))
          b-tile (device/local-array :float (* tile-size tile-size))
          x (device/local-id 0)
          y (device/local-id 1)]
      (loop [start 0, sum 0.0]
        (if (< start n)
          (do (aset a-tile (+ (* y tile-size) x)
                    (if (and (< row n) (< (+ start x) n)) (aget a (+ (* row n) start x)) 0.0))
              (aset b-tile (+ (* y tile-size) x)
                    (if (and (< column n) (< (+ start y) n)) (aget b (+ (* (+ start y) n) column)) 0.0))
              (device/barrier!)
              (let [sum (loop [k 0, sum sum]
                          (if (< k tile-size)
                            (recur (inc k) (+ sum (* (aget a-tile (+ (* y tile-size) k))
                                                     (aget b-tile (+ (* k tile-size) x)))))
                            sum))]
                (device/barrier!)
                (recur (+ start tile-size) sum)))
          (when (and (< row n) (< column n))
            (aset c (+ (* row n) column) sum)))))))

(defn- run-histogram! [launch-range n values bins]
  (cl/parallel-for [first-index launch-range]
    (let [counts (device/local-array :int bin-count)
          bin (device/local-id 0)]
      (aset counts bin 0)
      (device/barrier!)
      (loop [i first-index]
        (when (< i n)
          (device/atomic-add! counts (int (* (aget values i) bin-count)) 1)
          (recur (+ i (device/global-size 0)))))
      (device/barrier!)
      (device/atomic-add! bins bin (aget counts bin)))))

(defn create-task
  "Returns a task that launches the algorithm kernel-name on operands, which are buffers or Java arrays."
  [kernel-name launch-range size operands]
  (let [n (long size)
        [a b c d] operands]
    (case kernel-name
      "saxpy" #(run-saxpy! n 2.5 a b)
      "stencil" #(run-stencil! n a b)
      "mandelbrot" #(run-mandelbrot! n a)
      "n_body" #(run-n-body! n a b)
      "black_scholes" #(run-black-scholes! n a b c d)
      "naive_gemm" #(run-naive-gemm! n a b c)
      "tiled_gemm" #(run-tiled-gemm! launch-range n a b c)
      "histogram" #(run-histogram! launch-range n a b))))
