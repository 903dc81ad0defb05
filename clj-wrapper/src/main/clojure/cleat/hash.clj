(ns cleat.hash
  "SHA-256 of many messages in parallel.

      (hex (sha256 [\"abc\" (byte-array 3)]))  ;=> [\"ba7816bf…\" \"709e80c8…\"]
      (sha256 data {:record-bytes 32})
      (sha256 data {:offsets offsets})
      (merkle-root (io/file \"log.bin\") {:record-bytes 64})

  In each function, data and opts define the messages:

    data                                   opts               messages
    a collection, lazy seq or eduction                        each byte array, or string as UTF-8
    a string, byte array, buffer or file                      the whole content, as one message
    a byte array, buffer or file           {:record-bytes n}  consecutive records of n bytes
    a buffer                               {:offsets o}       the bytes from each offset to the next

  A file is a File or a Path. :offsets is a buffer, an array or a collection of integers. Host data is
  streamed through the device, and the head of a lazy seq is not retained."
  (:require
   [cleat.impl.coerce :refer [->buffer ->long ->path exact-long]]
   [cleat.impl.context :as context]
   [cleat.impl.errors :refer [check-keys throw-invalid-value with-ex-info]])
  (:import
   (dev.cleat Buffer BufferBacked)
   (dev.cleat.hash Messages Sha256)
   (java.io File)
   (java.nio.charset StandardCharsets)
   (java.nio.file Path)
   (java.util Collection Iterator List RandomAccess)
   (java.util.function Consumer Function)))

(set! *warn-on-reflection* true)

(def ^:private ^Function message->bytes
  (reify Function
    (apply [_ message]
      (cond
        (bytes? message) message
        (string? message) (.getBytes ^String message StandardCharsets/UTF_8)
        :else (throw-invalid-value "Each message" "a byte array or a string" message)))))

(defn- file? [x]
  (or (instance? File x) (instance? Path x)))

(defn- ->iterable
  "Returns a collection with a known size unchanged. Wraps anything else in a single-use Iterable, which
  does not retain the head of a lazy seq."
  ^Iterable [data]
  (cond
    (and (instance? Collection data) (or (counted? data) (not (seq? data)))) data
    (or (instance? Iterable data) (seqable? data))
    (let [messages (clojure.lang.RT/iter data)]
      (reify Iterable (iterator [_] messages)))
    :else (throw-invalid-value "data" "a collection of messages, a string, a byte array, a buffer or a file" data)))

(def ^:private max-parallel-string-length
  "Longer strings are encoded through an iterator, which bounds how many are held as bytes at a time."
  1024)

(defn- parallel-encodable?
  "Whether data is a random-access list of byte arrays or short strings, judging by its first item."
  [data]
  (and (instance? List data)
       (instance? RandomAccess data)
       (not (.isEmpty ^List data))
       (let [sample (.get ^List data 0)]
         (or (bytes? sample) (and (string? sample) (<= (count sample) (long max-parallel-string-length)))))))

(defn- byte-array-view
  "Returns a random-access view of messages as byte arrays, so that several threads can pack them."
  ^Iterable [^List messages]
  (reify
    RandomAccess
    List
    (size [_] (.size messages))
    (get [_ i] (some->> (.get messages i) (.apply message->bytes)))
    (subList [_ from to] (byte-array-view (.subList messages from to)))
    (iterator [_] (let [delegate (.iterator messages)]
                    (reify Iterator
                      (hasNext [_] (.hasNext delegate))
                      (next [_] (some->> (.next delegate) (.apply message->bytes))))))))

(defn- records->messages ^Messages [data ^long record-bytes]
  (cond
    (instance? BufferBacked data) (Messages/records (.buffer ^BufferBacked data) record-bytes)
    (bytes? data) (Messages/records (context/current) ^bytes data record-bytes)
    (file? data) (Messages/records (context/current) (->path data) record-bytes)
    :else (throw-invalid-value "data" "a buffer, a byte array, a File or a Path when :record-bytes is specified" data)))

(defn- data->messages ^Messages [data]
  (cond
    (instance? BufferBacked data) (Messages/whole (.buffer ^BufferBacked data))
    (file? data) (Messages/whole (context/current) (->path data))
    (or (bytes? data) (string? data)) (Messages/of (context/current) [data] message->bytes)
    (parallel-encodable? data) (Messages/of (context/current) (byte-array-view data))
    :else (Messages/of (context/current) (->iterable data) message->bytes)))

(defn- call-with-messages
  "Calls f with the Messages that data and opts define."
  [f data {:keys [record-bytes offsets] :as opts}]
  (check-keys "opts" [:record-bytes :offsets] opts)
  (with-ex-info
    (cond
      (and record-bytes offsets) (throw-invalid-value "opts" "a map with :record-bytes or :offsets, not both" opts)
      record-bytes (f (records->messages data (->long record-bytes)))
      (nil? offsets) (f (data->messages data))
      (instance? Buffer offsets) (f (Messages/between (->buffer data) offsets))
      :else (with-open [device-offsets (.buffer (.context (->buffer data))
                                                (long-array (map #(exact-long "Each offset" %) offsets)))]
              (f (Messages/between data device-offsets))))))

(defn sha256
  "Returns a new :uchar buffer with the 32-byte digest of each message, in order. The namespace's
  docstring describes data and opts."
  (^Buffer [data]
   (sha256 data nil))
  (^Buffer [data opts]
   (call-with-messages #(Sha256/digests %) data opts)))

(defn run-batches!
  "Hashes the messages in batches, and calls f with a new byte array of each batch's digests, in order.
  Returns nil. Neither the messages nor the digests need to fit in host or device memory.

      (with-open [out (io/output-stream \"digests.bin\")]
        (run-batches! #(.write out %) (io/file \"records.bin\") {:record-bytes 100}))"
  ([f data]
   (run-batches! f data nil))
  ([f data opts]
   (call-with-messages #(Sha256/forEachBatch % (reify Consumer (accept [_ batch] (f batch)))) data opts)))

(defn merkle-root
  "Returns the RFC 6962 Merkle tree hash, with the messages as leaves, as a byte array."
  (^bytes [data]
   (merkle-root data nil))
  (^bytes [data opts]
   (call-with-messages #(Sha256/merkleRoot %) data opts)))

(defn hex
  "Returns a vector with a string of 64 lower-case hex digits for each digest. digests is a buffer or a
  byte array, whose size must be a multiple of 32 bytes."
  [digests]
  (with-ex-info
    (vec (if (bytes? digests)
           (Sha256/hex ^bytes digests)
           (Sha256/hex (->buffer digests))))))
