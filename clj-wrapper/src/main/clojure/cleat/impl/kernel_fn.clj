(ns cleat.impl.kernel-fn
  "Internal: KernelFn, the function that defkernel defines. It builds its source once per context."
  {:no-doc true}
  (:require
   [cleat.impl.coerce :as coerce]
   [cleat.impl.context :as context]
   [cleat.impl.errors :refer [check-instance throw-invalid-value with-ex-info]]
   [cleat.impl.ifn :as ifn :refer [deftype-with-invoke]]
   [clojure.java.io :as io]
   [clojure.string :as str])
  (:import
   (dev.cleat Context Kernel Program Source)
   (java.util.concurrent.atomic AtomicReference)))

(set! *warn-on-reflection* true)

(defn select-kernel
  "Returns the kernel of program named required-name. If that is nil, returns the kernel named
  preferred-name if there is one, and otherwise the program's only kernel."
  ^Kernel [^Program program required-name preferred-name]
  (if-let [kernel-name (or required-name (some #{preferred-name} (.kernelNames program)))]
    (.kernel program (coerce/c-name kernel-name))
    (.kernel program)))

;;; Building

;; var-symbol   the qualified name of the defkernel's var
;; kernel-name  the :name option, or nil
;; last-used    the Kernel of the latest launch, which saves the next launch a cache lookup
;; version      a token that reload! replaces, to invalidate the kernels cached in other contexts
(defrecord ^:private Definition
  [var-symbol ^Source source kernel-name ^AtomicReference last-used ^AtomicReference version])

(defn- build-kernel [^Context ctx ^Definition definition]
  (with-open [program (.program ctx ^Source (.-source definition))]
    (select-kernel program (.-kernel-name definition) (coerce/c-name (.-var-symbol definition)))))

(defn- cache-entry
  "Returns the atom in which ctx caches [version kernel]. The key is the var's name, so a redefinition
  replaces the previous entry."
  [^Context ctx ^Definition definition]
  (.cached ctx (.-var-symbol definition) #(atom nil)))

(defn- build-and-cache! ^Kernel [^Context ctx definition version]
  (second (reset! (cache-entry ctx definition) [version (.unscoped ctx #(build-kernel ctx definition))])))

(defn- get-or-build! ^Kernel [^Context ctx ^Definition definition]
  (let [version (.get ^AtomicReference (.-version definition))
        [cached-version ^Kernel kernel] @(cache-entry ctx definition)]
    (if (and (identical? cached-version version) (not (.isClosed kernel)))
      kernel
      (build-and-cache! ctx definition version))))

(defn- kernel-for-context
  "Returns the kernel of definition in ctx. It takes no lock if the previous launch used the same context."
  ^Kernel [^Context ctx ^Definition definition]
  (let [^AtomicReference last-used (.-last-used definition)
        ^Kernel kernel (.get last-used)]
    (if (and kernel (identical? ctx (.context kernel)) (not (.isClosed kernel)))
      kernel
      (locking last-used
        (doto (get-or-build! ctx definition) (->> (.set last-used)))))))

;;; Launching

(defn- launch! [definition range ^objects args]
  (with-ex-info
    (.run (kernel-for-context (context/of-arguments args) definition) (coerce/->range range) args)))

(defmacro ^:private pack-and-launch!
  "The body of an invoke overload: packs the kernel arguments into an array, and calls launch!."
  [definition & [range & args :as parameters]]
  `(launch! ~definition ~range
            ~(if (> (count parameters) ifn/max-fixed-arity)
               `(to-array (concat [~@(butlast args)] ~(last args)))
               `(doto (object-array ~(count args))
                  ~@(map-indexed (fn [i arg] `(aset ~i ~arg)) args)))))

(deftype-with-invoke KernelFn [definition] (pack-and-launch! definition)
  clojure.lang.Fn
  Object
  (toString [_] (str "kernel " (:var-symbol definition))))

(defn ->kernel
  "Returns a Kernel unchanged. For a KernelFn, returns its Kernel in the context of the array args."
  ^Kernel [kernel args]
  (cond
    (instance? Kernel kernel) kernel
    (instance? KernelFn kernel) (kernel-for-context (context/of-arguments args) (.-definition ^KernelFn kernel))
    :else (throw-invalid-value "kernel" "a kernel or a defkernel" kernel)))

;;; Support for defkernel and reload

(defn create
  "Returns the KernelFn for a defkernel. At a REPL it builds immediately, so that the definition
  itself reports compiler errors."
  [var-symbol source opts]
  (let [kernel-fn (KernelFn. (Definition. var-symbol (coerce/->source source opts) (:name opts)
                               (AtomicReference.) (AtomicReference. (Object.))))]
    (when (and *repl* (not *compile-files*))
      (with-ex-info (->kernel kernel-fn (object-array 0))))
    kernel-fn))

(defn- parameter-symbol
  "Returns the name in a C parameter declaration such as \"global float* x\", or _ if it has none."
  [declaration]
  (symbol (or (second (re-find #"(\w+)[^\w\[]*(\[.*)?$" declaration)) "_")))

(defn update-var-meta!
  "Sets the :doc and :arglists of a defkernel's var from the kernel's signature. Returns the var."
  [kernel-var]
  (let [{:keys [var-symbol ^Source source kernel-name]} (.-definition ^KernelFn @kernel-var)
        signatures (.signatures source)
        [declared-name parameters] (or (find signatures (coerce/c-name (or kernel-name var-symbol)))
                                       (when (= 1 (count signatures)) (first signatures)))
        signature (when declared-name
                    (str "kernel void " declared-name "(" (str/join ", " parameters) ")"))]
    (doto kernel-var
      (alter-meta! assoc
                   :arglists (list (into '[range] (if declared-name (map parameter-symbol parameters) '[& args])))
                   :doc (not-empty (str/join "\n\n  " (remove nil? [(::doc (meta kernel-var)) signature])))))))

(defn reload!
  "Rebuilds a KernelFn in the current context, and returns it. Other contexts rebuild it on their next
  launch. If the build fails, nothing changes."
  [kernel]
  (let [{:keys [var-symbol ^AtomicReference last-used ^AtomicReference version] :as definition}
        (.-definition (check-instance KernelFn "a kernel or a defkernel" kernel))
        new-version (Object.)]
    (locking last-used
      (.set last-used (build-and-cache! (context/current) definition new-version))
      (.set version new-version))
    (when-let [kernel-var (resolve var-symbol)]
      (when (identical? kernel @kernel-var)
        (update-var-meta! kernel-var)))
    kernel))

(defn literal-location
  "Returns [file line] for the string literal `text` in the form that starts at form-line of file, so
  that compiler diagnostics point into the Clojure file. Returns [\"<var-symbol>\" 1] if it is not found."
  [var-symbol text file form-line]
  (let [readable-file (when (and file form-line)
                        (or (when (.isFile (io/file file)) (io/file file))
                            (io/resource file)))
        ;; The file may spell these characters as escape sequences, so the prefix ends at the first one.
        prefix (str \" (re-find #"^[^\"\\\n\t]*" text))
        starts-literal? (if (str/starts-with? text "\n")
                          #(str/ends-with? % "\"")
                          #(str/includes? % prefix))
        line-offset (when readable-file
                      (->> (str/split-lines (slurp readable-file))
                           (drop (dec form-line))
                           (keep-indexed #(when (starts-literal? %2) %1))
                           first))]
    (if line-offset
      [file (+ form-line line-offset)]
      [(str "<" var-symbol ">") 1])))
