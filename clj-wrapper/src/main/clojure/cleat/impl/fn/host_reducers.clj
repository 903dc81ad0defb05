(ns cleat.impl.fn.host-reducers
  "Internal: the host's part of a reduction, which combines an initial value with the device's result."
  {:no-doc true}
  (:require
   [cleat.impl.errors :refer [check-instance throw-invalid-value]])
  (:import
   (java.util List)))

(set! *warn-on-reflection* true)

(defn gcd
  "Returns the non-negative greatest common divisor of the integers a and b."
  [a b]
  (if (zero? b) (abs a) (recur b (rem a b))))

(defn lcm
  "Returns the non-negative least common multiple of the integers a and b."
  [a b]
  (if (or (zero? a) (zero? b)) 0 (abs (* (quot a (gcd a b)) b))))

(defn- init-per-lane
  "Returns one initial value for each lane of a vector type such as :float4."
  [init lane-count]
  (cond
    (number? init) (repeat init)
    (and (instance? List init) (= lane-count (count init))) init
    :else (throw-invalid-value "init" (str "a number, or one number for each of " lane-count " lanes") init)))

(defn- combine-boolean
  "Combines init with the boolean result of a reduction. Built-in reducers treat booleans as 0 and 1."
  [built-in? host-fn init result]
  (let [->bit #(if % 1 0)]
    (cond
      (not built-in?) (host-fn (check-instance Boolean "true or false" init) result)
      (boolean? init) (pos? (host-fn (->bit init) (->bit result)))
      :else (host-fn (check-instance Number "a boolean or a number" init) (->bit result)))))

(defn combine-init
  "Returns (host-fn init result), or init if result is nil. A built-in reducer takes vectors lane by lane."
  [built-in? host-fn init result]
  (cond
    (nil? result) init
    (boolean? result) (combine-boolean built-in? host-fn init result)
    (and (coll? result) (not built-in?)) (host-fn init result)
    (vector? result) (mapv host-fn (init-per-lane init (count result)) result)
    :else (host-fn (check-instance Number "a number" init) result)))
