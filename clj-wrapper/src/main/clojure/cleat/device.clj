(ns cleat.device
  "Functions for the body of a cleat.core/parallel-for: work-item IDs, local memory, barriers, atomic
  updates and random numbers.

      (cl/parallel-for [i (count pixels)]
        (device/atomic-add! counts (aget pixels i) 1))

  The random numbers and `rsqrt` also work in an ar/fn and on the host. The other functions throw
  UnsupportedOperationException there."
  (:import
   (dev.cleat Philox)))

(set! *warn-on-reflection* true)

(defn- throw-kernel-only [function-name & _arguments]
  (throw (UnsupportedOperationException. (str "cleat.device/" function-name " runs only inside cl/parallel-for."))))

;;; Work-items

(defn global-id
  "Returns the work-item's index in the range. dimension is a constant from 0 to 2."
  [dimension]
  (throw-kernel-only 'global-id dimension))

(defn global-size
  "Returns the size of the range in dimension."
  [dimension]
  (throw-kernel-only 'global-size dimension))

(defn local-id
  "Returns the work-item's index within its work-group, in dimension."
  [dimension]
  (throw-kernel-only 'local-id dimension))

(defn local-size
  "Returns the size of a work-group in dimension."
  [dimension]
  (throw-kernel-only 'local-size dimension))

(defn group-id
  "Returns the index of the work-item's work-group in dimension."
  [dimension]
  (throw-kernel-only 'group-id dimension))

(defn group-count
  "Returns the number of work-groups in dimension."
  [dimension]
  (throw-kernel-only 'group-count dimension))

(defn local-array
  "Returns an array that the work-items of a work-group share. type is a keyword such as :float, or a
  struct. length is a constant, or is computed from closed-over integers. The elements are undefined until
  they are written."
  [type length]
  (throw-kernel-only 'local-array type length))

(defn barrier!
  "Waits until all work-items of the work-group arrive, and makes their writes visible to each other.
  Either all of them must reach it, or none."
  []
  (throw-kernel-only 'barrier!))

;;; Atomic updates

(defn atomic-add!
  "Atomically adds value to the element of array at index, and returns the previous element. Integers
  wrap. For all atomic updates, array is a buffer, a Java array or a local array of 32-bit or 64-bit numbers."
  [array index value]
  (throw-kernel-only 'atomic-add! array index value))

(defn atomic-min!
  "Atomically stores the minimum of value and the element at index, and returns the previous element."
  [array index value]
  (throw-kernel-only 'atomic-min! array index value))

(defn atomic-max!
  "Atomically stores the maximum of value and the element at index, and returns the previous element."
  [array index value]
  (throw-kernel-only 'atomic-max! array index value))

(defn atomic-and!
  "Atomically stores the bitwise AND of value and the integer at index, and returns the previous element."
  [array index value]
  (throw-kernel-only 'atomic-and! array index value))

(defn atomic-or!
  "Atomically stores the bitwise OR of value and the integer at index, and returns the previous element."
  [array index value]
  (throw-kernel-only 'atomic-or! array index value))

(defn atomic-xor!
  "Atomically stores the bitwise XOR of value and the integer at index, and returns the previous element."
  [array index value]
  (throw-kernel-only 'atomic-xor! array index value))

(defn atomic-set!
  "Atomically stores value at index, and returns the previous element."
  [array index value]
  (throw-kernel-only 'atomic-set! array index value))

(defn atomic-compare-and-exchange!
  "Atomically stores value at index if the element there has the bits of expected. Returns the previous
  element."
  [array index expected value]
  (throw-kernel-only 'atomic-compare-and-exchange! array index expected value))

;;; Numbers

(defn rsqrt
  "Returns 1 / sqrt(x). On a GPU this is several times faster, and may be off by 2 ulps."
  [x]
  (/ 1.0 (Math/sqrt (double x))))

(defn random-int
  "Returns 32 random bits, as a signed integer. Like each random number, it depends only on the longs
  seed and index, and is the same on the host and on every device."
  [seed index]
  (long (Philox/getInt seed index)))

(defn random-long
  "Returns 64 random bits for seed and index."
  [seed index]
  (Philox/getLong seed index))

(defn uniform-float
  "Returns a uniformly distributed float in [0, 1) for seed and index."
  [seed index]
  (Philox/getUniformFloat seed index))

(defn uniform-double
  "Returns a uniformly distributed double in [0, 1) for seed and index."
  [seed index]
  (Philox/getUniformDouble seed index))

(defn normal-float
  "Returns a normally distributed float for seed and index, with mean 0 and standard deviation 1."
  [seed index]
  (Philox/getNormalFloat seed index))

(defn normal-double
  "Returns a normally distributed double for seed and index, with mean 0 and standard deviation 1."
  [seed index]
  (Philox/getNormalDouble seed index))
