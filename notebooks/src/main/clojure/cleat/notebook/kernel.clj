(ns cleat.notebook.kernel
  "Internal: the Jupyter kernel for Clojure."
  {:no-doc true}
  (:require
   [cleat.cli.errors :as errors]
   [cleat.cli.process :as process]
   [cleat.cli.repl :as repl]
   [cleat.notebook.render :as render]
   [clojure.main :as main]
   [clojure.repl]
   [clojure.string :as str])
  (:import
   (clojure.lang DynamicClassLoader LineNumberingPushbackReader RT)
   (dev.cleat.notebook CellException CellException$Location CellExecutor KernelSession LanguageBackend LanguageBackend$Completions)
   (java.io File StringReader)
   (java.util.concurrent ExecutionException)
   (org.dflib.jjava.jupyter.kernel LanguageInfo$Builder)))

(set! *warn-on-reflection* true)

;;; Evaluation

(defn- initial-bindings
  "Returns the thread bindings of a new REPL, which are the vars that a cell may set!."
  []
  (main/with-bindings
    (binding [*repl* true]
      (repl/init)
      (refer 'cleat.notebook.render :only '[display])
      (get-thread-bindings))))

(defn- call-with-bindings
  "Calls f on the cell thread with the thread bindings in the atom `bindings`, and stores their new
  values there for later calls."
  [^CellExecutor executor bindings f]
  (let [before @bindings
        loader (RT/baseLoader)
        after (volatile! before)]
    (try
      (.call executor #(with-bindings before
                         (.setContextClassLoader (Thread/currentThread) (DynamicClassLoader. loader))
                         (try
                           (f)
                           (finally (vreset! after (get-thread-bindings))))))
      (finally (reset! bindings @after)))))

(defn- read-form
  "Reads the next form, or returns ::end. Stores its first line number in the volatile `line`."
  [^LineNumberingPushbackReader in line]
  (loop []
    (let [start (.getLineNumber in)]
      (case (main/skip-whitespace in)
        :line-start (recur)
        :stream-end ::end
        (do (vreset! line start)
            (read {:eof ::end :read-cond :allow} in))))))

(defn- ->cell-exception [e cell-number line]
  (let [{:keys [title message locations]} (errors/describe-exception e)
        cell-locations (for [{:keys [file line column]} locations
                             :let [[_ digits] (re-matches #"cell-(\d+)" (str file))]
                             :when (and digits (pos? line))]
                         (CellException$Location. (parse-long digits) line (or column 0)))]
    (CellException. title (str message) (or (seq cell-locations) [(CellException$Location. cell-number line 0)]))))

(defn- definition? [form value]
  (and (var? value) (seq? form) (symbol? (first form)) (str/starts-with? (name (first form)) "def")))

(defn- evaluate
  "Evaluates the forms in code, and returns the MIME bundle of the last value. Throws CellException."
  [executor bindings code cell-number]
  (let [in (LineNumberingPushbackReader. (StringReader. code))
        file (str "cell-" cell-number)
        line (volatile! 1)
        run-on-cell-thread (partial call-with-bindings executor bindings)
        eval-next-form #(let [form (read-form in line)]
                          (when (not= ::end form)
                            [form (eval form)]))]
    (swap! bindings assoc #'*file* file #'*source-path* file)
    (try
      (let [[form value :as last-result] (last (take-while some? (repeatedly #(run-on-cell-thread eval-next-form))))]
        (when last-result
          (swap! bindings #(assoc % #'*1 value #'*2 (% #'*1) #'*3 (% #'*2))))
        (if (or (nil? value) (definition? form value))
          {}
          (run-on-cell-thread #(render/mime-bundle value))))
      (catch ExecutionException e
        (swap! bindings assoc #'*e (ex-cause e))
        (throw (->cell-exception (ex-cause e) cell-number @line))))))

;;; Completion and docs

(defn- word-start [code cursor]
  (- cursor (count (take-while (complement repl/delimiter?) (reverse (subs code 0 cursor))))))

(defn- word-at [code start]
  (str/join (take-while (complement repl/delimiter?) (subs code start))))

(defn- open-call-offsets
  "Returns the offset after each unclosed opening parenthesis in text, innermost first."
  [text]
  (let [tokens (re-matcher #"(?s)\"(?:[^\"\\]++|\\.)*+\"?|;[^\n]*|\\.|[()]" text)]
    (loop [open ()]
      (case (re-find tokens)
        nil open
        "(" (recur (cons (.end tokens) open))
        ")" (recur (rest open))
        (recur open)))))

(defn- doc-text [word]
  (let [sym (symbol word)]
    (when (or (special-symbol? sym) (find-ns sym) (var? (resolve sym)))
      (-> (with-out-str (eval (list `clojure.repl/doc sym)))
          (str/replace-first #"^-+\R" "")
          str/trimr
          not-empty))))

(defn- documentation-at [code cursor]
  (->> (cons (word-start code cursor) (open-call-offsets (subs code 0 cursor)))
       (map #(word-at code %))
       (remove empty?)
       (some doc-text)))

;;; The kernel

(defn- create-backend [executor]
  (let [bindings (atom (initial-bindings))]
    (reify LanguageBackend
      (getLanguageInfo [_]
        (-> (LanguageInfo$Builder. "clojure")
            (.version (clojure-version))
            (.mimetype "text/x-clojure")
            (.fileExtension ".clj")
            (.pygments "clojure")
            (.codemirror "clojure")
            .build))
      (evaluate [_ code cell-number]
        (evaluate executor bindings code cell-number))
      (complete [_ code cursor]
        (let [start (word-start code cursor)]
          (with-bindings @bindings
            (LanguageBackend$Completions. start (vec (repl/completions (subs code start cursor)))))))
      (getDocumentation [_ code cursor]
        (with-bindings @bindings
          (documentation-at code cursor)))
      (isIncomplete [_ code]
        (repl/incomplete? code)))))

(defn -main
  "Starts the kernel. connection-file is the path of Jupyter's connection file."
  [connection-file]
  (process/add-to-class-path! (File. "."))
  (alter-var-root #'*out* (constantly (KernelSession/createUnbufferedWriter (fn [] System/out))))
  (alter-var-root #'*err* (constantly (KernelSession/createUnbufferedWriter (fn [] System/err))))
  (alter-var-root #'*in* (constantly (LineNumberingPushbackReader. (StringReader. ""))))
  (KernelSession/serve (.toPath (File. ^String connection-file)) create-backend))
