(ns cleat.impl.fn.chain
  "Internal: builds a Pipeline from buffers, scalar operands and transducers.

  The device stores both false and nil as a false bool. So each step passes its `kinds` to the next one:
  which of true, false and nil its result may be."
  {:no-doc true}
  (:require
   [cleat.impl.coerce :refer [->buffer check-buffer]]
   [cleat.impl.errors :refer [abbreviate throw-illegal-argument with-ex-info]]
   [cleat.impl.fn.function :as function]
   [cleat.impl.printing :as printing])
  (:import
   (clojure.lang ArityException)
   (dev.cleat Buffer)
   (dev.cleat.array Fn Pipeline)
   (dev.cleat.clj.compiler InputType$Element InputType$Index UnzipCompiler)
   (java.util Collections Map WeakHashMap)))

(set! *warn-on-reflection* true)

(printing/print-as-text Pipeline)

(defn buffer-or-eduction?
  "Whether x is a buffer or an eduction."
  [x]
  (or (instance? Buffer x) (instance? Pipeline x)))

(defn ->pipeline
  "Returns a Pipeline over the buffers x and more. If x is a Pipeline and more is empty, returns x."
  (^Pipeline [x]
   (->pipeline x nil))
  (^Pipeline [x more]
   (if (and (instance? Pipeline x) (empty? more))
     x
     (let [^objects others (make-array Buffer (count more))]
       (reduce (fn [i other] (aset others i (check-buffer "Each operand" other)) (inc i)) 0 more)
       (Pipeline/of (->buffer x) others)))))

(defn call-with-buffer
  "Calls f with x if it is a buffer, and with a temporary buffer of its elements if it is an eduction."
  [parameter x f]
  (if (instance? Pipeline x)
    (with-open [collected (.toBuffer ^Pipeline x)]
      (f collected))
    (f (check-buffer parameter x))))

(defmacro with-buffers
  "Evaluates body in `with-ex-info`, with each local in symbols rebound as by `call-with-buffer`."
  [symbols & body]
  `(with-ex-info
     ~(reduce (fn [inner local]
                `(call-with-buffer ~(str local) ~local (fn [~(vary-meta local assoc :tag `Buffer)] ~inner)))
              `(do ~@body)
              (reverse symbols))))

(def ^:private ^Map eduction-kinds
  "Maps an eduction to its kinds, if a false element of it may represent nil."
  (Collections/synchronizedMap (WeakHashMap.)))

(defn- get-kinds [x]
  (when (instance? Pipeline x)
    (.get eduction-kinds x)))

(defn ->operand
  "Converts an operand of a map for cleat.impl.fn.function/compile-step."
  [x]
  (cond
    (buffer-or-eduction? x) (InputType$Element. (get-kinds x))
    (or (integer? x) (float? x) (boolean? x) (nil? x)) (function/->operand x)
    (ratio? x) (double x)
    :else (throw-illegal-argument "An operand is a buffer, a boolean, an integer, a float or a ratio, but got " (abbreviate x) ".")))

(defn- select-inputs
  "Returns the buffers and eductions among operands, of which there must be one."
  [operands]
  (or (not-empty (filterv buffer-or-eduction? operands))
      (throw-illegal-argument "One operand must be a buffer, but got " (abbreviate (vec operands)) ".")))

(defn map-pipeline
  "Returns a Pipeline that applies f to operands. If indexed?, the element's index is the first argument."
  ^Pipeline [f indexed? operands]
  (if (and (not indexed?) (seq operands) (every? buffer-or-eduction? operands)
           (or (nil? (get-kinds (first operands))) (function/from-java? f)))
    (.map (->pipeline (first operands) (next operands)) (function/->fn f))
    (let [sources (mapv ->operand operands)
          [x & more] (select-inputs operands)
          pipeline (->pipeline x more)
          index (when indexed? [(InputType$Index/below (.inputLength pipeline))])]
      (.map pipeline (function/->fn f (concat index sources))))))

(defn map-unzip
  "Applies f to operands, and returns a vector or a map of buffers, like the result of f."
  [f operands]
  (let [outputs (UnzipCompiler/map (function/->closure (function/->function f))
                                   (mapv ->operand operands)
                                   (mapv #(check-buffer "Each operand" %) (select-inputs operands))
                                   function/struct-factory)]
    (if-let [key-names (.keys outputs)]
      (zipmap (map keyword key-names) (.buffers outputs))
      (vec (.buffers outputs)))))

;;; Transducers

(deftype Steps [extend-pipeline])

(defn- create-step
  "Returns a function that appends a map, or with a test a filter, to a [pipeline kinds] pair."
  [f test]
  (let [->fn (function/create-step-factory f test)]
    (fn [[^Pipeline pipeline kinds]]
      (let [result-kinds (volatile! nil)
            ^Fn device-fn (->fn kinds result-kinds)]
        (if test
          [(.filter pipeline device-fn) kinds]
          [(.map pipeline device-fn) @result-kinds])))))

(defn create-transducer
  "Returns a transducer. Applied to a reducing function, it delegates to host-transducer. Applied to Steps,
  it prepends a step that maps f, or that keeps the elements for which f satisfies test, :truthy or :falsy."
  [f test host-transducer]
  (let [append-step (create-step f test)]
    (fn [downstream]
      (if (instance? Steps downstream)
        (Steps. (comp (.-extend-pipeline ^Steps downstream) append-step))
        (host-transducer downstream)))))

(defn apply-chain
  "Returns a Pipeline that applies the transducer chain to the inputs x and more."
  ^Pipeline [chain x more]
  (let [steps (when (fn? chain)
                (try
                  (chain (Steps. identity))
                  (catch ClassCastException _ nil)
                  (catch ArityException _ nil)))]
    (when-not (instance? Steps steps)
      (throw-illegal-argument "A chain is (ar/map f), (ar/filter f), (ar/remove f) or a comp of these, but got " (abbreviate chain)
        ". The transducers of clojure.core run only on the host."))
    (let [[pipeline kinds] ((.-extend-pipeline ^Steps steps) [(->pipeline x more) (get-kinds x)])]
      (when kinds
        (.put eduction-kinds pipeline kinds))
      pipeline)))
