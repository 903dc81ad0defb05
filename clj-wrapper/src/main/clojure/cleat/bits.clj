(ns cleat.bits
  "Bit matrices on the device: Boolean and GF(2) algebra, graphs and file formats.

      (def m (matrix 3 3 [[0 1] [1 2]]))
      (pairs (product m m))  ;=> ([0 2])
      (pairs (closure m))    ;=> ([0 1] [0 2] [1 2])
      (rank m)               ;=> 2

  Row and column indices start at 0. A matrix is a dev.cleat.bits.BitMatrix. It works with with-open
  and cleat.core/with-scope, and can be passed to a kernel's `global ulong*` parameter.

  An operation returns a new matrix. Its variant with a ! overwrites and returns its first argument,
  which may also be an operand. Incompatible shapes throw IllegalArgumentException.

  Long operations show a progress bar in a terminal, and stop when their thread is interrupted. For
  matrices that exceed the device's memory, see cleat.bits.host."
  (:refer-clojure :exclude [and concat get identity not or])
  (:require
   [cleat.impl.bits :refer [->bit ->bit-set ->index ->matrix check-collection]]
   [cleat.impl.coerce :refer [->character ->long ->path exact-long]]
   [cleat.impl.context :as context]
   [cleat.impl.errors :refer [check-instance check-keys throw-invalid-value with-ex-info]]
   [cleat.impl.printing :as printing])
  (:import
   (dev.cleat.bits BitFiles BitMatrix EdgeList EdgeList$Layout Gf2 Graph Progress Reachability)
   (java.util BitSet List OptionalLong)
   (java.util.function Supplier)
   (java.util.stream LongStream)))

(set! *warn-on-reflection* true)

(printing/print-as-text BitMatrix)

(defmacro ^:private call-method
  "Checks that m is a BitMatrix, and calls its method with args, inside with-ex-info."
  [m method & args]
  `(with-ex-info (. (->matrix ~m) ~method ~@args)))

(defn- pair? [x]
  (clojure.core/and (instance? List x) (== 2 (count x))))

(defn- ->positions
  "Flattens [[row column] …] to a long array. A long array is returned unchanged."
  ^longs [positions]
  (if (instance? long/1 positions)
    positions
    (let [coordinates (LongStream/builder)]
      (run! (fn [position]
              (when-not (pair? position)
                (throw-invalid-value "Each position" "[row column]" position))
              (.accept coordinates (exact-long "row" (nth position 0)))
              (.accept coordinates (exact-long "column" (nth position 1))))
            (check-collection "positions" "[row column] pairs" positions))
      (.toArray (.build coordinates)))))

(defn- apply-to-index-set
  "Calls f, which maps a BitSet to a BitSet or nil, on indices below limit. The result is a BitSet if
  indices is one, and otherwise a sorted set. `parameter` names indices in error messages."
  [f parameter indices limit]
  (when-let [^BitSet result (f (->bit-set parameter indices limit))]
    (if (instance? BitSet indices)
      result
      (into (sorted-set) (map long) (.toArray (.stream result))))))

;;; Construction

(defn matrix
  "Creates a matrix in the current context, with set bits at positions and zeros elsewhere. positions
  is a collection of [row column] or, which is faster, one long array of row, column, row, column…"
  (^BitMatrix [row-count column-count]
   (matrix row-count column-count nil))
  (^BitMatrix [row-count column-count positions]
   (with-ex-info
     (BitMatrix/fromPositions (context/current) (->long row-count) (->long column-count) (->positions positions)))))

(defn identity
  "Creates the size × size identity matrix."
  ^BitMatrix [size]
  (with-ex-info (BitMatrix/identity (context/current) (->long size))))

(defn random
  "Creates a matrix in which each bit is set with the probability `density`, from 0 to 1. The same
  arguments produce the same matrix on every device."
  ^BitMatrix [row-count column-count density seed]
  (with-ex-info
    (BitMatrix/random (context/current) (->long row-count) (->long column-count)
                      (double (check-instance Number "a number" density)) (->long seed))))

(defn from-rows
  "Creates a matrix from rows of equal length: a boolean[][], or collections of 0 and 1 or of booleans."
  ^BitMatrix [rows]
  (with-ex-info
    (BitMatrix/fromBooleans (context/current)
                            (if (instance? boolean/2 rows)
                              rows
                              (into-array boolean/1
                                          (for [row (check-collection "rows" "rows" rows)]
                                            (boolean-array (map ->bit (check-collection "Each row" "bits" row)))))))))

(defn from-sets
  "Creates a matrix with one row for each item of sets. An item is a BitSet or a collection, and holds
  the column indices of that row's set bits."
  ^BitMatrix [column-count sets]
  (let [column-count (->long column-count)]
    (with-ex-info
      (BitMatrix/fromBitSets (context/current) column-count
                             (mapv #(->bit-set "Each set" % column-count) (check-collection "sets" "index sets" sets))))))

(defn from-words
  "Creates a matrix from packed words, least significant bit first. A long array is row-major, as in
  M4RI. An int array has the layout of clm4rm, with the bit at [row column] in the word at index
  column / 32 * row-count + row."
  ^BitMatrix [row-count column-count words]
  (with-ex-info
    (condp instance? words
      long/1 (BitMatrix/fromRowWords (context/current) (->long row-count) (->long column-count) words)
      int/1 (BitMatrix/fromColumnWords (context/current) (->long row-count) (->long column-count) words)
      (throw-invalid-value "words" "a long array or an int array" words))))

;;; Queries

(defn shape
  "Returns [row-count column-count]."
  [m]
  [(call-method m rows) (call-method m columns)])

(defn stride
  "Returns the row stride of m in 64-bit words, which a kernel needs to address a bit."
  [m]
  (call-method m stride))

(defn get
  "Returns whether the bit at [row column] is set. Each call is one transfer from the device, so use
  `pairs` to read many bits."
  [m row column]
  (call-method m get (->long row) (->long column)))

(defn positions
  "Returns the positions of the set bits in row-major order, as a long array of row, column, row, column…"
  ^longs [m]
  (call-method m positions))

(defn pairs
  "Returns the positions of the set bits in row-major order, as a sequence of [row column]."
  [m]
  (let [coordinates (positions m)]
    (map (fn [^long i] [(aget coordinates i) (aget coordinates (inc i))])
         (range 0 (alength coordinates) 2))))

(defn to-rows
  "Returns the bits of m as a boolean[][], indexed by row and then by column."
  [m]
  (call-method m toBooleans))

(defn to-sets
  "Returns a vector with one BitSet for each row of m."
  [m]
  (vec (call-method m toBitSets)))

(defn to-words
  "Returns the packed words of m, as `from-words` takes them. The option :layout is :rows (the
  default) for a long array, or :columns for an int array."
  ([m]
   (to-words m nil))
  ([m opts]
   (case (:layout (check-keys "opts" [:layout] opts) :rows)
     :rows (call-method m toRowWords)
     :columns (call-method m toColumnWords)
     (throw-invalid-value :layout ":rows or :columns" (:layout opts)))))

(defn cardinality
  "Returns the number of set bits in m."
  [m]
  (call-method m cardinality))

(defn row-counts
  "Returns the number of set bits in each row, as a long array."
  ^longs [m]
  (call-method m rowCounts))

(defn column-counts
  "Returns the number of set bits in each column, as a long array."
  ^longs [m]
  (call-method m columnCounts))

(defn first-on-diagonal
  "Returns the smallest i for which the bit at [i i] is set, or nil if there is none."
  [m]
  (let [^OptionalLong index (call-method m firstOnDiagonal)]
    (when (.isPresent index)
      (.getAsLong index))))

(defn equal?
  "Returns whether a and b have the same shape and bits. Clojure's = compares matrices by identity."
  [a b]
  (call-method a contentEquals (->matrix b)))

;;; Updates and copies

(defn set!
  "Sets the bits at positions, which is as for `matrix`. Or stores bit, which is true, false, 1 or 0,
  at [row column]. Returns m."
  (^BitMatrix [m positions]
   (call-method m setPositions (->positions positions)))
  (^BitMatrix [m row column bit]
   (call-method m set (->long row) (->long column) (boolean (->bit bit)))))

(defn clear!
  "Sets all bits to zero. Returns m."
  ^BitMatrix [m]
  (call-method m clear))

(defn copy
  "Returns a new matrix with the bits of m."
  ^BitMatrix [m]
  (call-method m copy))

(defn copy!
  "Copies m to the block of target whose top-left corner is [row column]. Returns target."
  ^BitMatrix [target m row column]
  (call-method m copyTo (->matrix target) (->long row) (->long column)))

;;; Operations

(defmacro ^:private defoperation
  "Defines op, which returns a new matrix, and op!, which writes to a target. Both call the BitMatrix method."
  [op method doc [m & other-matrices :as parameters]]
  (let [with-return-hint #(with-meta (vec %) {:tag `BitMatrix})
        operands (map #(list `->matrix %) other-matrices)]
    `(do
       (defn ~op ~doc ~(with-return-hint parameters)
         (call-method ~m ~method ~@operands))
       (defn ~(symbol (str op "!")) ~(str "Like `" op "`, but writes the result to target, and returns target.")
         ~(with-return-hint (cons 'target parameters))
         (call-method ~m ~method ~@operands (->matrix ~'target))))))

(defoperation and and "Returns the elementwise AND of a and b." [a b])
(defoperation or or "Returns the elementwise OR of a and b." [a b])
(defoperation xor xor "Returns the elementwise XOR of a and b, which is their sum over GF(2)." [a b])
(defoperation and-not andNot "Returns the elementwise a AND NOT b." [a b])
(defoperation not not "Returns the elementwise complement of m." [m])
(defoperation transpose transpose "Returns the transpose of m." [m])
(defoperation product product "Returns the Boolean matrix product of a and b, in which addition is OR." [a b])
(defoperation gf2-product gf2Product "Returns the matrix product of a and b over GF(2), in which addition is XOR." [a b])

(defn add-product!
  "Sets target to target OR (product a b). Returns target."
  ^BitMatrix [target a b]
  (call-method target addProduct (->matrix a) (->matrix b)))

(defn add-gf2-product!
  "Sets target to target XOR (gf2-product a b). Returns target."
  ^BitMatrix [target a b]
  (call-method target addGf2Product (->matrix a) (->matrix b)))

(defn times
  "Returns the Boolean product of m and a column vector. Both vectors are represented by the indices of
  their set bits. The result is a BitSet if indices is one, and a sorted set for any other collection."
  [m indices]
  (apply-to-index-set #(call-method m times %) "indices" indices (call-method m columns)))

(defn gf2-times
  "Like `times`, but over GF(2)."
  [m indices]
  (apply-to-index-set #(call-method m gf2Times %) "indices" indices (call-method m columns)))

(defn power
  "Returns the Boolean power of the square matrix m. For an adjacency matrix, the bit at [i j] is set
  if there is a walk of exactly `exponent` edges from i to j."
  ^BitMatrix [m exponent]
  (call-method m power (->long exponent)))

(defn gf2-power
  "Returns the square matrix m raised to `exponent` over GF(2)."
  ^BitMatrix [m exponent]
  (call-method m gf2Power (->long exponent)))

(defn kronecker
  "Returns the Kronecker product, in which each set bit of a is replaced by a copy of b."
  ^BitMatrix [a b]
  (call-method a kronecker (->matrix b)))

(defn submatrix
  "Returns a copy of the row-count × column-count block of m whose top-left corner is [row column]."
  ^BitMatrix [m row column row-count column-count]
  (call-method m submatrix (->long row) (->long column) (->long row-count) (->long column-count)))

(defn concat
  "Concatenates horizontally, with b to the right of a. They must have the same row count."
  ^BitMatrix [a b]
  (call-method a concat (->matrix b)))

(defn stack
  "Concatenates vertically, with b below a. They must have the same column count."
  ^BitMatrix [a b]
  (call-method a stack (->matrix b)))

;;; Graphs

(defn closure
  "Returns the transitive closure of the adjacency matrix m. The bit at [i j] is set if there is a path
  of at least one edge from i to j, so the diagonal marks the nodes on cycles."
  ^BitMatrix [m]
  (with-ex-info (Reachability/closure (->matrix m))))

(defn reachable
  "Returns the nodes of the adjacency matrix m that are reachable from any node in sources by a path of
  at least one edge. The result is a BitSet if sources is one, and a sorted set for any other collection."
  [m sources]
  (apply-to-index-set #(with-ex-info (Reachability/from (->matrix m) %)) "sources" sources (call-method m rows)))

;;; Linear algebra over GF(2)

(defn rank
  "Returns the rank of m over GF(2)."
  [m]
  (with-ex-info (Gf2/rank (->matrix m))))

(defn echelon
  "Returns the reduced row echelon form of m over GF(2)."
  ^BitMatrix [m]
  (with-ex-info (Gf2/echelon (->matrix m))))

(defn solve
  "Returns a matrix x such that (gf2-product a x) equals b, or nil if there is none. Free variables are
  zero. A single right-hand side b may also be a set or a BitSet of the indices of its set bits, in
  which case x has the same representation."
  [a b]
  (with-ex-info
    (cond
      (instance? BitMatrix b)
      (.orElse (Gf2/solve (->matrix a) ^BitMatrix b) nil)

      (clojure.core/or (set? b) (instance? BitSet b))
      (apply-to-index-set #(.orElse (Gf2/solve (->matrix a) ^BitSet %) nil) "b" b (call-method a rows))

      :else
      (throw-invalid-value "b" "a bit matrix, or the set of the row indices at which the right-hand side is 1" b))))

(defn inverse
  "Returns the inverse of the square matrix m over GF(2), or nil if m is singular."
  ^BitMatrix [m]
  (with-ex-info (.orElse (Gf2/inverse (->matrix m)) nil)))

(defn null-space
  "Returns a matrix whose columns are a basis of the null space of m over GF(2)."
  ^BitMatrix [m]
  (with-ex-info (Gf2/nullSpace (->matrix m))))

;;; Files

(defn- ->layout ^EdgeList$Layout [layout]
  (case layout
    :edges EdgeList$Layout/EDGES
    :adjacency-list EdgeList$Layout/ADJACENCY_LIST
    :adjacency-matrix EdgeList$Layout/ADJACENCY_MATRIX
    :edge-index EdgeList$Layout/EDGE_INDEX
    (throw-invalid-value :layout ":edges, :adjacency-list, :adjacency-matrix or :edge-index" layout)))

(defn- ->edge-list ^EdgeList [opts]
  (let [{:keys [header separator names numbers-from columns layout directed bipartite skip-lines charset]}
        (check-keys "opts"
                    [:header :separator :names :numbers-from :columns :layout :directed :bipartite :skip-lines :charset]
                    opts)]
    (when (clojure.core/and names numbers-from)
      (throw-invalid-value "opts" "a map with :names or :numbers-from, not both" opts))
    (when (clojure.core/and columns layout (not= :edges layout))
      (throw-invalid-value :layout ":edges when :columns is specified" layout))
    (when (clojure.core/and columns (clojure.core/not (pair? columns)))
      (throw-invalid-value :columns "[source target]" columns))
    (cond-> (EdgeList/detected)
      (some? header) (.header (boolean header))
      separator (.separator (char (->character :separator separator)))
      names (.names)
      numbers-from (.numbersFrom (->long numbers-from))
      layout (.layout (->layout layout))
      (some? directed) (.directed (boolean directed))
      (some? bipartite) (.bipartite (boolean bipartite))
      skip-lines (.skipLines (->long skip-lines))
      charset (.charset (java.nio.charset.Charset/forName (str charset)))
      columns (.columns (->index (first columns) Integer/MAX_VALUE) (->index (second columns) Integer/MAX_VALUE)))))

(defn read-graph
  "Reads a Matrix Market file, an edge list or a 1-bit PNG, optionally gzipped, and returns
  {:matrix m :names [\"a\" …]}. :names is empty unless the file is an edge list with named nodes.

  The format of an edge list is detected from its content. If it is ambiguous, the exception names
  the option to specify:

      :header        whether the first line names the columns
      :separator     a character; \\space matches any run of whitespace
      :names         true if all nodes are names, even those that consist of digits
      :numbers-from  the node number that maps to row and column 0
      :columns       the zero-based [source target] columns
      :layout        :edges (the default), :adjacency-list, :adjacency-matrix or :edge-index
      :directed      false to add each edge in both directions
      :bipartite     true if sources and targets are disjoint sets; targets are numbered after sources
      :skip-lines    the number of lines to ignore at the start
      :charset       a Charset or its name; UTF-8 by default"
  ([file]
   (read-graph file nil))
  ([file opts]
   (let [^Graph graph (with-ex-info (BitFiles/readGraph (context/current) (->path file) (->edge-list opts)))]
     {:matrix (.matrix graph) :names (vec (.names graph))})))

(defn read-file
  "Like `read-graph`, but returns only the matrix."
  (^BitMatrix [file]
   (read-file file nil))
  (^BitMatrix [file opts]
   (:matrix (read-graph file opts))))

(defn write-file!
  "Writes m to file in the format of its extension: .mtx, .mtx.gz, or .png, in which set bits are
  black. If it fails, an existing file is unchanged."
  [file m]
  (with-ex-info (BitFiles/write (->matrix m) (->path file))))

;;; Progress

(defn- call-with-progress [listener f]
  (^[Supplier] Progress/.during (if listener
                                  (reify Progress
                                    (update [_ operation fraction] (listener operation fraction)))
                                  (Progress/silent))
    f))

(defmacro with-progress
  "Evaluates body. Instead of drawing a progress bar, long operations on this thread call
  (listener operation-name fraction-done) about ten times a second. A nil listener disables reporting."
  [listener & body]
  `(#'call-with-progress ~listener (fn [] ~@body)))
