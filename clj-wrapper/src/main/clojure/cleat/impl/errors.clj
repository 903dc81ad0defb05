(ns cleat.impl.errors
  "Internal: argument checks, and the conversion of CleatException to ex-info."
  {:no-doc true}
  (:import
   (dev.cleat BuildException CleatException Diagnostic)
   (java.util.concurrent CompletableFuture)))

(set! *warn-on-reflection* true)

;;; Driver and build failures

(defn diagnostic->map
  "Converts a compiler diagnostic to a map."
  [^Diagnostic diagnostic]
  {:severity (keyword (.severity diagnostic))
   :file (.file diagnostic)
   :line (.line diagnostic)
   :column (.column diagnostic)
   :message (.message diagnostic)
   :source-line (.sourceLine diagnostic)})

(defn ->ex-info
  "Returns an ex-info with the message and the fields of a CleatException, which becomes its cause."
  ^Throwable [^CleatException e]
  (ex-info (.getMessage e)
           (cond-> {:type :cleat/failure}
             (not (zero? (.status e)))
             (assoc :call (.call e) :status (.status e) :status-name (.statusName e))

             (instance? BuildException e)
             (assoc :type :cleat/build-failure
                    :diagnostics (mapv diagnostic->map (.diagnostics ^BuildException e))
                    :log (.log ^BuildException e)))
           e))

(defmacro with-ex-info
  "Evaluates body, and rethrows a CleatException as ex-info."
  [& body]
  `(try
     ~@body
     (catch CleatException e#
       (throw (->ex-info e#)))))

(defn future-with-ex-info
  "Returns a future that completes as `source` does, except that a CleatException becomes ex-info."
  ^CompletableFuture [^CompletableFuture source]
  (.exceptionally source (fn [e]
                           (let [cause (ex-cause e)]
                             (throw (if (instance? CleatException cause) (->ex-info cause) e))))))

;;; Argument checks

(defn abbreviate
  "Returns the printed form of x for an error message, limited to 8 items and 3 levels of nesting."
  [x]
  (binding [*print-length* 8
            *print-level* 3]
    (pr-str x)))

(defn throw-illegal-argument
  "Throws an IllegalArgumentException whose message is the concatenation of message-parts."
  [& message-parts]
  (throw (IllegalArgumentException. ^String (apply str message-parts))))

(defn throw-invalid-value
  "Throws an IllegalArgumentException with the message \"<parameter> must be <expected>, but was <value>.\""
  [parameter expected value]
  (throw-illegal-argument parameter " must be " expected ", but was " (abbreviate value) "."))

(defmacro check-instance
  "Returns x with klass as its type hint, or calls `throw-invalid-value` if x is not an instance of klass.
  `expected` describes the class, as in \"a buffer\". `parameter` defaults to x as it is written."
  ([klass expected x]
   `(check-instance ~klass ~expected ~x ~(str x)))
  ([klass expected x parameter]
   (let [value (with-meta (gensym) {:tag (symbol (.getName ^Class (resolve klass)))})]
     `(let [~value ~x]
        (when-not (instance? ~klass ~value)
          (throw-invalid-value ~parameter ~expected ~value))
        ~value))))

(defn check-keys
  "Returns m if it is nil or a map with no keys other than allowed-keys. Otherwise throws an
  IllegalArgumentException that names `parameter`."
  [parameter allowed-keys m]
  (when-not (or (nil? m) (map? m))
    (throw-invalid-value parameter "a map" m))
  (when-let [unknown-keys (seq (remove (set allowed-keys) (keys m)))]
    (throw-illegal-argument parameter " may have only the keys " allowed-keys ", but had " (vec unknown-keys) "."))
  m)
