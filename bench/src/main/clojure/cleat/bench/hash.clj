(ns cleat.bench.hash
  "The Clojure side of the SHA-256 workloads."
  (:require
   [cleat.bench.harness :refer [call-map]]
   [cleat.hash :as hash]
   [cleat.memory :as mem]))

(set! *warn-on-reflection* true)

(defn hash-to-host!
  "Hashes the messages in data, and reads the digests into the byte array output."
  [output data options]
  (with-open [digests (hash/sha256 data options)]
    (mem/read-into! digests output)))

(defn create-hash-calls
  "Returns the Clojure calls of HashWorkloads.java that Sha256Input.java does not set."
  [{:strs [data arrays lazy-arrays]}]
  (call-map
    "a lazy seq" (hash/sha256 lazy-arrays)
    "batches" (let [byte-count (volatile! 0)]
                (hash/run-batches! #(vswap! byte-count + (count %)) arrays)
                @byte-count)
    "hex" (hash/hex data)))
