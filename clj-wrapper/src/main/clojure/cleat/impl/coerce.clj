(ns cleat.impl.coerce
  "Internal: checked conversions between Clojure data and Cleat's Java values.

  Each conversion throws IllegalArgumentException for an invalid value. `->long` and `->buffer` are
  macros so that the message can name the caller's parameter."
  {:no-doc true}
  (:require
   [cleat.impl.errors :refer [check-instance check-keys throw-illegal-argument throw-invalid-value]]
   [clojure.string :as str])
  (:import
   (dev.cleat Buffer Range Source Type)
   (java.io File)
   (java.net JarURLConnection URL)
   (java.nio.file Path)
   (java.util Locale)))

(set! *warn-on-reflection* true)

(defn exact-long
  "Returns n as a long. Unlike `long`, it rejects a fraction, with a message that names `parameter`."
  ^long [parameter n]
  (if (or (instance? Long n) (and (number? n) (== n (long n))))
    (long n)
    (throw-invalid-value parameter "an integer" n)))

(defmacro ->long
  "Calls `exact-long` with the symbol n as the parameter name."
  [n]
  `(exact-long ~(str n) ~n))

(defn check-buffer
  "Returns x if it is a buffer. Otherwise throws, with a message that names `parameter`."
  ^Buffer [parameter x]
  (check-instance Buffer "a buffer" x parameter))

(defmacro ->buffer
  "Calls `check-buffer` with the symbol x as the parameter name."
  [x]
  `(check-buffer ~(str x) ~x))

(defn ->sequential
  "Returns a sequential collection or nil unchanged, and wraps any other value in a vector."
  [x]
  (if (sequential? x) x (some-> x vector)))

;;; Ranges

(defn- ->dimensions
  "Converts an integer, or a sequence with one integer per dimension, to a long array."
  ^longs [parameter sizes]
  (if (sequential? sizes)
    (let [sizes (if (vector? sizes) sizes (vec sizes))
          result (long-array (count sizes))]
      (dotimes [dimension (alength result)]
        (aset result dimension (exact-long parameter (nth sizes dimension))))
      result)
    (doto (long-array 1) (aset 0 (exact-long parameter sizes)))))

(defn- map->range ^Range [{:keys [from to global offset local tile] :as range}]
  (check-keys "range" (if to [:from :to :local :tile] [:global :offset :local :tile]) range)
  (when (and local tile)
    (throw-invalid-value "range" "a map with :local or :tile, not both" range))
  (when-not (or to global)
    (throw-invalid-value "range" "a map with :global or :to" range))
  (cond-> (if from
            (Range/between (->dimensions :from from) (->dimensions :to to))
            (Range/of (->dimensions (if to :to :global) (or to global))))
    offset (.offset (->dimensions :offset offset))
    local (.local (->dimensions :local local))
    tile (.tiled (->dimensions :tile tile))))

(defn ->range
  "Converts a range in any form that cleat.core/launch! accepts to a Range."
  ^Range [range]
  (cond
    (number? range) (Range/of (->long range))
    (sequential? range) (Range/of (->dimensions "range" range))
    (map? range) (map->range range)
    (instance? Range range) range
    :else (throw-invalid-value "range, the first argument of a launch,"
                               "n, [w h], {:from a :to b} or {:global n :offset o :local l}"
                               range)))

;;; Types, paths and sources

(defn ->type
  "Converts a keyword such as :float4, a Type or a Java record class to a Type."
  ^Type [type]
  (cond
    (keyword? type) (Type/named (name type))
    (instance? Type type) type
    (class? type) (Type/struct ^Class type)
    :else (throw-invalid-value "type" "an element type such as :float" type)))

(defn ->character
  "Converts a character, or a string of one."
  [parameter x]
  (if (= 1 (count (str x)))
    (first (str x))
    (throw-invalid-value parameter "one character" x)))

(defn ->path
  "Converts a string, a File or a Path to a Path."
  ^Path [file]
  (cond
    (instance? Path file) file
    (instance? File file) (.toPath ^File file)
    (string? file) (.toPath (File. ^String file))
    :else (throw-invalid-value "file" "a string, a File or a Path" file)))

(defn c-name
  "Converts a keyword, symbol or string to an OpenCL C identifier, by replacing hyphens with underscores."
  ^String [k]
  (str/replace (name k) \- \_))

(defn- url->source ^Source [^URL url]
  (case (.getProtocol url)
    "file" (Source/file (Path/of (.toURI url)))
    "jar" (Source/resource (.getEntryName ^JarURLConnection (.openConnection url)))
    (throw-invalid-value "source" "a file: or jar: URL" (str url))))

(defn ->define-value
  "Converts a value of :defines to an argument of Source.define. Like a C literal, an integer becomes
  an int if it fits one."
  [value]
  (cond
    (keyword? value) (name value)
    (and (int? value) (<= Integer/MIN_VALUE value Integer/MAX_VALUE)) (Integer/valueOf (int value))
    :else value))

(defn- add-define [^Source source [macro value]]
  (.define source (c-name macro) (->define-value value)))

(defn ->source
  "Converts a string of OpenCL C, a File, a Path or a resource URL to a Source, and applies the build
  options of cleat.core/program."
  ^Source [source {:keys [defines options include bounds-checks] :as opts}]
  (check-keys "opts" [:name :defines :options :include :bounds-checks] opts)
  (when-not (or (nil? defines) (instance? java.util.Map defines))
    (throw-invalid-value :defines "a map such as {:TILE 16}" defines))
  (when-not (every? string? (->sequential options))
    (throw-invalid-value :options "a string or a sequence of strings" options))
  (when-not (or (nil? bounds-checks) (boolean? bounds-checks))
    (throw-invalid-value :bounds-checks "true or false" bounds-checks))
  (as-> (cond
          (string? source) (Source/of source "<source>" 1)
          (instance? Source source) source
          (instance? URL source) (url->source source)
          (nil? source) (throw-illegal-argument "source must not be nil. Is its resource on the class path?")
          :else (Source/file (->path source)))
        result
        (reduce add-define result defines)
        (reduce #(.includeFrom ^Source %1 (->path %2)) result (->sequential include))
        (if (nil? bounds-checks) result (.withBoundsChecks ^Source result (boolean bounds-checks)))
        (.options ^Source result (into-array String (->sequential options)))))

(defn ->data
  "Recursively converts Java maps, lists and sets to Clojure collections, and map keys and enums to keywords."
  [x]
  (cond
    (or (instance? Number x) (instance? clojure.lang.IPersistentCollection x)) x
    (instance? java.util.Map x) (apply array-map (mapcat (fn [[k v]] [(keyword k) (->data v)]) x))
    (instance? java.util.List x) (mapv ->data x)
    (instance? java.util.Set x) (into (sorted-set) x)
    (instance? Enum x) (keyword (.replace (.toLowerCase (.name ^Enum x) Locale/ROOT) \_ \-))
    :else x))

(defn right-side?
  "Returns whether the options of a binary search have :side :right. The default is :left."
  [opts]
  (let [side (:side (check-keys "opts" [:side] opts) :left)]
    (case side
      :left false
      :right true
      (throw-invalid-value ":side" ":left or :right" side))))
