(ns cleat.kondo-test
  "Tests the exported clj-kondo configuration. Its :macroexpand hooks are plain macros, so they run
  here without clj-kondo."
  (:require
   [cleat.core :as cl]
   [clojure.edn :as edn]
   [clojure.java.io :as io]
   [clojure.string :as str]
   [clojure.test :refer [deftest is]]))

(defn- read-export [path]
  (slurp (io/resource (str "clj-kondo.exports/dev.cleat/cleat-clj/" path))))

(def ^:private config (edn/read-string (read-export "config.edn")))

(def ^:private hooks (get-in config [:hooks :macroexpand]))

(load-string (read-export "cleat/kondo.clj"))

(def ^:private namespaces
  "The forms of each public namespace, by its name."
  (into {}
        (for [file (file-seq (io/file (System/getProperty "cleat.root") "clj-wrapper/src/main/clojure"))
              :when (str/ends-with? (str file) ".clj")
              :let [text (slurp file)
                    ns-sym (second (read-string text))]
              :when (not (str/starts-with? ns-sym "cleat.impl."))]
          (do (require ns-sym)
              [ns-sym (binding [*ns* (the-ns ns-sym)] (read-string (str "[" text "\n]")))]))))

(defn- expand [[macro & args]]
  (macroexpand-1 (cons (hooks macro) args)))

(defn- definitions
  "Returns the definitions in form, after expanding it with the hooks."
  [ns-sym [head :as form]]
  (let [qualified (some-> (ns-resolve ns-sym head) symbol)]
    (cond
      (hooks qualified) (definitions ns-sym (expand (cons qualified (rest form))))
      (= 'do head) (mapcat #(definitions ns-sym %) (rest form))
      (#{"def" "defn" "defmacro" "defmulti" "defonce"} (name head)) [form])))

(deftest every-public-macro-is-configured-and-nothing-else
  (let [configured (merge (:lint-as config) hooks)
        macro? #(:macro (meta %))]
    (is (empty? (->> (keys namespaces)
                     (mapcat (comp vals ns-publics))
                     (filter macro?)
                     (map symbol)
                     (remove configured))))
    (is (every? (comp macro? find-var) (concat (keys configured) (vals configured))))))

(deftest expanding-the-hooks-defines-every-public-var
  (doseq [[ns-sym forms] namespaces
          :let [found (set (map second (mapcat #(definitions ns-sym %) forms)))]]
    (is (empty? (remove found (keys (ns-publics ns-sym)))) (str ns-sym))))

(deftest bit-operations-have-their-real-parameters
  (let [forms (->> (namespaces 'cleat.bits)
                   (filter #(= 'defoperation (first %)))
                   (mapcat #(definitions 'cleat.bits %)))]
    (is (seq forms))
    (doseq [[_ op _ parameters] forms]
      (is (= [parameters] (:arglists (meta (ns-resolve 'cleat.bits op))))))))

(deftest tensor-functions-have-their-real-parameters
  (let [forms (->> (namespaces 'cleat.tensor)
                   (filter (comp '#{def-unary def-binary def-reductions} first))
                   (mapcat #(definitions 'cleat.tensor %)))]
    (is (seq forms))
    (is (= (for [[_ function] forms] (:arglists (meta (ns-resolve 'cleat.tensor function))))
           (for [[_ _ _ & arities] forms] (map first arities))))))

(deftest hooks-preserve-all-forms-and-expand-to-valid-code
  (doseq [form '[(cleat.core/defkernel k a)
                 (cleat.core/defkernel k "kernel void k() {}" {:defines a})
                 (cleat.core/defkernel k "The doc." a b)
                 (cleat.core/with-context a b c)
                 (cleat.core/with-scope a b)
                 (cleat.bits/with-progress a b c)
                 (cleat.queue/submit! a b c)
                 (cleat.queue/submit! a {:after [b]} c)
                 (cleat.repl/profile a b)]
          :let [expansion (expand form)]]
    (is (every? (set (tree-seq coll? seq expansion)) (rest form)) (str form))
    (is (fn? (binding [*ns* (the-ns 'cleat.kondo-test)] (eval `(fn [~'a ~'b ~'c] ~expansion)))))))

(deftest parallel-for-binds-its-indices
  (doseq [bindings '[[column 2, row 3] [[column row] [2 3]]]]
    (is (= 6 (binding [*ns* (the-ns 'cleat.kondo-test)]
               (eval (expand (list `cl/parallel-for bindings '(* column row)))))))))

(deftest a-kernel-keeps-its-docstring-and-takes-a-range-and-arguments
  (let [define #(binding [*ns* (the-ns 'cleat.kondo-test)] (eval (expand %)))
        source "kernel void put(global int* x, int v) { x[get_global_id(0)] = v; }"
        put (define `(cl/defkernel ~'put "Puts." ~source))]
    (is (= "Puts." (:doc (meta put))))
    (with-open [x (cl/buffer :int 2)]
      (put 2 x 7)
      (is (= [7 7] (vec x))))
    (is (nil? (:doc (meta (define `(cl/defkernel ~'plain ~source {:name "put"}))))))))
