(ns cleat.impl.bits
  "Internal: checked conversions of the arguments of cleat.bits and cleat.bits.host."
  {:no-doc true}
  (:require
   [cleat.impl.coerce :refer [exact-long]]
   [cleat.impl.errors :refer [check-instance throw-invalid-value]])
  (:import
   (clojure.lang IReduceInit)
   (dev.cleat.bits BitMatrix)
   (java.util BitSet)))

(set! *warn-on-reflection* true)

(defn check-matrix
  "Returns m if it is a bit matrix on a device. Otherwise throws, with a message that names `parameter`."
  ^BitMatrix [parameter m]
  (check-instance BitMatrix "a bit matrix" m parameter))

(defmacro ->matrix
  "Calls `check-matrix` with the symbol m as the parameter name."
  [m]
  `(check-matrix ~(str m) ~m))

(defn ->bit
  "Converts true, false, 1 or 0 to a boolean."
  [bit]
  (case bit
    (true 1) true
    (false 0) false
    (throw-invalid-value "bit" "true, false, 1 or 0" bit)))

(defn check-collection
  "Returns x if it is seqable or reducible. item-description names its items in the error message."
  [parameter item-description x]
  (if (or (seqable? x) (instance? IReduceInit x))
    x
    (throw-invalid-value parameter (str "a collection of " item-description) x)))

(defn ->index
  "Converts x to an int. Throws IndexOutOfBoundsException unless 0 <= x < limit."
  [x ^long limit]
  (let [index (exact-long "index" x)
        end (min limit Integer/MAX_VALUE)]
    (if (< -1 index end)
      (int index)
      (throw (IndexOutOfBoundsException. (str "index must be from 0 to " (dec end) ", but was " index "."))))))

(defn ->bit-set
  "Converts a collection of indices below limit to a BitSet. A BitSet is returned unchanged."
  ^BitSet [parameter indices ^long limit]
  (if (instance? BitSet indices)
    indices
    (let [bits (BitSet.)]
      (run! #(.set bits (int (->index % limit))) (check-collection parameter "indices" indices))
      bits)))
