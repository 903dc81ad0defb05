(ns cleat.bits-test
  (:require
   [cleat.bits :as bits]
   [cleat.core :as cl]
   [clojure.test :refer [are deftest is]])
  (:import
   (java.io File)
   (java.util BitSet)))

(defn- path-graph []
  (bits/matrix 3 3 [[0 1] [1 2]]))

(deftest queries-return-the-shape-and-the-set-bits
  (let [m (path-graph)]
    (is (= [[3 3] [[0 1] [1 2]] 2] [(bits/shape m) (bits/pairs m) (bits/cardinality m)]))
    (is (= [true false] [(bits/get m 0 1) (bits/get m 1 0)]))
    (is (= [[1 1 0] [0 1 1]] [(vec (bits/row-counts m)) (vec (bits/column-counts m))]))
    (is (nil? (bits/first-on-diagonal m)))
    (is (= 2 (bits/first-on-diagonal (bits/set! m 2 2 1))))
    (is (= "#<3 x 3 bit matrix\n.1.\n..1\n..1>" (pr-str m)))))

(deftest each-representation-round-trips
  (let [m (bits/random 5 70 1/2 1)]
    (are [other] (bits/equal? m other)
      (bits/matrix 5 70 (bits/pairs m))
      (bits/matrix 5 70 (bits/positions m))
      (bits/set! (bits/matrix 5 70) (bits/pairs m))
      (bits/from-rows (bits/to-rows m))
      (bits/from-sets 70 (bits/to-sets m))
      (bits/from-words 5 70 (bits/to-words m))
      (bits/from-words 5 70 (bits/to-words m {:layout :columns}))
      (bits/copy m)))
  (is (bits/equal? (path-graph) (bits/from-rows [[0 1 0] [false false true] [0 0 0]])))
  (is (bits/equal? (path-graph) (bits/from-sets 3 [#{1} [2] nil]))))

(deftest operations-return-the-expected-matrices
  (let [m (path-graph)
        row (bits/from-rows [[1 1 0]])
        column (bits/from-rows [[1] [1] [0]])]
    (are [expected result] (= expected (bits/pairs result))
      [[0 1]] (bits/and m (bits/matrix 3 3 [[0 1] [2 2]]))
      [[0 0] [0 1] [1 1] [1 2] [2 2]] (bits/or m (bits/identity 3))
      [] (bits/xor m m)
      [[1 2]] (bits/and-not m (bits/matrix 3 3 [[0 1]]))
      [[0 2]] (bits/not row)
      [[1 0] [2 1]] (bits/transpose m)
      [[0 0]] (bits/product row column)
      [] (bits/gf2-product row column)
      [[0 2]] (bits/power m 2)
      [] (bits/gf2-power (bits/from-rows [[1 1] [1 1]]) 2)
      [[0 0] [0 1] [1 0] [1 1]] (bits/kronecker column row)
      [[0 1]] (bits/submatrix m 1 1 1 2)
      [[0 1] [0 3] [1 2] [1 3]] (bits/concat m column)
      [[0 1] [1 2] [3 0] [3 1]] (bits/stack m row))
    (is (= [#{0} #{}] [(bits/times row [0 1]) (bits/gf2-times row #{0 1})]))
    (is (= (doto (BitSet.) (.set 1)) (bits/times m (doto (BitSet.) (.set 2)))))))

(deftest bang-variants-write-to-their-first-argument
  (let [m (path-graph)
        target (bits/identity 3)]
    (is (identical? target (bits/add-product! target m m)))
    (is (= [[0 0] [0 2] [1 1] [2 2]] (bits/pairs target)))
    (is (bits/equal? (bits/identity 3) (bits/add-gf2-product! target m m)))
    (is (= [[0 2]] (bits/pairs (bits/product! target m m))))
    (is (= [[0 1] [1 2]] (bits/pairs (bits/and-not! target m target))))
    (is (= [[1 0] [2 1]] (bits/pairs (bits/transpose! target target))))
    (is (= [[1 1] [2 2]] (bits/pairs (bits/copy! (bits/clear! target) (bits/identity 2) 1 1))))))

(cl/defkernel mark-last-column
  "#include \"dev/cleat/bits/bits.h\"
   kernel void mark(global ulong* m, ulong stride, ulong columns) {
     bits_set(m, stride, get_global_id(0), columns - 1, true);
   }")

(deftest kernels-and-scopes-take-matrices
  (let [[kept closed-matrix] (cl/with-scope
                               (let [closed-matrix (path-graph)]
                                 [(bits/matrix 2 130) (fn [] closed-matrix)]))]
    (mark-last-column 2 kept (bits/stride kept) 130)
    (is (= [[0 129] [1 129]] (bits/pairs kept)))
    (is (thrown-with-msg? IllegalStateException #"closed" (bits/pairs (closed-matrix))))))

(deftest error-messages-quote-the-invalid-value
  (are [pattern form] (thrown-with-msg? RuntimeException pattern form)
    #"\[0 1 2\]" (bits/matrix 3 3 [[0 1 2]])
    #"1\.5" (bits/matrix 3 3 [[0 1.5]])
    #"\(3, 0\) is outside" (bits/matrix 3 3 [[3 0]])
    #"bit must be .* 2" (bits/from-rows [[0 2]])
    #"from 0 to 2, but was 2000000000" (bits/times (path-graph) [2000000000])
    #"index must be .*, but was 4000000000" (bits/from-sets 5000000000 [[4000000000]])
    #"collection of indices, but was 0" (bits/reachable (path-graph) 0)
    #"collection of bits, but was 1" (bits/from-rows [1 0])
    #"density must be a number, but was nil" (bits/random 3 3 nil 1)
    #"b must be a bit matrix, but was nil" (bits/product (path-graph) nil)
    #":diagonal" (bits/to-words (path-graph) {:layout :diagonal})))

(deftest closure-and-reachable-follow-paths
  (is (= [[0 1] [0 2] [1 2]] (bits/pairs (bits/closure (path-graph)))))
  (is (= [#{1 2} #{}] [(bits/reachable (path-graph) [0]) (bits/reachable (path-graph) #{2})])))

(deftest gf2-linear-algebra-returns-the-expected-results
  (let [m (path-graph)]
    (is (= 2 (bits/rank m)))
    (is (bits/equal? m (bits/echelon (bits/from-rows [[0 1 1] [0 0 1] [0 1 0]]))))
    (is (= [[0 0]] (bits/pairs (bits/null-space m))))
    (is (= [[1 0]] (bits/pairs (bits/solve m (bits/matrix 3 1 [[0 0]])))))
    (is (= [#{1} nil] [(bits/solve m #{0}) (bits/solve m #{2})]))
    (is (thrown-with-msg? IllegalArgumentException #"set of the row indices" (bits/solve m [1 0 0])))
    (is (= [nil nil] [(bits/solve m (bits/matrix 3 1 [[2 0]])) (bits/inverse m)]))
    (is (bits/equal? (bits/from-rows [[1 1 1] [0 1 1] [0 0 1]])
                     (bits/inverse (bits/or m (bits/identity 3)))))))

(defn- create-temp-file ^File [extension]
  (doto (File/createTempFile "cleat" extension) .deleteOnExit))

(deftest matrices-round-trip-through-files
  (doseq [file (map create-temp-file [".mtx" ".mtx.gz" ".png"])]
    (bits/write-file! file (path-graph))
    (is (bits/equal? (path-graph) (bits/read-file (str file)))))
  (let [file (doto (create-temp-file ".txt") (spit "x|y\n2|1\n3|2"))
        opts {:header true :separator \| :columns [1 0]}
        graph (bits/read-graph file (assoc opts :names true))]
    (is (= ["1" "2" "3"] (:names graph)))
    (is (bits/equal? (path-graph) (:matrix graph)))
    (is (bits/equal? (path-graph) (bits/read-file file (assoc opts :numbers-from 1))))
    (is (thrown-with-msg? IllegalArgumentException #":heading" (bits/read-file file {:heading true})))))

(deftest edge-list-options-reach-the-reader
  (let [file (doto (create-temp-file ".txt") (spit "Export 7\né a é" :encoding "ISO-8859-1"))
        opts {:charset "ISO-8859-1" :skip-lines 1 :layout :adjacency-list :bipartite true :directed false}
        {:keys [matrix names]} (bits/read-graph file opts)]
    (is (= ["é" "a" "é"] names))
    (is (= [2 1 1] (vec (bits/column-counts matrix))))
    (is (thrown-with-msg? IllegalArgumentException #":edges when :columns" (bits/read-graph file (assoc opts :columns [0 1]))))
    (is (thrown-with-msg? IllegalArgumentException #":edge-index" (bits/read-graph file {:layout :rows})))))

(deftest with-progress-reports-a-long-operation
  (let [reports (atom [])
        file (create-temp-file ".mtx.gz")]
    (bits/with-progress (fn [& report] (swap! reports conj report))
      (doseq [rows (take 8 (iterate #(* 2 %) 500))
              :while (empty? @reports)]
        (bits/write-file! file (bits/random rows 2000 0.5 1))))
    (is (= [(str "writing " (.getName file)) 1.0] (peek @reports)))
    (is (apply <= (map second @reports)))))

(deftest positions-may-come-from-a-buffer-of-pairs
  (is (= [[0 1] [2 2]] (bits/pairs (bits/matrix 3 3 (cl/buffer :int2 [[0 1] [2 2]]))))))
