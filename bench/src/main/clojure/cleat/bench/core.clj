(ns cleat.bench.core
  "The Clojure side of the suites for launches, allocation and builds."
  (:require
   [cleat.core :as cl])
  (:import
   (dev.cleat Buffer Kernel)))

(set! *warn-on-reflection* true)

(defn create-launch-task
  "Returns a task that launches a defkernel launch-count times, with one scalar argument changing.
  It waits for the device at the end, and after every launch if synchronous? is true."
  [source ^Buffer x y launch-count synchronous?]
  (cl/defkernel add-offset source)
  (let [context (.context x)
        length (count x)]
    (fn []
      (dotimes [i launch-count]
        (add-offset length x y (double i) length)
        (when synchronous?
          (cl/finish! context)))
      (cl/finish! context))))

(defn create-range-task
  "Returns a task that launches kernel launch-count times over global-sizes, and then waits."
  [^Kernel kernel global-sizes x launch-count]
  (let [global-sizes (vec global-sizes)]
    (fn []
      (dotimes [_ launch-count]
        (cl/launch! kernel global-sizes x))
      (cl/finish! (.context kernel)))))

(defn create-allocation-task
  "Returns a task that allocates length ints, launches kernel on them, waits and closes them."
  [^Kernel kernel length]
  #(cl/with-context (.context kernel)
     (with-open [x (cl/buffer :int length)]
       (cl/launch! kernel 1 x)
       (cl/finish!))))

(defn create-build-task
  "Returns a task that builds source and enqueues its kernel kernel-name over all of x."
  [source kernel-name ^Buffer x]
  #(cl/with-context (.context x)
     (cl/launch! (cl/kernel source kernel-name) (count x) x)))
