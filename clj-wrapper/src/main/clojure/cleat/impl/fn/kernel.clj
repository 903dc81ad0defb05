(ns cleat.impl.fn.kernel
  "Internal: expands and launches a parallel-for."
  {:no-doc true}
  (:require
   [cleat.impl.coerce :refer [->range]]
   [cleat.impl.context :as context]
   [cleat.impl.errors :refer [throw-invalid-value with-ex-info]]
   [cleat.impl.fn.expansions :as expansions]
   [cleat.impl.fn.function :as function]
   [cleat.impl.fn.reader :as reader]
   [cleat.impl.fn.site :as site])
  (:import
   (dev.cleat.clj.compiler KernelCompiler)
   (java.util.function Supplier)))

(set! *warn-on-reflection* true)

(def ^:private max-dimension-count 3)

(defn- expand-dimensions
  "Returns the form of a range with one dimension for each of forms, which are sizes or calls of `range`."
  [forms local?]
  (let [range-call? #(= #'range (expansions/find-callee % local?))
        parse-bounds (fn [form]
                       (cond
                         (not (range-call? form)) [0 form]
                         (= 2 (count form)) [0 (second form)]
                         (= 3 (count form)) (rest form)
                         :else (throw-invalid-value "A range in the bindings" "(range end) or (range start end), with no step" form)))]
    (cond
      (some range-call? forms) `(cleat.impl.parallel-for/create-range ~(mapv (comp vec parse-bounds) forms))
      (next forms) forms
      :else (first forms))))

(defn- parse-bindings
  "Returns the symbols of the indices, and the form of the range."
  [bindings local?]
  (let [pairs (when (and (vector? bindings) (even? (count bindings))) (partition 2 bindings))
        [target range] (first pairs)
        [symbols range] (cond
                          (next pairs) [(mapv first pairs) (expand-dimensions (mapv second pairs) local?)]
                          (vector? target) [target range]
                          :else [[target] (expand-dimensions [range] local?)])]
    (when-not (and (<= 1 (count symbols) max-dimension-count) (every? simple-symbol? symbols))
      (throw-invalid-value "bindings" "one to three pairs of a name and a size, or [names range]" bindings))
    [symbols range]))

(defn expand
  "Returns the forms of the arguments of `launch!` for form, a parallel-for whose &env is enclosing."
  [[_ bindings & body :as form] enclosing]
  (let [[symbols range] (parse-bindings bindings #(contains? enclosing %))
        function (reader/read-function {:macro-name "parallel-for" :form form :enclosing enclosing
                                        :params symbols :body [`(do (do ~@body) nil)]})]
    (conj (site/create-site-arguments function 'parallel-for) range (site/create-captures-form function))))

(def ^:private current-context-supplier
  (reify Supplier
    (get [_] (context/current))))

(defn launch!
  "Launches the kernel of a site over range. id and get-template are as for cleat.impl.fn.site/get-site."
  [id get-template range captures]
  (with-ex-info
    (KernelCompiler/launch (function/create-closure (site/get-site id get-template) captures nil)
                           (->range range)
                           current-context-supplier)))

(defn format-source
  "Returns the OpenCL C of the kernel that `launch!` would launch."
  [id get-template range captures]
  (KernelCompiler/getSource (function/create-closure (site/get-site id get-template) captures nil) (->range range)))
