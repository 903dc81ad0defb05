(ns job.main
  "A user's program, which reaches each kind of resource in Cleat's jars and checks the results."
  (:require
   [cleat.array :as ar]
   [cleat.bits :as bits]
   [cleat.core :as cl]
   [cleat.hash :as hash]
   [cleat.repl :as repl]
   [clojure.java.io :as io])
  (:import
   (java.security MessageDigest)))

(cl/defkernel saxpy (io/resource "job/saxpy.cl"))

(defn -main []
  (let [x (cl/buffer :float [1 2 3])
        y (cl/buffer :float [10 20 30])
        edges (bits/matrix 3 3 [[0 1] [1 2]])
        message (.getBytes "abc")]
    (saxpy 3 2.0 x y)
    (assert (= [12.0 24.0 36.0] (vec y)))
    (assert (== 168 (ar/map-reduce (ar/fn [a b] (* a b)) + 0 x y)))
    (assert (= [[0 2]] (bits/pairs (bits/product edges edges))))
    (assert (= (seq (.digest (MessageDigest/getInstance "SHA-256") message))
               (seq (cl/read (hash/sha256 [message])))))
    (assert (some (comp #{:out-of-bounds} :kind) (:findings (repl/check saxpy 4 2.0 x y))))
    (assert (io/resource "clj-kondo.exports/dev.cleat/cleat-clj/config.edn"))
    (println "All results are correct.")))
