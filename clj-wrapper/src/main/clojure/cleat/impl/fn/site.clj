(ns cleat.impl.fn.site
  "Internal: the run-time representation of an ar/fn or a parallel-for in the source.

  A macro embeds its tree as EDN text, since code that builds a large tree would exceed the JVM's limit on
  the size of a method. The first use parses it, and creates the FunctionForm that caches compiled code."
  {:no-doc true}
  (:require
   [clojure.edn :as edn]
   [clojure.string :as str]
   [clojure.walk :as walk])
  (:import
   (dev.cleat.clj.compiler Form$Call Form$Capture Form$Do Form$If Form$Lambda Form$Let Form$Literal Form$Local Form$Loop Form$MapLiteral Form$Recur Form$Throw FunctionForm)
   (dev.cleat.clj.semantics Operators Position Value$Keyword)
   (java.util Collections Map WeakHashMap)
   (java.util.function Function)))

(set! *warn-on-reflection* true)

(deftype Site [text tree ^FunctionForm form capture-names])

(defn ->keyword-value
  "Converts the keyword k to the compiler's representation."
  [k]
  (Value$Keyword. (str (symbol k))))

(defn- ->position [file [text line]]
  (Position. text file (int line)))

(defn- ->form [file exception-factories [kind a b c]]
  (let [convert (partial ->form file exception-factories)]
    (case kind
      :literal (Form$Literal. (cond-> a (keyword? a) ->keyword-value))
      :operator (Form$Literal. (.get (Operators/getAll) a))
      :local (Form$Local. a)
      :capture (Form$Capture. (int a))
      :let (Form$Let. a (mapv convert b) (convert c))
      :do (Form$Do. (mapv convert a) (convert b))
      :cond (reduce (fn [else [test result]] (Form$If. (convert test) (convert result) else))
                    (convert c)
                    (reverse (map vector a b)))
      :loop (Form$Loop. (->position file a) b (convert c))
      :recur (Form$Recur. (mapv convert a))
      :call (Form$Call. (->position file a) (convert b) (mapv convert c))
      :map (Form$MapLiteral. a (mapv convert b))
      :lambda (Form$Lambda. a (convert b))
      :throw (Form$Throw. (->position file a)
                          (mapv convert b)
                          (reify Function
                            (apply [_ values] (apply (exception-factories c) values)))))))

(defn create-site
  "Creates a site from a template, in which each symbol has become a string."
  [{:keys [name file position tree captures constant-captures]} exception-factories]
  (Site. (first position)
         tree
         (FunctionForm. name
                        (->position file position)
                        (->form file exception-factories tree)
                        (vec captures)
                        (set (map #(Integer/valueOf (int %)) constant-captures)))
         captures))

(def ^:private ^Map sites-by-id
  "An ID is a constant of the class that contains the form, so a site lives as long as that class."
  (Collections/synchronizedMap (WeakHashMap.)))

(defn get-site
  "Returns the site for id. On first use, get-template returns [edn-chunks exception-factories]."
  ^Site [id get-template]
  (or (.get sites-by-id id)
      (let [[chunks exception-factories] (get-template)
            site (create-site (edn/read-string (str/join chunks)) exception-factories)]
        (or (.putIfAbsent sites-by-id id site) site))))

(def ^:private max-chunk-length
  "A string constant has at most 65,535 bytes, and a character takes up to three."
  20000)

(defn- write-template [template]
  (binding [*print-length* nil, *print-level* nil, *print-meta* false, *print-dup* false, *print-readably* true]
    (->> (pr-str (walk/postwalk #(cond-> % (symbol? %) str) template))
         (partition-all max-chunk-length)
         (mapv str/join))))

(defn create-site-arguments
  "Returns the forms of the arguments of `get-site` for function, a result of cleat.impl.fn.reader/read-function."
  [{:keys [captures exception-factories] :as function} function-name]
  (let [template (assoc (select-keys function [:tree :position :constant-captures])
                        :name (str *ns* "/" function-name)
                        :file (peek (str/split (str *file*) #"[/\\]"))
                        :captures (mapv (comp name symbol) captures))]
    [(str (random-uuid)) `(fn [] [~(write-template template) ~exception-factories])]))

(defn create-captures-form
  "Returns the form that evaluates to the locals and vars that function closes over."
  [{:keys [captures]}]
  (mapv #(if (var? %) `(var ~(symbol %)) %) captures))
