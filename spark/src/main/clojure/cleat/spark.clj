(ns cleat.spark
  "Kernels, bit matrices and SHA-256 on a Spark cluster.

      (def scale (kernel \"kernel void scale(global float* x, float a) { x[get_global_id(0)] *= a; }\"))
      (map-arrays arrays scale {:in :float :args [:in 2.0]})

  These functions take and return Spark's own JavaRDD and Dataset, and Cleat's Java objects. Only
  Java objects go to the executors, so they need no Clojure, and nothing needs AOT."
  (:require
   [cleat.core :as cl]
   [cleat.impl.coerce :as coerce :refer [->long ->type]]
   [cleat.impl.errors :refer [check-instance check-keys throw-invalid-value with-ex-info]])
  (:import
   (dev.cleat.bits BitMatrix)
   (dev.cleat.spark ArrayFunction BlockBitMatrix SparkKernel SparkKernel$Argument SparkSha256)
   (org.apache.spark.api.java JavaRDD JavaSparkContext)
   (org.apache.spark.sql Dataset)))

(set! *warn-on-reflection* true)

(defn- ->rdd ^JavaRDD [x]
  (check-instance JavaRDD "a JavaRDD" x))

(defn- ->matrix ^BlockBitMatrix [x]
  (check-instance BlockBitMatrix "a block bit matrix" x))

(defn- ->int [n]
  (int (->long n)))

;;; Kernels

(defn kernel
  "Returns a serializable description of a kernel. The source is text, a file or an
  io/resource, and is read now with its includes. The options are those of cleat.core/defkernel:
  :name, :defines, :options, :include and :bounds-checks."
  (^SparkKernel [source]
   (kernel source nil))
  (^SparkKernel [source opts]
   (let [s (coerce/->source source opts)]
     (if-let [kernel-name (:name opts)]
       (SparkKernel/of s (coerce/c-name kernel-name))
       (SparkKernel/of s)))))

(def ^:private placeholders
  {:in SparkKernel$Argument/INPUT
   :out SparkKernel$Argument/OUTPUT
   :length SparkKernel$Argument/LENGTH})

(defn- ->argument [x]
  (cond
    (keyword? x) (or (placeholders x)
                     (throw-invalid-value "A keyword in :args" ":in, :out or :length" x))
    (ratio? x) (double x)
    (instance? clojure.lang.BigInt x) (biginteger x)
    (coll? x) (throw-invalid-value "A collection in :args" "a primitive array, such as (float-array [1 2])" x)
    :else x))

(defn array-fn
  "Returns the function that map-arrays passes to mapPartitions, with the same options. A Dataset
  accepts it too."
  ^ArrayFunction [k {:keys [in out args per-item] :as opts}]
  (check-keys "opts" [:in :out :args :per-item] opts)
  (let [k (check-instance SparkKernel "a kernel from cleat.spark/kernel" k)
        arguments (object-array (map ->argument (or args (if out [:in :out] [:in]))))
        f (if out
            (.over k (->type in) (->type out) arguments)
            (.inPlace k (->type in) arguments))]
    (cond
      (nil? per-item) f
      (and (sequential? per-item) (= 2 (count per-item)))
      (.perItem f (->int (first per-item)) (->int (second per-item)))
      :else (throw-invalid-value :per-item "[inputs outputs]" per-item))))

(defn map-arrays
  "Runs a kernel on each primitive array of an RDD, and returns the RDD of the results.

      :in        the element type of the arrays, such as :float
      :out       the element type of the results; without it, the kernel modifies a copy of its input
      :args      the kernel's arguments: :in, :out, :length, numbers, and primitive arrays or
                 their broadcasts; by default [:in :out], or [:in]
      :per-item  [inputs outputs], the element counts of one work-item; by default [1 1]"
  ^JavaRDD [rdd k opts]
  (.mapPartitions (->rdd rdd) (array-fn k opts)))

;;; SHA-256

(defn sha256
  "Returns an RDD with the digest of each byte array. With {:record-bytes n}, each array holds many messages
  of that length, and maps to their concatenated digests."
  (^JavaRDD [rdd]
   (SparkSha256/digests (->rdd rdd)))
  (^JavaRDD [rdd opts]
   (if-let [n (:record-bytes (check-keys "opts" [:record-bytes] opts))]
     (SparkSha256/records (->rdd rdd) (->long n))
     (sha256 rdd))))

(defn with-sha256
  "Appends new-column to a Dataset, with the digest of a binary or string column."
  ^Dataset [rows column new-column]
  (SparkSha256/withDigests (check-instance Dataset "a Dataset" rows) (name column) (name new-column)))

;;; Bit matrices

(defn distribute
  "Copies the bit matrix m to the cluster, in square blocks of block-size rows."
  ^BlockBitMatrix [spark m block-size]
  (with-ex-info
    (BlockBitMatrix/of (check-instance JavaSparkContext "a JavaSparkContext" spark)
                       (check-instance BitMatrix "a bit matrix" m)
                       (->int block-size))))

(defn matrix
  "Returns a block bit matrix whose set bits are at positions, an RDD of long arrays that hold
  row, column, row, column..."
  ^BlockBitMatrix [rows columns positions block-size]
  (BlockBitMatrix/fromPositions (->rdd positions) (->long rows) (->long columns) (->int block-size)))

(defn shape
  "Returns [rows columns] of a block bit matrix."
  [m]
  [(.rows (->matrix m)) (.columns (->matrix m))])

(defn- parse-task-count [opts]
  (some-> (:tasks (check-keys "opts" [:tasks] opts)) ->int))

(defn product
  "Returns the Boolean product of two block bit matrices. {:tasks n} sets the approximate task
  count."
  (^BlockBitMatrix [a b]
   (.product (->matrix a) (->matrix b)))
  (^BlockBitMatrix [a b opts]
   (if-let [n (parse-task-count opts)]
     (.product (->matrix a) (->matrix b) n)
     (product a b))))

(defn gf2-product
  "Returns the product of two block bit matrices over GF(2), with the options of `product`."
  (^BlockBitMatrix [a b]
   (.gf2Product (->matrix a) (->matrix b)))
  (^BlockBitMatrix [a b opts]
   (if-let [n (parse-task-count opts)]
     (.gf2Product (->matrix a) (->matrix b) n)
     (gf2-product a b))))

(defn cache!
  "Persists the blocks of m on the executors when they are first computed, and returns m."
  ^BlockBitMatrix [m]
  (.cache (->matrix m)))

(defn cardinality
  "Returns the number of set bits in a block bit matrix."
  [m]
  (.cardinality (->matrix m)))

(defn positions
  "Returns an RDD of long arrays with the positions of the set bits, as row, column, row, column..."
  ^JavaRDD [m]
  (.positions (->matrix m)))

(defn collect
  "Copies a block bit matrix into one matrix in the current context, for the functions of cleat.bits."
  ^BitMatrix [m]
  (with-ex-info (.collect (->matrix m) (cl/current-context))))
