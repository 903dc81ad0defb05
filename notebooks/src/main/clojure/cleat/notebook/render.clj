(ns cleat.notebook.render
  "Internal: converts Clojure values to MIME bundles for Jupyter."
  {:no-doc true}
  (:require
   [cleat.impl.report :as report]
   [clojure.pprint :as pprint]
   [clojure.string :as str])
  (:import
   (dev.cleat Device)
   (dev.cleat.notebook Cell)
   (dev.cleat.view View)
   (java.io Writer)))

(set! *warn-on-reflection* true)

(def ^:private right-margin 100)

(defn- capture-output
  "Calls f, and returns what it prints to *out*. Length, depth and total size are limited, so f may
  print an infinite value."
  ^String [f]
  (let [text (StringBuilder.)
        limit-exceeded (ex-info "The output exceeds the length limit." {})
        append! (fn [chunk]
                  (when (< Cell/MAX_TEXT_LENGTH (.length (.append text ^String chunk)))
                    (throw limit-exceeded)))]
    (binding [*print-length* (or *print-length* Cell/MAX_ELEMENT_COUNT)
              *print-level* (or *print-level* Cell/MAX_NESTING_DEPTH)
              *out* (proxy [Writer] []
                      (flush [])
                      (close [])
                      (write
                        ([x] (append! (cond (string? x) x (int? x) (str (char x)) :else (String. ^chars x))))
                        ([x offset length] (append! (subs (if (string? x) x (String. ^chars x)) offset (+ offset length))))))]
      (try
        (f)
        (catch Exception e
          (when-not (identical? e limit-exceeded)
            (throw e)))))
    (str text)))

(defn- nested?
  "Whether x should be pretty-printed: a map or a collection of collections, with no custom printing."
  [x]
  (and (coll? x)
       (not (:type (meta x)))
       (not (record? x))
       (or (map? x) (some coll? (take Cell/MAX_ELEMENT_COUNT x)))))

(defn- ->text [x]
  (let [x (if (some-> x class .isArray) (or (seq x) ()) x)
        one-line (capture-output #(pr x))]
    (Cell/truncate (if (and (< right-margin (count one-line) Cell/MAX_TEXT_LENGTH) (nested? x))
                     (binding [pprint/*print-right-margin* right-margin
                               pprint/*print-pprint-dispatch* #(if (nested? %) (pprint/simple-dispatch %) (pr %))]
                       (str/trimr (capture-output #(pprint/pprint x))))
                     one-line))))

(defn- view-of
  "Returns the View of x, or nil. Ordinary collections have none, since they may be infinite and are
  readable as text."
  ^View [x]
  (let [viewable (or (report/java-object-of x)
                   (when (or (not (coll? x)) (instance? Device (first x))) x))]
    (when (Cell/hasDefaultView viewable)
      (View/of viewable))))

(defn mime-bundle
  "Returns a map from MIME type to content: the view of x if it has one, and otherwise its printed text."
  [x]
  (or (some-> (view-of x) .mimeBundle)
      {"text/plain" (->text x)}))

(defn display
  "Displays x immediately, in the same way as the result of a cell. Returns nil."
  [x]
  (Cell/displayBundle (mime-bundle x)))
