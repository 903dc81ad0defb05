(ns cleat.source-test
  "Static checks on Cleat's own Clojure source."
  (:require
   [clojure.java.io :as io]
   [clojure.string :as str]
   [clojure.test :refer [deftest is]]))

(def ^:private sources
  (->> (file-seq (io/file (System/getProperty "cleat.root") "clj-wrapper/src/main/clojure"))
       (filter #(str/ends-with? (str %) ".clj"))))

(defn- read-ns-name [file]
  (second (read-string (slurp file))))

(deftest no-namespace-uses-reflection
  ;; This runs in a child JVM, since loading a namespace twice would redefine its types.
  (let [java (str (io/file (System/getProperty "java.home") "bin" "java"))
        form `(binding [*warn-on-reflection* true]
                (apply require '~(map read-ns-name sources))
                (print "loaded")
                (flush))
        process (-> (ProcessBuilder. [java "-cp" (System/getProperty "java.class.path")
                                      "clojure.main" "-e" (pr-str form)])
                    (.redirectErrorStream true)
                    .start)]
    (is (= "loaded" (slurp (.getInputStream process))))))

(deftest every-public-var-has-a-docstring
  (is (< 5 (count sources)))
  (doseq [ns-sym (map read-ns-name sources)]
    (require ns-sym)
    (is (:doc (meta (the-ns ns-sym))) (str ns-sym))
    (doseq [v (vals (ns-publics ns-sym))
            :when (not (class? @v))]
      (is (:doc (meta v)) (str v)))))
