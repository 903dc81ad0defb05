(ns cleat.bits.host
  "Out-of-core bit matrices. They are stored on the Java heap or in a memory-mapped file, and their
  products are computed by streaming blocks through the device.

      (def a (randomize! (matrix 131072 131072) 0.5 1))
      (def c (gf2-product a a))          ; stays within the current context's memory limit
      (submatrix c 0 0 1000 1000)        ; a device matrix, for cleat.bits

  A matrix is a dev.cleat.bits.HostBitMatrix. It belongs to no context, and closing it is optional.
  Closing unmaps its file immediately, which Windows requires before the file can be deleted."
  (:refer-clojure :exclude [get])
  (:require
   [cleat.impl.bits :refer [->bit ->bit-set ->matrix]]
   [cleat.impl.coerce :refer [->long ->path]]
   [cleat.impl.context :as context]
   [cleat.impl.errors :refer [check-instance check-keys with-ex-info]]
   [cleat.impl.printing :as printing])
  (:import
   (dev.cleat.bits BitMatrix HostBitMatrix)
   (java.util BitSet)))

(set! *warn-on-reflection* true)

(printing/print-as-text HostBitMatrix)

(defmacro ^:private ->host-matrix [m]
  `(check-instance HostBitMatrix "a host matrix" ~m))

(defn matrix
  "Creates a zero matrix on the Java heap or, with the option :file, in that new file."
  (^HostBitMatrix [row-count column-count]
   (matrix row-count column-count nil))
  (^HostBitMatrix [row-count column-count opts]
   (if-let [file (:file (check-keys "opts" [:file] opts))]
     (HostBitMatrix/create (->path file) (->long row-count) (->long column-count))
     (HostBitMatrix/zeros (->long row-count) (->long column-count)))))

(defn open
  "Opens a file that `matrix` created. Changes to the returned matrix are written to that file."
  ^HostBitMatrix [file]
  (HostBitMatrix/open (->path file)))

(defn from-device
  "Returns a copy of the device matrix m on the Java heap."
  ^HostBitMatrix [m]
  (with-ex-info (HostBitMatrix/copyOf (->matrix m))))

(defn shape
  "Returns [row-count column-count]."
  [m]
  [(.rows (->host-matrix m)) (.columns (->host-matrix m))])

(defn get
  "Returns whether the bit at [row column] is set."
  [m row column]
  (.get (->host-matrix m) (->long row) (->long column)))

(defn set!
  "Stores bit, which is true, false, 1 or 0, at [row column]. Returns m."
  ^HostBitMatrix [m row column bit]
  (.set (->host-matrix m) (->long row) (->long column) (boolean (->bit bit))))

(defn row
  "Returns the row at index as a BitSet."
  ^BitSet [m index]
  (.row (->host-matrix m) (->long index)))

(defn set-row!
  "Replaces the row at index. columns is a BitSet or a collection, and holds the column indices of the
  row's set bits. Returns m."
  ^HostBitMatrix [m index columns]
  (.setRow (->host-matrix m) (->long index) (->bit-set "columns" columns (.columns (->host-matrix m)))))

(defn submatrix
  "Copies the row-count × column-count block of m whose top-left corner is [row column] to a new device
  matrix in the current context."
  ^BitMatrix [m row column row-count column-count]
  (with-ex-info
    (.submatrix (->host-matrix m) (context/current)
                (->long row) (->long column) (->long row-count) (->long column-count))))

(defn copy!
  "Copies the device matrix `block` into target, with its top-left corner at [row column]. Returns target."
  ^HostBitMatrix [target block row column]
  (with-ex-info (.write (->host-matrix target) (->matrix block) (->long row) (->long column))))

(defn randomize!
  "Overwrites m with the bits that cleat.bits/random produces for its shape, density and seed. Returns m."
  ^HostBitMatrix [m density seed]
  (with-ex-info
    (.randomize (->host-matrix m) (context/current)
                (double (check-instance Number "a number" density)) (->long seed))))

(defn equal?
  "Returns whether a and b have the same shape and bits."
  [a b]
  (.contentEquals (->host-matrix a) (->host-matrix b)))

(defn product
  "Returns the Boolean matrix product of a and b, as a new matrix on the Java heap."
  ^HostBitMatrix [a b]
  (with-ex-info (.product (->host-matrix a) (context/current) (->host-matrix b))))

(defn product!
  "Like `product`, but writes the result to target, which must not be a or b. Returns target."
  ^HostBitMatrix [target a b]
  (with-ex-info (.product (->host-matrix a) (context/current) (->host-matrix b) (->host-matrix target))))

(defn gf2-product
  "Returns the matrix product of a and b over GF(2), as a new matrix on the Java heap."
  ^HostBitMatrix [a b]
  (with-ex-info (.gf2Product (->host-matrix a) (context/current) (->host-matrix b))))

(defn gf2-product!
  "Like `gf2-product`, but writes the result to target, which must not be a or b. Returns target."
  ^HostBitMatrix [target a b]
  (with-ex-info (.gf2Product (->host-matrix a) (context/current) (->host-matrix b) (->host-matrix target))))

(defn transferred-bytes
  "Returns the total number of bytes transferred between m and any device since m was created."
  [m]
  (.transferredBytes (->host-matrix m)))
