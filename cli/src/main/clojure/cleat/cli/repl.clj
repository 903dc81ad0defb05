(ns cleat.cli.repl
  "A Clojure REPL with Cleat loaded. At a terminal it has line editing, history and completion.
  The notebooks' Clojure kernel shares its public functions."
  (:require
   [cleat.cli.errors :refer [print-error]]
   [cleat.cli.process :as process]
   [clojure.main :as main]
   [clojure.string :as str])
  (:import
   (clojure.lang LineNumberingPushbackReader)
   (java.io File FilterWriter Reader StringReader Writer)
   (java.lang.reflect Member Modifier)
   (org.jline.reader Candidate Completer EOFError EndOfFileException LineReader LineReader$Option LineReaderBuilder Parser Parser$ParseContext UserInterruptException)
   (org.jline.reader.impl DefaultParser)
   (org.jline.terminal Terminal Terminal$Signal Terminal$SignalHandler TerminalBuilder)))

(set! *warn-on-reflection* true)

(def ^:private aliases
  '[[cleat.core :as cl] [cleat.array :as ar] [cleat.bits :as bits] [cleat.hash :as hash]
    [cleat.memory :as mem] [cleat.queue :as q] [cleat.image :as img] [cleat.tensor :as t]
    [cleat.device :as device] [clojure.java.io :as io] [cleat.repl :as repl]])

(defn incomplete?
  "Whether text ends inside a form."
  [text]
  (binding [*suppress-read* true
            *read-eval* false]
    (let [in (LineNumberingPushbackReader. (StringReader. text))]
      (try
        (while (not= ::end (read {:eof ::end :read-cond :preserve} in)))
        false
        (catch Exception e
          (str/includes? (str (ex-message (or (ex-cause e) e))) "EOF while reading"))))))

(defn delimiter?
  "Whether the character c separates symbols."
  [c]
  (str/includes? " \t\r\n,()[]{}'`~@^\"" (str c)))

(defn- member-names
  "Returns the names of the public vars or static members of owner: an alias, a namespace or an imported class."
  [owner]
  (let [owner-ns (or ((ns-aliases *ns*) owner) (find-ns owner))
        ^Class klass ((ns-imports *ns*) owner)]
    (cond
      owner-ns (keys (ns-publics owner-ns))
      klass (for [^Member member (concat (.getFields klass) (.getMethods klass))
                  :when (Modifier/isStatic (.getModifiers member))]
              (.getName member)))))

(defn completions
  "Returns the sorted names in scope that start with word, or nil."
  [word]
  (->> (if-let [[_ owner] (re-matches #"([^/]+)/.*" word)]
         (map #(str owner "/" %) (member-names (symbol owner)))
         (concat (map str (concat (keys (ns-map *ns*)) '[def do if quote recur set! throw try]))
                 (map #(str % "/") (keys (ns-aliases *ns*)))
                 (when (str/includes? word ".") (map str (all-ns)))))
       (filter #(str/starts-with? % word))
       (into (sorted-set))
       seq))

(defn- parser ^Parser []
  (let [word-parser (doto (proxy [DefaultParser] []
                            (isDelimiterChar [^CharSequence text index]
                              (delimiter? (.charAt text index))))
                      (.setQuoteChars (char-array 0))
                      (.setEscapeChars (char-array 0)))]
    (reify Parser
      (isEscapeChar [_ _] false)
      (parse [_ text cursor context]
        (when (and (= context Parser$ParseContext/ACCEPT_LINE) (incomplete? text))
          (throw (EOFError. -1 -1 "The form is incomplete.")))
        (.parse ^Parser word-parser text cursor context)))))

(defn- line-reader ^LineReader [^Terminal terminal]
  (-> (LineReaderBuilder/builder)
      (.terminal terminal)
      (.parser (parser))
      (.completer (reify Completer
                    (complete [_ _ line candidates]
                      (doseq [^String word (completions (.word line))]
                        (.add candidates (Candidate. word word nil nil nil nil false))))))
      (.option LineReader$Option/DISABLE_EVENT_EXPANSION true)
      (.variable LineReader/SECONDARY_PROMPT_PATTERN "%P ")
      (.variable LineReader/HISTORY_FILE (File. (System/getProperty "user.home") ".cleat_history"))
      .build))

(defn- terminal-reader
  "Returns a Reader of the entries from a JLine LineReader. Ctrl-C discards the current entry, and Ctrl-D ends the input."
  ^Reader [^LineReader lines]
  (let [entry (atom (StringReader. ""))
        next-entry #(try
                      (Thread/interrupted)
                      (flush)
                      (StringReader. (str (.readLine lines (str (ns-name *ns*) "=> ")) "\n"))
                      (catch UserInterruptException _ (StringReader. "\n"))
                      (catch EndOfFileException _ nil))]
    (proxy [Reader] []
      (close [])
      (read [^chars target offset length]
        (loop []
          (if-let [^Reader current @entry]
            (let [n (.read current target (int offset) (int length))]
              (if (neg? n)
                (do (reset! entry (next-entry)) (recur))
                n))
            -1))))))

(defn- interruptible
  "Wraps the one-argument function f. While it runs, Ctrl-C interrupts the thread, and a second Ctrl-C
  exits the JVM."
  [^Terminal terminal f]
  (fn [x]
    (let [thread (Thread/currentThread)
          ctrl-c-count (atom 0)
          previous-handler (.handle terminal Terminal$Signal/INT
                             (reify Terminal$SignalHandler
                               (handle [_ _]
                                 (when (< 1 (swap! ctrl-c-count inc))
                                   (System/exit 130))
                                 (.println System/err " Interrupting. Press Ctrl-C again to quit.")
                                 (.interrupt thread))))]
      (try
        (f x)
        (finally (.handle terminal Terminal$Signal/INT previous-handler))))))

(defn- prn-until-interrupted
  "Like prn, but throws when the thread is interrupted, so that printing an infinite value can be stopped."
  [value]
  (let [^Writer out *out*
        throw-if-interrupted #(when (Thread/interrupted)
                                (throw (InterruptedException.)))]
    (binding [*out* (proxy [FilterWriter] [out]
                      (write
                        ([x] (throw-if-interrupted) (cond (string? x) (.write out ^String x) (int? x) (.write out (int x)) :else (.write out ^chars x)))
                        ([x offset length] (throw-if-interrupted) (.write out (if (string? x) ^String x (String. ^chars x)) (int offset) (int length)))))]
      (try
        (pr value)
        (finally (doto out (.write (System/lineSeparator)) .flush))))))

(defn- read-piped [prompt exit]
  (process/skip-byte-order-mark! *in*)
  (main/repl-read prompt exit))

(defn init
  "Switches to the user namespace, requires Cleat's namespaces under their aliases, and refers cleat.repl."
  []
  (in-ns 'user)
  (refer-clojure)
  (apply require (concat main/repl-requires aliases))
  (refer 'cleat.repl))

(defn -main
  "Runs the REPL until its input ends."
  []
  (process/add-to-class-path! (File. "."))
  (if (System/console)
    (with-open [terminal (.build (TerminalBuilder/builder))]
      (println (str "Cleat on Clojure " (clojure-version) ", with "
                    (str/join ", " (map last aliases)) " loaded.\n"
                    "Explore with devices, info, view, profile, tune, check, live and reload.\n"
                    "Try (devices) or (doc view)."))
      (binding [*in* (LineNumberingPushbackReader. (terminal-reader (line-reader terminal)))]
        (main/repl :init init :caught print-error :prompt (fn [])
                   :eval (interruptible terminal eval) :print (interruptible terminal prn-until-interrupted))))
    (main/repl :init init :caught print-error :read read-piped))
  (process/exit-when-idle!))
