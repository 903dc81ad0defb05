(ns cleat.impl.fn.reader
  "Internal: reads the form of an ar/fn or a parallel-for at macro expansion. It expands macros and
  resolves names, and returns a tree of vectors whose nodes are the records of dev.cleat.clj.compiler.Form:

      [:literal x]  [:operator name]  [:local symbol]  [:capture index]
      [:let symbols values body]  [:do effects result]  [:cond tests results default]
      [:loop position symbols body]  [:recur values]  [:call position callee arguments]
      [:map keys values]  [:lambda symbols body]  [:throw position values factory-index]

  A position is [text line]. A capture is an enclosing local or a var."
  {:no-doc true}
  (:require
   [cleat.impl.errors :refer [abbreviate throw-illegal-argument]]
   [cleat.impl.fn.expansions :as expansions]
   [cleat.impl.fn.operators :as operators])
  (:import
   (dev.cleat.clj.semantics Operator Operators)
   (java.lang.reflect Field Modifier)
   (java.util List)))

(set! *warn-on-reflection* true)

;; Each function takes an environment, env, with these keys:
;;   :macro-name        the macro that error messages name
;;   :source-forms      the lists that the user wrote, unlike those that a macro generated
;;   :position          the position of the innermost of those
;;   :self              the function's own name
;;   :enclosing         the macro's &env
;;   :locals            for each local, a delay of the indices of the captures on which it depends
;;   :recur-arity       in tail position, the number of arguments of recur
;;   :captures :constant-captures :exception-factories   volatiles that collect the results

(declare read-form)

(defn- reject [{:keys [macro-name position]} & reason-parts]
  (throw-illegal-argument macro-name " cannot compile " (first position) ": " (apply str reason-parts)))

(defn list-nodes
  "Returns all nodes of tree."
  [tree]
  (filter (comp keyword? first) (tree-seq vector? #(filter vector? %) tree)))

(defn- read-literal [env x]
  (cond
    (int? x) [:literal (long x)]
    (float? x) [:literal (double x)]
    (or (nil? x) (boolean? x) (keyword? x)) [:literal x]
    (ratio? x) (reject env "the device has no ratios, such as " x ". Write " (double x) ".")
    (char? x) (reject env "the device has no characters. Write (int " (abbreviate x) ").")

    (and (integer? x) (< Long/MAX_VALUE x) (= Long/SIZE (.bitLength (biginteger x))))
    (reject env x " is too large for a long. (unchecked-long " (format "0x%X" (biginteger x)) ") takes its bits.")

    :else (reject env "the device has longs, floats, doubles, booleans, nil, vectors and maps, but not " (abbreviate x) ".")))

(defn- read-arguments [env forms]
  (mapv #(read-form (dissoc env :recur-arity) %) forms))

(defn- read-argument [env form]
  (first (read-arguments env [form])))

(defn- check-arity [env min-arity max-arity arguments]
  (some->> (Operator/findArityError min-arity max-arity (count arguments)) (reject env)))

;;; Names

(defn- remove-meta [sym]
  (with-meta sym nil))

(defn- local? [{:keys [locals enclosing]} sym]
  (or (contains? locals sym) (contains? enclosing sym)))

(defn- read-capture [{:keys [captures]} local-or-var]
  (when-not (some #{local-or-var} @captures)
    (vswap! captures conj local-or-var))
  [:capture (.indexOf ^List @captures local-or-var)])

(defn- find-capture-indices
  "Returns the indices of the captures from which the value of node is computed."
  [env node]
  (set (mapcat (fn [[kind x]]
                 (case kind
                   :capture [x]
                   :local (force (get-in env [:locals x]))
                   nil))
               (list-nodes node))))

(defn- resolve-class
  "Returns the class that qualifies a symbol such as Math/PI, or nil."
  ^Class [sym]
  (when-let [qualifier (some-> (namespace sym) symbol)]
    (when-not (or ((ns-aliases *ns*) qualifier) (find-ns qualifier))
      (let [resolved (resolve qualifier)]
        (when (class? resolved) resolved)))))

(defn- resolve-var [env sym]
  (let [resolved (resolve sym)]
    (if (var? resolved) resolved (reject env sym " is neither a local nor a var."))))

(defn- reject-host-function [env callee]
  (reject env (abbreviate callee) " does not run on the device. Arithmetic, comparisons, bit operations, casts,"
          " clojure.math and functions made with ar/fn do. Compute other values in an enclosing let."))

(defn- read-static-member [env ^Class owner sym]
  (or (some->> (operators/find-method-name (.getName owner) (name sym)) (vector :operator))
      (some (fn [^Field field]
              (when (and (= (name sym) (.getName field))
                         (Modifier/isStatic (.getModifiers field))
                         (Modifier/isFinal (.getModifiers field)))
                (read-literal env (.get field nil))))
            (.getFields owner))
      (reject-host-function env sym)))

(defn- read-var [env sym]
  (let [v (resolve-var env sym)
        value (when (bound? v) @v)]
    (cond
      (operators/find-by-name (symbol v)) [:operator (symbol v)]
      (and (:const (meta v)) (not (coll? value))) (read-literal env value)

      (and (fn? value) (not (instance? dev.cleat.array.Fn value)) (not (operators/find-function-name value)))
      (reject-host-function env sym)

      :else (read-capture env v))))

(defn- read-symbol [{:keys [locals enclosing self] :as env} sym]
  (cond
    (contains? locals sym) [:local (remove-meta sym)]
    (= self sym) (reject env "the device has no stack for recursion. Use recur.")
    (contains? enclosing sym) (read-capture env (remove-meta sym))
    (resolve-class sym) (read-static-member env (resolve-class sym) sym)
    (or (special-symbol? sym) (re-find #"^\.|\.$" (name sym))) (reject-host-function env sym)
    :else (read-var env sym)))

;;; Special forms

(defn- read-body [env forms]
  (if (next forms)
    [:do (read-arguments env (butlast forms)) (read-form env (last forms))]
    (read-form env (first forms))))

(defn- read-cond
  "Reads pairs of a test and a result, followed by a default. A keyword as a test is always truthy."
  [env forms]
  (let [[clauses [[_ result :as last-clause]]] (split-with (comp not keyword? first) (partition 2 forms))
        nodes (mapv (fn [[test result]] [(read-argument env test) (read-form env result)]) clauses)
        default (read-form env (if last-clause result (last forms)))]
    (if (seq nodes)
      [:cond (mapv first nodes) (mapv second nodes) default]
      default)))

(defn- read-if [env [test then else :as forms]]
  (check-arity env 2 3 forms)
  ;; Map destructuring first tests for a sequence, which the device never has.
  (if (and (seq? test) (= `seq? (first test)) (symbol? (second test)))
    (read-form env else)
    (read-cond env [test then else])))

(defn- read-bindings
  "Returns a :let node whose body is the result of read-inner for the inner environment."
  [env bindings read-inner]
  (let [symbols (mapv remove-meta (take-nth 2 bindings))
        [inner-env values] (reduce (fn [[env values] [sym form]]
                                     (let [node (read-argument env form)]
                                       [(assoc-in env [:locals sym] (delay (find-capture-indices env node)))
                                        (conj values node)]))
                                   [env []]
                                   (partition 2 bindings))]
    [:let symbols values (read-inner inner-env)]))

(defn- read-loop [env [bindings & body]]
  (let [symbols (mapv remove-meta (take-nth 2 bindings))]
    (when-not (or (empty? symbols) (apply distinct? symbols))
      (reject env "the names in " symbols " must differ."))
    (read-bindings env bindings
                   #(vector :loop (:position %) symbols (read-body (assoc % :recur-arity (count symbols)) body)))))

(defn- read-recur [{:keys [recur-arity] :as env} forms]
  (when-not recur-arity
    (reject env "recur must be in tail position."))
  (check-arity env recur-arity recur-arity forms)
  [:recur (read-arguments env forms)])

(def ^:private max-exception-values
  "The number of values in the record of a fault."
  2)

(defn- read-throw
  "The host evaluates the exception's form, as a function of the locals that it names."
  [{:keys [exception-factories] :as env} [form :as forms]]
  (check-arity env 1 1 forms)
  (let [symbols (->> (tree-seq #(and (coll? %) (not (and (seq? %) (= 'quote (first %))))) seq form)
                     (filter #(and (symbol? %) (local? env %)))
                     (map remove-meta)
                     distinct
                     vec)]
    (when (< max-exception-values (count symbols))
      (reject env "an exception can use at most " max-exception-values " locals, but uses " symbols "."))
    (vswap! exception-factories conj `(fn ~symbols ~form))
    [:throw (:position env) (read-arguments env symbols) (dec (count @exception-factories))]))

(defn- recurs? [[kind :as node]]
  (case kind
    :recur true
    (:let :do) (recur (peek node))
    :cond (some recurs? (cons (peek node) (nth node 2)))
    false))

(defn- find-hinted-cast
  "Returns the cast that a primitive type hint on form stands for, or nil."
  [form]
  ('{long clojure.core/long, double clojure.core/double} (:tag (meta form))))

(defn- read-lambda [env params body]
  (when-not (and (vector? params) (not-any? #(or (= '& %) (qualified-symbol? %)) params))
    (reject env "it takes one vector of parameters with no &, as in (ar/fn [a b] (+ a b))."))
  (let [symbols (mapv #(if (symbol? %) (remove-meta %) (gensym "element")) params)
        bindings (mapcat (fn [param sym]
                           (cond
                             (not (symbol? param)) [param sym]
                             (find-hinted-cast param) [sym (list (find-hinted-cast param) sym)]))
                         params
                         symbols)
        env (-> (update env :locals into (map #(vector % nil) symbols))
                (assoc :recur-arity (count symbols)))
        node (read-form env `(let [~@bindings] ~@body))
        node (if (recurs? node) [:loop (:position env) symbols node] node)]
    [:lambda symbols (if-let [cast (find-hinted-cast params)]
                       [:call (:position env) [:operator cast] [node]]
                       node)]))

(defn- read-fn [env forms]
  (let [self (when (symbol? (first forms)) (first forms))
        arities (cond-> forms self rest)
        [params & body] (if (and (seq? (first arities)) (not (next arities))) (first arities) arities)]
    (read-lambda (cond-> env self (-> (assoc :self self) (update :locals dissoc self))) params body)))

;;; Calls

(defn- fold-cast
  "Applies a cast to a constant of a type that the device lacks, as in (int \\a) or (double 1/3)."
  [env operator-name form]
  (if (and (operators/casts operator-name) ((some-fn char? rational?) form) (not (int? form)))
    (try
      ((find-var operator-name) form)
      (catch RuntimeException _ (reject env "it cannot take " (abbreviate form) ".")))
    form))

(defn- read-operator-call [env operator-name forms]
  (let [operator (operators/find-by-name operator-name)
        _ (check-arity env (.minArity operator) (.maxArity operator) forms)
        arguments (read-arguments env (map #(fold-cast env operator-name %) forms))]
    (when (and (= `/ operator-name) (every? int? (take 2 forms)))
      (reject env Operators/RATIO_ERROR))
    (when (operators/array-constructors operator-name)
      (vswap! (:constant-captures env) into (find-capture-indices env (peek arguments))))
    [:call (:position env) [:operator operator-name] arguments]))

(defn- find-macro [env head]
  (when (and (symbol? head)
             (not (or (local? env head) (= (:self env) head) (resolve-class head)))
             (not (re-find #"^\.|\.$" (name head))))
    (let [resolved (resolve head)]
      (when (:macro (meta resolved)) resolved))))

(defn- expand-call
  "Returns a vector of the expansion of form, or nil if it has none."
  [env [head :as form]]
  (let [local-name? #(or (local? env %) (= (:self env) %))]
    (if-let [macro (find-macro env head)]
      [(expansions/expand-macro (symbol macro) form local-name? (partial reject env))]
      (some-> (expansions/expand-reduce form local-name? (partial reject env)) vector))))

(defn- read-call [env [head & forms :as form]]
  (if-let [[expansion] (expand-call env form)]
    (read-form env expansion)
    (let [[kind operator-name :as callee] (read-argument env head)]
      (cond
        (= :operator kind) (read-operator-call env operator-name forms)
        (keyword? head) (read-operator-call env `get (list* (first forms) head (rest forms)))
        :else [:call (:position env) callee (read-arguments env forms)]))))

(defn- read-list [env [head & forms :as form]]
  (case head
    if (read-if env forms)
    ::expansions/cond (read-cond env forms)
    do (read-body env forms)
    let* (read-bindings env (first forms) #(read-body % (rest forms)))
    loop* (read-loop env forms)
    recur (read-recur env forms)
    throw (read-throw env forms)
    fn* (read-fn env forms)
    (read-call env form)))

(defn- read-map [env m]
  (when-not (every? keyword? (keys m))
    (reject env "the keys of a map must be keywords, but are " (abbreviate (keys m)) "."))
  [:map (mapv (comp str symbol) (keys m)) (read-arguments env (vals m))])

(defn- enter-form [{:keys [source-forms position] :as env} form]
  (if (contains? source-forms form)
    (assoc env :position [(abbreviate form) (:line (meta form) (second position))])
    env))

(defn- read-form [env form]
  (cond
    (symbol? form) (read-symbol env form)
    (and (seq? form) (seq form)) (read-list (enter-form env form) form)
    (vector? form) (read-operator-call env `vector form)
    (map? form) (read-map env form)
    :else (read-literal env form)))

(defn read-function
  "Reads a function with the parameters params and the forms body, from the macro call form whose &env is
  enclosing. Returns a map of the :tree and its :position, the symbols and vars that are its :captures, the
  indices of the :constant-captures that determine array lengths, and the forms of the :exception-factories."
  [{:keys [macro-name form enclosing self params body]}]
  (let [results {:captures (volatile! []) :constant-captures (volatile! #{}) :exception-factories (volatile! [])}
        position [(abbreviate form) (:line (meta form) 0)]
        env (assoc results
                   :macro-name macro-name
                   :source-forms (set (filter seq? (tree-seq coll? seq form)))
                   :position position
                   :self self
                   :enclosing enclosing
                   :locals {})
        tree (read-lambda env params body)]
    (assoc (update-vals results deref) :tree tree :position position)))
