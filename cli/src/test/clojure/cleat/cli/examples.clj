(ns cleat.cli.examples
  "Evaluates the Clojure examples of a page for DocsTest, and checks the values that they show."
  (:require
   [cleat.cli.repl :as repl])
  (:import
   (clojure.lang LineNumberingPushbackReader)
   (java.io StringReader)))

(defn -main
  "Reads the examples from standard input, and prints done-message if all of them pass."
  [done-message]
  (let [in (LineNumberingPushbackReader. (StringReader. (slurp *in*)))]
    (binding [*ns* *ns*]
      (repl/init)
      (loop [value nil]
        (let [[form text] (read+string {:eof ::end} in)]
          ;; The comments after a form come as the start of the next one's text.
          (when-let [[_ expected] (re-find #"\A;=> (.*)" text)]
            (when (not= expected (pr-str value))
              (throw (AssertionError. (str "The docs show " expected ", but it is " (pr-str value))))))
          (when (not= ::end form)
            (recur (eval form))))))
    (println done-message)
    (shutdown-agents)))
