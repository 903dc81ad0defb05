(ns cleat.impl.fn.function
  "Internal: the value of an ar/fn, which is a function on the host and a Fn on the device.

  Each use converts the current values of its captures to a Closure. Their types select the compiled
  code, and the values become its arguments."
  {:no-doc true}
  (:require
   [cleat.core :as cl]
   [cleat.impl.errors :refer [abbreviate throw-illegal-argument]]
   [cleat.impl.fn.host :as host]
   [cleat.impl.fn.operators :as operators]
   [cleat.impl.fn.reader :as reader]
   [cleat.impl.fn.site :as site]
   [cleat.impl.ifn :refer [deftype-with-invoke]]
   [cleat.impl.printing :as printing])
  (:import
   (cleat.impl.fn.site Site)
   (clojure.lang IFn IObj)
   (dev.cleat Buffer Type Type$Field Type$Value)
   (dev.cleat.array Fn)
   (dev.cleat.bits BitMatrix)
   (dev.cleat.clj.compiler Closure InputType$Element StepCompiler StepCompiler$Output StepCompiler$Step)
   (dev.cleat.clj.semantics Elements$StructFactory Value$Unsupported)
   (dev.cleat.tensor Tensor)
   (java.lang Record)
   (java.lang.reflect RecordComponent)
   (java.util ArrayList Comparator LinkedHashMap)))

(set! *warn-on-reflection* true)

(declare compile-step)

(deftype-with-invoke DeviceFn [^IFn host ^Site site captures metadata] (.invoke host)
  clojure.lang.Fn
  Callable
  (call [_] (.call host))
  Runnable
  (run [_] (.run host))
  Comparator
  (compare [_ a b] (.compare ^Comparator host a b))
  IObj
  (meta [_] metadata)
  (withMeta [_ new-metadata] (DeviceFn. host site captures new-metadata))
  Fn
  (compile [this types] (.toCode ^StepCompiler$Step (compile-step this nil types StepCompiler$Output/VALUE)))
  Object
  (toString [_] (.-text site)))

(printing/print-as-text DeviceFn)

;;; Creating functions

(defn expand
  "Returns the expansion of form, an ar/fn whose &env is enclosing."
  [form enclosing]
  (let [self (when (symbol? (second form)) (second form))
        [params & body] (drop (if self 2 1) form)
        function (reader/read-function {:macro-name "ar/fn" :form form :enclosing enclosing
                                        :self self :params params :body body})]
    `(->DeviceFn ~(host/create-fn-form function self)
                 (site/get-site ~@(site/create-site-arguments function (or self 'fn)))
                 ~(site/create-captures-form function)
                 nil)))

(def ^:private get-shared-site
  "Returns the site for the name of an operator, or for a keyword that is used as a function."
  (memoize (fn [x]
             (site/create-site {:name (str (symbol x))
                                :file (or (namespace x) "clojure.core")
                                :position [(if (keyword? x) (str x) (name x)) 0]
                                :tree (if (keyword? x) [:literal x] [:operator (str x)])}
                               nil))))

(defn deref-var
  "Returns the current value of x if it is a var, and otherwise x."
  [x]
  (if (var? x) (recur @x) x))

(defn- find-function ^DeviceFn [x]
  (cond
    (instance? DeviceFn x) x
    (keyword? x) (DeviceFn. x (get-shared-site x) [] nil)
    (fn? x) (when-let [operator-name (operators/find-function-name x)]
              (DeviceFn. x (get-shared-site operator-name) [] nil))))

(defn ->function
  "Coerces x, an ar/fn, a supported function or method value, or a var that holds one, to a DeviceFn."
  ^DeviceFn [x]
  (or (find-function (deref-var x))
      (throw-illegal-argument (if (fn? (deref-var x))
                                (str "The function " (Compiler/demunge (.getName (class (deref-var x)))) " runs only on the host.")
                                (str "Expected a function, but got " (abbreviate x) "."))
        " Make one for the device with ar/fn, as in (ar/fn [v] (* v v)).")))

;;; Closures

(def ^:private max-collection-size
  "The maximum count of a closed-over vector or map, each of whose members is a kernel argument."
  64)

(def ^:private max-collection-depth 3)

(declare create-closure)

(defn- record->map [^Record record]
  (into {}
        (for [^RecordComponent component (.getRecordComponents (class record))]
          [(keyword (.getName component)) (.invoke (doto (.getAccessor component) .trySetAccessible) record nil)])))

(defn- ->argument
  "Converts x to a value that InputType.of accepts. callers are the functions whose captures contain x."
  [label x callers depth]
  (cond
    (or (instance? Long x) (instance? Buffer x) (float? x) (boolean? x) (nil? x)) x
    (var? x) (recur label @x callers depth)
    (instance? Tensor x) (.buffer ^Tensor x)
    (and (integer? x) (< (.bitLength (biginteger x)) Long/SIZE)) (long x)
    (and (integer? x) (pos? x) (= (.bitLength (biginteger x)) Long/SIZE)) (biginteger x)
    (or (instance? BitMatrix x) (instance? Type x)) x
    (and (some-> (.getComponentType (class x)) .isPrimitive) (not (instance? char/1 x))) x
    (keyword? x) (site/->keyword-value x)
    (instance? Type$Value x) (recur label (.element ^Type$Value x) callers depth)
    (instance? Record x) (recur label (record->map x) callers depth)

    (and (or (vector? x) (map? x)) (or (< max-collection-size (count x)) (= max-collection-depth depth)))
    (Value$Unsupported. label (str "a collection that exceeds " max-collection-size " members or "
                                   max-collection-depth " levels. Copy it to a buffer"))

    (vector? x) (mapv #(->argument label % callers (inc depth)) x)
    (and (map? x) (every? keyword? (keys x)))
    (reduce-kv (fn [^LinkedHashMap m k v] (doto m (.put (str (symbol k)) (->argument (str k) v callers (inc depth)))))
               (LinkedHashMap.)
               x)

    :else (if-let [f (find-function x)]
            (if (some #(identical? f %) callers)
              (throw-illegal-argument "ar/fn cannot compile " f ": it calls itself, and the device has no stack for recursion. Use recur.")
              (create-closure (.-site f) (.-captures f) (cons f callers)))
            (Value$Unsupported. label (cond
                                        (number? x) (abbreviate x)
                                        (fn? x) "a function that runs only on the host"
                                        :else (str "a " (.getTypeName (class x))))))))

(defn create-closure
  "Returns the Closure of site with the current values of captures."
  ^Closure [^Site site captures callers]
  (let [capture-count (count captures)
        arguments (ArrayList. capture-count)]
    (dotimes [i capture-count]
      (.add arguments (->argument (nth (.-capture-names site) i) (nth captures i) callers 0)))
    (Closure. (.-form site) arguments)))

(defn ->closure
  "Returns the Closure of the DeviceFn f."
  ^Closure [^DeviceFn f]
  (create-closure (.-site f) (.-captures f) (list f)))

(defn ->operand
  "Converts a number or a boolean for the operands of `compile-step`."
  [x]
  (->argument "An operand" x nil 0))

(defn list-nodes
  "Returns the nodes of the DeviceFn f, and those of the functions that it closes over."
  [^DeviceFn f]
  (concat (reader/list-nodes (.-tree ^Site (.-site f)))
          (mapcat #(some-> (deref-var %) find-function list-nodes) (.-captures f))))

;;; Compiling

(def element-operand
  "The operand that stands for the next element."
  (InputType$Element. nil))

(def struct-factory
  "Creates the types of results that are maps."
  (reify Elements$StructFactory
    (create [_ struct-name field-keys fields]
      (cl/struct struct-name
                 (map (fn [k ^Type$Field field] [(keyword k) (.type field) (.length field)]) field-keys fields)))))

(defn compile-step
  "Compiles the DeviceFn f for elements of `types`. operands gives the source of each argument, as
  StepCompiler.compile defines, and nil means that all are elements."
  ^StepCompiler$Step [f operands types output]
  (StepCompiler/compile (->closure f) (or operands (repeat (count types) element-operand)) types output struct-factory))

(defn ->fn
  "Returns the Fn for an ar/fn, a supported function or a Fn from Java. operands is as for `compile-step`."
  (^Fn [f]
   (if (instance? Fn f) f (->function f)))
  (^Fn [f operands]
   (let [function (->function f)]
     (reify Fn
       (compile [_ types] (.toCode (compile-step function operands types StepCompiler$Output/VALUE)))))))

(defn from-java?
  "Whether f is a Fn from Java, which cannot be called as a Clojure function."
  [f]
  (and (instance? Fn f) (not (instance? DeviceFn f))))

(defn create-step-factory
  "Returns a function of [kinds result-kinds] that creates the Fn for one step of a chain. That Fn computes
  f, or if test is :truthy or :falsy, whether f's result is so. kinds describes the step's input, and is
  nil for numbers. Compiling the Fn stores the kinds of its result in the volatile result-kinds."
  [f test]
  (if (and (not= :falsy test) (from-java? f))
    (constantly f)
    (let [function (->function f)
          output (case test
                   :truthy StepCompiler$Output/IS_TRUTHY
                   :falsy StepCompiler$Output/IS_FALSY
                   StepCompiler$Output/VALUE)]
      (fn [kinds result-kinds]
        (reify Fn
          (compile [_ types]
            (let [step (compile-step function (when kinds [(InputType$Element. kinds)]) types output)]
              (vreset! result-kinds (.resultKinds step))
              (.toCode step))))))))

(defn format-source
  "Returns the OpenCL C of f for elements of `types`."
  [f types]
  (if (from-java? f)
    (.body (.compile ^Fn f types))
    (.getSource (compile-step (->function f) nil types StepCompiler$Output/VALUE))))
