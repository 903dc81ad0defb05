(ns cleat.fn.forms
  "Seeded random expressions, and the edge values to try them on.

  Where Clojure treats boxed and primitive numbers differently, a cast or identity picks the one
  that ar/fn follows."
  (:require
   [clojure.math :as math])
  (:import
   (java.util Random)))

(def long-edge-cases
  [0 1 -1 2 -2 3 7 -7 63 64 65 -128 255 1000 Integer/MAX_VALUE Integer/MIN_VALUE 4294967296 3037000500
   9007199254740993 (dec Long/MAX_VALUE) Long/MAX_VALUE (inc Long/MIN_VALUE) Long/MIN_VALUE])

(def double-edge-cases
  [0.0 -0.0 1.0 -1.0 0.5 -0.5 1.5 2.5 -2.5 0.1 -7.3 3.0 0.49999999999999994 1e-300 1e10 2147483647.5 4503599627370497.0
   9.223372036854776E18 -9.223372036854776E18 1e19 1e300 Double/MAX_VALUE ##Inf ##-Inf ##NaN])

(defn random-item [^Random random items]
  (nth items (.nextInt random (count items))))

(def scalar-grammar
  "The grammar of the expressions. Its nonterminals are L (long), D (double), B (boolean), N (L or D),
  M (a long or a double, depending on the data) and T (the kind that is being generated)."
  {'L `[(+ ~@'[L L]) (+ ~@'[L L L]) (- ~@'[(long L) (long L)]) (- ~'L) (* ~@'[L L]) (inc ~'L) (dec ~'L) (abs ~'L)
        (quot ~@'[L L]) (rem ~@'[L L]) (mod ~@'[L L]) (min ~@'[L L]) (max ~@'[L L L])
        (math/floor-div ~@'[L L]) (math/floor-mod ~@'[L L]) (math/round ~'D) (math/get-exponent ~'D)
        (math/multiply-exact ~@'[L L]) (math/negate-exact ~'L)
        ~@'[(bit-and L L) (bit-or L L) (bit-xor L L L) (bit-not L) (bit-and-not L L) (bit-set L L) (bit-clear L L)
            (bit-flip L L) (bit-shift-left L L) (bit-shift-right L L) (unsigned-bit-shift-right L L)
            (unchecked-add (long L) (long L)) (unchecked-subtract (long L) (long L)) (unchecked-negate (long L))
            (unchecked-multiply (long L) (long L)) (unchecked-inc (long L)) (unchecked-multiply-int L L)
            (long N) (int (identity N)) (short (identity N)) (byte (identity N))
            (unchecked-long N) (unchecked-int N) (unchecked-short N) (unchecked-byte N)
            (case (identity L) 0 L (1 -1 7) L L)
            (loop [i 0, n (identity L), m (identity L)] (if (< i 3) (recur (inc i) (+ m i) n) (bit-xor n L)))]]
   'D `[(math/floor ~'D) (math/ceil ~'N) (math/rint ~'D) (math/signum ~'D) (math/sqrt ~'N) (math/ulp ~'D)
        (math/next-up ~'D) (math/to-degrees ~'D) (math/scalb ~@'[D (unchecked-byte L)])
        ~@'[(+ D N) (+ (* D D) D) (- N D) (- D) (* D N) (/ N (double N)) (inc D) (abs D) (double N)
            (quot D N) (rem N D) (mod D N) (min (identity D) D) (max (identity D) D)
            (double (float (double N))) (* D (if B L D))
            (loop [i 0, sum (identity 0)] (if (< i 2) (recur (inc i) (+ sum D)) (double sum)))]]
   'B '[(< N N) (<= N N N) (> N N) (>= N N) (== N N) (= L L) (= L D) (not= L L L) (= (double D) (double D)) (= B B)
        (zero? N) (pos? N) (neg? N) (even? L) (odd? L) (NaN? D) (infinite? D) (bit-test L L) (nat-int? N)
        (not B) (not N) (and B B) (or B B) (boolean (and B N)) (nil? (when B N)) (some? N) (false? B)
        (= (when B L) (when B L))]
   'M '[(+ M M) (+ M 1) (- (identity 3) M) (* M M) (* 2 M) (- M) (abs M) (inc M) (+ M D) (max (identity M) M)
        (/ (identity 1.0) (double M)) (quot M M) (mod M D) (long M) (unchecked-int M) (if (< M M) M M) (if (== M L) 1 M)
        (if (= M 1) 1 M) (if (pos? M) M L) (if (integer? M) 1 M)]
   'T '[(if B T T) (if N T T) (cond B T B T :else T) (let [a L] T) (let [x D, b L] T) (do N T)
        (if-let [a (and B L)] T T) (if-some [x (when B D)] T T) (or (when B T) T) (condp < L L T T)]})

(def ^:private kernel-templates
  "The additional grammar of a parallel-for. V is a vector of two longs, and S is a map of a long and a double."
  '{L [(aget table (int (rem L 5))) (aget table (int (mod L (alength table)))) (first V) (peek V) (:id S)
       (reduce bit-xor L V) (let [[a b] V] L) (let [{a :id x :mass} S] L) ((fn [a b] L) L L)
       (loop [n (bit-and L 255), a (identity L)] (if (and (pos? n) B) (recur (quot n 3) (identity L)) a))
       (loop [n 0, v V] (if (< n (bit-and id 3)) (recur (inc n) (let [[a b] v] V)) (second v)))
       (let [cells (long-array 3)]
         (dotimes [n 3] (aset cells n (long (bit-xor n L))))
         (aset cells (int (bit-and L 3)) (long L))
         (aget cells (int (mod L 3))))
       (if B L (throw (IllegalStateException. "Generated"))) (+ id L)]
    D [(:mass S) (let [{x :mass} S] D)
       (loop [n 0, x (identity D)] (if (and (< n 3) B) (recur (inc n) (identity D)) x))]
    B [(< id L) (= (first V) (second V))]
    V [[L L] (assoc V 1 L) (update V 0 inc) (mapv bit-xor V V) (mapv (fn [a] L) V) (if B V V)]
    S [{:id L :mass D} (assoc S :mass D) (update S :id bit-and L) (if B S S)]})

(def kernel-grammar
  "The grammar of expressions that also use the long id, the long array table, the vector pair and the map item."
  ;; The second copy of the templates makes them more frequent.
  (merge-with into scalar-grammar kernel-templates kernel-templates))

(defn generate-expression
  "Returns a form of the given kind, over the longs a and b and the doubles x and y."
  [grammar random kind depth]
  (cond
    (= 'N kind) (recur grammar random (random-item random '[L D]) depth)
    (or (zero? depth) (zero? (random-item random (range 8))))
    (case kind
      L (random-item random ['a 'b 'a 'b (random-item random (take 8 long-edge-cases)) (long (random-item random long-edge-cases))])
      D (random-item random ['x 'y 'x 'y (random-item random double-edge-cases)])
      V 'pair
      S 'item
      M (random-item random '[(if (pos? x) x 0) (max (identity y) 1) (if (odd? a) -2 y) (if (neg? y) b x) (if (> x y) a y)])
      B (random-item random '[(< a b) (pos? x) (odd? a) (> x y) true false]))
    :else ((fn fill [form]
             (cond
               ('#{L D B N M T V S} form) (generate-expression grammar random (if (= 'T form) kind form) (dec depth))
               (vector? form) (mapv fill form)
               (map? form) (into {} (map (fn [[k v]] [k (fill v)])) form)
               (seq? form) (apply list (map fill form))
               :else form))
           (random-item random (grammar (if ('#{V S} kind) kind (random-item random [kind kind kind 'T])))))))
