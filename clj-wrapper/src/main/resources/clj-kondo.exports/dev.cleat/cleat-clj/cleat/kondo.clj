(ns cleat.kondo
  "clj-kondo :macroexpand hooks for Cleat's macros. Each is a simplified expansion that preserves all
  of the caller's forms and their lexical scope.")

(defmacro defkernel [var-name & more]
  (let [doc? (and (string? (first more)) (next more) (not (map? (second more))))
        [doc source] (split-at (if doc? 1 0) more)]
    `(defn ~var-name ~@doc [~'cleat-range & ~'cleat-args]
       (apply cleat.core/launch! (cleat.core/kernel ~@source) ~'cleat-range ~'cleat-args))))

(defmacro parallel-for [bindings & body]
  `(apply (fn ~(vec (take-nth 2 bindings)) ~@body) ~(vec (take-nth 2 (rest bindings)))))

(defmacro with-context [ctx & body]
  `(let [~'_ ~ctx] ~@body))

(defmacro with-scope [& body]
  `(apply (fn [] ~@body) []))

(defmacro with-progress [listener & body]
  `(apply (fn [~'_] ~@body) [~listener]))

(defmacro submit! [queue & body]
  (let [opts (when (and (map? (first body)) (next body)) (first body))]
    `(apply (fn [~'_ ~'_] ~@(if opts (next body) body)) [~queue ~opts])))

(defmacro profile [& body]
  `(apply (fn [] ~@body) []))

;;; These are internal, but they define public vars, which would otherwise be unresolved.

(defmacro defoperation [op _method doc args]
  (let [with-target (into ['target] args)]
    `(do
       (defn ~op ~doc ~args (~(first args) ~@args))
       (defn ~(symbol (str op "!")) ~doc ~with-target (~'target ~@args)))))

(defn- define-functions [triples arglists]
  `(do ~@(for [[function _method doc] (partition 3 triples)]
           `(defn ~function ~doc ~@(for [args arglists] (list args (apply list args)))))))

(defmacro def-unary [& triples]
  (define-functions triples '[[x]]))

(defmacro def-binary [& triples]
  (define-functions triples '[[x y]]))

(defmacro def-reductions [& triples]
  (define-functions triples '[[x] [x opts]]))

(defmacro defalias [target]
  `(def ~(symbol (name target)) ~target))
