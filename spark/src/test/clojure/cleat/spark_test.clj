(ns cleat.spark-test
  (:require
   [cleat.bits :as bits]
   [cleat.hash :as hash]
   [cleat.spark :as sp]
   [clojure.string :as str]
   [clojure.test :as test :refer [deftest is]])
  (:import
   (org.apache.spark.sql SparkSession)))

(def ^:dynamic *spark*)
(def ^:dynamic *examples*)

(defn run-suite
  "Runs the tests on a cluster, and returns what they print."
  [spark examples]
  (with-out-str
    (binding [*spark* spark
              *examples* examples
              test/*test-out* *out*]
      (test/run-tests 'cleat.spark-test))))

(defn- rdd [& items]
  (.parallelize *spark* (vec items) 2))

(def ^:private sums
  (sp/kernel "kernel void other() {}
              kernel void sum_pairs(global const int* x, global float* y, float a, ulong b, int n) {
                size_t i = get_global_id(0);
                y[i] = a * (x[2 * i] + x[2 * i + 1]) + b + n;
              }"
             {:name :sum-pairs}))

(deftest clojure-numbers-reach-executors-as-java-numbers
  (is (= [[105.5 107.5] []]
         (map vec (.collect (sp/map-arrays (rdd (int-array [1 2 3 4]) (int-array 0)) sums
                                           {:in :int
                                            :out :float
                                            :args [:in :out 1/2 100N :length]
                                            :per-item [2 1]}))))))

(deftest invalid-options-are-rejected-on-the-driver
  (doseq [[message opts] {"cannot be sent" {:in :int :args [:in inc]}
                          "primitive array" {:in :int :args [:in [1 2]]}
                          "but was :input" {:in :int :args [:input]}
                          "element type" {}
                          "[inputs outputs]" {:in :int :per-item 2}
                          "but had [:type]" {:type :int}}]
    (is (str/includes? (try (str (sp/array-fn sums opts))
                            (catch IllegalArgumentException e (ex-message e)))
                       message))))

(deftest matrices-match-those-of-one-device
  (let [local (bits/random 90 90 0.1 1)
        distributed (sp/cache! (sp/matrix 90 90 (rdd (bits/positions local)) 40))]
    (is (= [90 90] (sp/shape distributed)))
    (is (= (bits/cardinality local) (sp/cardinality distributed)))
    (is (= (bits/pairs local) (sort-by vec (mapcat #(partition 2 %) (.collect (sp/positions distributed))))))
    (is (bits/equal? (bits/product local local) (sp/collect (sp/product distributed distributed {:tasks 2}))))
    (is (bits/equal? (bits/gf2-product local local) (sp/collect (sp/gf2-product distributed distributed {}))))))

(deftest hashes-match-those-of-one-device
  (let [expected (hash/hex (hash/sha256 ["ab" "cd"]))
        hex #(mapcat hash/hex (.collect %))
        rows (.sql (.getOrCreate (SparkSession/builder)) "select explode(array('ab', 'cd')) as word")]
    (is (= expected (hex (sp/sha256 (rdd (.getBytes "ab") (.getBytes "cd"))))))
    (is (= expected (hex (sp/sha256 (rdd (.getBytes "abcd")) {:record-bytes 2}))))
    (is (= expected (mapcat #(hash/hex (.get % 1)) (.collectAsList (sp/with-sha256 rows :word :sha)))))))

(deftest the-examples-give-what-the-docs-show
  (binding [*ns* (create-ns 'spark-examples)]
    (refer-clojure)
    (intern *ns* 'spark *spark*)
    (let [steps (re-seq #"(?s)(.*?);=> ([^\n]*)" *examples*)]
      (is (seq steps))
      (doseq [[_ code expected] steps]
        (is (= expected (pr-str (load-string code))))))))

(deftest the-namespace-has-docstrings-and-no-reflection
  (is (every? (comp :doc meta) (vals (ns-publics 'cleat.spark))))
  (is (= "" (with-out-str (binding [*err* *out*] (require 'cleat.spark :reload))))))
