(ns cleat.cli.errors
  "Formats exceptions for the REPL, scripts and notebooks."
  (:require
   [cleat.impl.errors :as errors]
   [clojure.main :as main]
   [clojure.string :as str])
  (:import
   (clojure.lang LispReader$ReaderException)
   (java.io File)))

(set! *warn-on-reflection* true)

(defn- user-frame?
  "Whether frame is in the user's Clojure code, as opposed to Clojure, Cleat or Java source."
  [^StackTraceElement frame]
  (not (or (re-find #"^(clojure|cleat)\." (.getClassName frame))
           (str/ends-with? (or (.getFileName frame) ".java") ".java"))))

(defn- bridge-frame?
  "Whether frame is the invoke method that only delegates to invokeStatic of the same function, which
  is the frame `inner`."
  [^StackTraceElement inner ^StackTraceElement frame]
  (and inner
       (= "invokeStatic" (.getMethodName inner))
       (not= "invokeStatic" (.getMethodName frame))
       (= (.getClassName inner) (.getClassName frame))))

(defn- class-name [e]
  (.getSimpleName (class e)))

(defn- compiler-location
  "Returns the {:file :line} in a compiler exception, or nil. The compiler evaluates the value of a def
  with no user frame on the stack, so this may be the only location."
  [e]
  (let [{:clojure.error/keys [source line]} (ex-data e)]
    (when (and source line)
      {:file (.getName (File. (str source))) :line line})))

(defn describe-exception
  "Returns {:title :message :locations} for e, without the compiler's and the reader's wrapper exceptions.
  :locations has a {:file :line} for each frame of user code, innermost first. That of a syntax error
  also has a :column."
  [e]
  (let [{:clojure.error/keys [phase source line column spec] :as triage} (main/ex-triage (Throwable->map e))
        syntax? (#{:read-source :macro-syntax-check :macroexpansion :compile-syntax-check :compilation} phase)
        cause-chain (take 8 (take-while some? (iterate ex-cause e)))
        wrapper? #(and (ex-cause %)
                       (or (:clojure.error/phase (ex-data %))
                           (instance? LispReader$ReaderException %)
                           (str/starts-with? (str (ex-message %) ": ") (str (.getName (class (ex-cause %))) ": "))))
        [primary & causes] (or (seq (drop-while wrapper? cause-chain)) cause-chain)
        frames (for [[inner ^StackTraceElement frame] (partition 2 1 (cons nil (.getStackTrace ^Throwable primary)))
                     :when (and (user-frame? frame) (not (bridge-frame? inner frame)))]
                 {:file (.getFileName frame) :line (.getLineNumber frame)})
        data (ex-data primary)
        cleat-title ({:cleat/failure "Cleat error" :cleat/build-failure "Build error"} (:type data))]
    {:title (or cleat-title
                (when (or syntax? (instance? LispReader$ReaderException e)) "Syntax error")
                (class-name primary))
     :message (if spec
                (second (str/split (main/ex-str triage) #"\R" 2))
                (str (when (and syntax? (instance? ClassNotFoundException primary))
                       "No class or loaded namespace is named ")
                     (ex-message primary)
                     (when (and (seq data) (not cleat-title))
                       (str " " (try (errors/abbreviate data) (catch Exception _ "(its data cannot be printed)"))))
                     (str/join (for [cause causes
                                     :when (not (str/includes? (str (ex-message primary)) (str (ex-message cause))))]
                                 (str "\nCaused by " (class-name cause) ": " (ex-message cause))))))
     :locations (distinct
                  (concat frames
                          (cond
                            (and syntax? line) [{:file source :line line :column column}]
                            (empty? frames) (take-last 1 (keep compiler-location cause-chain)))))}))

(defn print-error
  "Prints e to *err*, with its locations in the user's files."
  [e]
  (let [{:keys [title message locations]} (describe-exception e)]
    (binding [*out* *err*]
      (println (cond-> title (seq message) (str ": " (str/trimr message))))
      (doseq [{:keys [file line]} (take 8 locations)
              :when (and file (not (#{"NO_SOURCE_FILE" "NO_SOURCE_PATH" "REPL"} file)))]
        (println (str "  at " file ":" line))))))
