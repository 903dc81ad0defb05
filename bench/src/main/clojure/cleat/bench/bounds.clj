(ns cleat.bench.bounds
  "The Clojure side of the suite for bounds checks."
  (:require
   [cleat.core :as cl])
  (:import
   (dev.cleat Kernel)))

(set! *warn-on-reflection* true)

(defn create-batch-task
  "Returns a task that launches kernel launch-count times with the same arguments, and then waits."
  [^Kernel kernel launch-range arguments launch-count]
  (fn []
    (dotimes [_ launch-count]
      (apply cl/launch! kernel launch-range arguments))
    (cl/finish! (.context kernel))))

(defn create-bound-task
  "Returns a task that launches kernel launch-count times on x, y and a bound that changes.
  It waits for the device at the end, and after every launch if synchronous? is true."
  [^Kernel kernel x y launch-count synchronous?]
  (let [context (.context kernel)
        length (count x)]
    (fn []
      (dotimes [i launch-count]
        (cl/launch! kernel length x y (rem i length))
        (when synchronous?
          (cl/finish! context)))
      (cl/finish! context))))
