(ns cleat.hash-test
  (:require
   [cleat.core :as cl]
   [cleat.hash :as hash]
   [clojure.test :refer [are deftest is]])
  (:import
   (java.io File)
   (java.lang.ref WeakReference)
   (java.nio.file Files OpenOption)
   (java.security MessageDigest)
   (java.util HexFormat)))

(set! *warn-on-reflection* true)

(defn- utf8 ^bytes [^String text]
  (.getBytes text "UTF-8"))

(defn- jdk-digests [texts]
  (mapv #(.formatHex (HexFormat/of) (.digest (MessageDigest/getInstance "SHA-256") (utf8 %))) texts))

(deftest digests-are-a-uchar-buffer
  (let [digests (hash/sha256 [(utf8 "abc")])]
    (is (= [32 0xba 0xad] [(count digests) (first digests) (last digests)]))))

(deftest a-long-vector-is-encoded-in-parts
  (let [texts (mapv str (range 530000))]
    (is (= (jdk-digests texts) (hash/hex (hash/sha256 texts))))
    (is (thrown-with-msg? IllegalArgumentException #"^Each message must be a byte array or a string, but was :x"
          (hash/sha256 (assoc texts 8000 :x))))))

(deftest messages-come-in-any-collection
  (are [texts messages] (= (jdk-digests texts) (hash/hex (hash/sha256 messages)))
    ["abc" "" "grüß"] ["abc" (byte-array 0) "grüß"]
    ["0" "1"] (map str (range 2))
    ["0" "1"] (eduction (map str) (range 2))
    ["a" "b"] (into-array ["a" "b"])
    ["a"] #{"a"}
    [] []
    [] nil
    ["abc"] "abc"
    ["abc"] (utf8 "abc")
    ["abc"] (cl/buffer (utf8 "abc"))))

(deftest data-is-split-into-records-or-at-offsets
  (let [file (doto (File/createTempFile "records" ".bin") .deleteOnExit)
        data (cl/buffer (utf8 "abcdef"))]
    (Files/write (.toPath file) (utf8 "abcdef") ^OpenOption/1 (make-array OpenOption 0))
    (are [texts source opts] (= (jdk-digests texts) (hash/hex (hash/sha256 source opts)))
      ["abc" "def"] data {:record-bytes 3}
      ["abc" "def"] (utf8 "abcdef") {:record-bytes 3}
      ["abc" "def"] file {:record-bytes 3}
      ["abcdef"] (.toPath file) {}
      ["b" "" "cdef"] data {:offsets [1 2 2 6]}
      ["ab"] data {:offsets (int-array [0 2])}
      ["ab"] data {:offsets (cl/buffer :uint [0 2])})))

(deftest a-merkle-root-follows-rfc-6962
  (is (= ["aeb6bcfe274b70a14fb067a5e5578264db0fa9b51af5e0ba159158f329e06e77"]
         (hash/hex (hash/merkle-root (map byte-array [[] [0] [16]]))))))

(deftest batches-come-in-order
  (let [seen (atom [])
        texts (map str (range 1000))]
    (is (nil? (hash/run-batches! #(swap! seen into (hash/hex %)) texts)))
    (is (= (jdk-digests texts) @seen))))

(deftest the-head-of-a-lazy-seq-is-not-retained
  (let [head (promise)
        freed (promise)
        message (fn [i]
                  (let [array (byte-array 1)]
                    (case (long i)
                      0 (deliver head (WeakReference. array))
                      99 (do (System/gc) (deliver freed (nil? (.get ^WeakReference @head))))
                      nil)
                    array))]
    (hash/merkle-root (map message (range 100)))
    (is (true? @freed))))

(deftest error-messages-quote-the-invalid-value
  (let [data (cl/buffer :uchar 6)]
    (are [message call] (thrown-with-msg? IllegalArgumentException message call)
      #"byte array or a string, but was 7" (hash/sha256 [7])
      #"data must be a collection of messages.*, but was 7" (hash/sha256 7)
      #"but was \"data.bin\"" (hash/sha256 "data.bin" {:record-bytes 2})
      #":size" (hash/sha256 data {:size 2})
      #"not both" (hash/sha256 data {:record-bytes 2 :offsets [0]})
      #"Offset 2 is 1" (hash/sha256 data {:offsets [0 2 1]})
      #"6 bytes" (hash/hex data))))
