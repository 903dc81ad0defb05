(ns cleat.test-bridge
  "Lets NamespaceSuite run clojure.test vars one at a time, as JUnit tests."
  (:require
   [clojure.test :as test])
  (:import
   (java.io StringWriter)
   (org.junit.jupiter.api Assumptions)
   (org.opentest4j TestAbortedException)))

(defn assume
  "Skips the running test unless the condition holds."
  [condition ^String reason]
  (Assumptions/assumeTrue (boolean condition) reason))

(defn test-vars
  "Loads a namespace, and returns its tests in order."
  [ns-sym]
  (require ns-sym)
  (->> (vals (ns-interns ns-sym))
       (filter (comp :test meta))
       (sort-by (comp :line meta))
       vec))

(defn run-test-var
  "Runs one test with its fixtures, and returns its failure report, which is empty if it passed."
  [test-var]
  (let [out (StringWriter.)
        report test/report
        skipped (atom nil)]
    (binding [test/*test-out* out
              test/*stack-trace-depth* 12
              test/*report-counters* (ref test/*initial-report-counters*)
              test/report #(if (instance? TestAbortedException (:actual %))
                             (reset! skipped (:actual %))
                             (report %))]
      (test/test-vars [test-var])
      (some-> @skipped throw)
      (str out (when (zero? (:pass @test/*report-counters*)) "No assertion passed.")))))
