(ns cleat.impl.fn.operators
  "Internal: maps vars, functions and static methods to the operators that the compiler implements."
  {:no-doc true}
  (:require
   [cleat.device]
   [clojure.math]
   [clojure.string :as str])
  (:import
   (dev.cleat.clj.semantics Operator Operators)
   (java.util Locale)))

(set! *warn-on-reflection* true)

(def casts
  "The names of the operators that are casts."
  (set (for [type '[long int short byte float double], prefix ["" "unchecked-"]]
         (symbol "clojure.core" (str prefix type)))))

(def array-constructors
  "The names of the operators whose last argument is the length of a new array."
  (into #{'cleat.device/local-array}
        (for [type '[boolean byte short int long float double]]
          (symbol "clojure.core" (str type "-array")))))

(defn find-by-name
  "Returns the operator with the qualified name operator-name, or nil."
  ^Operator [operator-name]
  (.get (Operators/getAll) (str operator-name)))

(defn- ->kebab-case [method-name]
  (str/replace method-name #"[A-Z]" #(str "-" (.toLowerCase ^String % Locale/ROOT))))

(defn find-method-name
  "Returns the name of the operator for a static method, or nil. Most of Math's have a Clojure equivalent."
  [class-name method-name]
  (->> (when (= "java.lang.Math" class-name)
         (cond
           (#{"abs" "min" "max"} method-name) [(symbol "clojure.core" method-name)]
           (= "IEEEremainder" method-name) ['clojure.math/IEEE-remainder]
           :else [(symbol "clojure.math" (->kebab-case method-name))]))
       (cons (symbol class-name method-name))
       (filter find-by-name)
       first))

(def ^:private names-by-function
  (into {}
        (for [operator-name (map symbol (keys (Operators/getAll)))
              :when (find-ns (symbol (namespace operator-name)))]
          [@(find-var operator-name) operator-name])))

(defn find-function-name
  "Returns the name of the operator for the function f, or nil. Clojure compiles a method value such as
  Math/exp to a function whose class name ends in invoke__Math_exp__ and a number."
  [f]
  (or (names-by-function f)
      (when-let [[_ class-name method-name] (re-find #"\$invoke__([A-Za-z]+)_([A-Za-z0-9]+)__\d+" (.getName (class f)))]
        (find-method-name (str "java.lang." class-name) method-name))))
