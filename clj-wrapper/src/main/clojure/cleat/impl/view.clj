(ns cleat.impl.view
  "Internal: the implementation of cleat.repl/view, which returns hiccup for Clay, Clojupyter and Portal."
  {:no-doc true}
  (:require
   [cleat.impl.coerce :refer [->buffer ->long ->path exact-long]]
   [cleat.impl.errors :refer [abbreviate check-instance check-keys throw-illegal-argument throw-invalid-value with-ex-info]]
   [cleat.impl.report :as report]
   [clojure.pprint :as pprint]
   [clojure.string :as str])
  (:import
   (clojure.lang APersistentVector IObj IPersistentVector)
   (dev.cleat Buffer Image2D)
   (dev.cleat.bits BitMatrix)
   (dev.cleat.diagnose Profile)
   (dev.cleat.tensor Tensor)
   (dev.cleat.view Element View)
   (java.io Writer)
   (java.util LinkedHashMap List)))

(set! *warn-on-reflection* true)

(defn- text->hiccup
  "Splits text into hiccup nodes that render the same whether or not the renderer escapes HTML: Portal
  does, and Clay does not. An empty span after each < and & prevents it from starting a tag or an entity."
  [text]
  (interpose [:span] (str/split text #"(?<=[<&])")))

(defn- ->hiccup [^Element element]
  (let [style (update-keys (into {} (.style element)) keyword)]
    (into [(keyword (.tag element))
           (cond-> (update-keys (into {} (.attributes element)) keyword)
             (seq style) (assoc :style style))]
          (mapcat #(if (string? %) (text->hiccup %) [(->hiccup %)]))
          (.children element))))

(definterface PrintsAsText
  (^String text []))

(defn- with-printed-text
  "Wraps the vector v in a vector that prints as text. It needs its own class, since pprint dispatches
  on the class and ignores metadata."
  [text v]
  (proxy [APersistentVector IObj PrintsAsText] []
    (text [] text)
    (count [] (count v))
    (nth
      ([i] (nth v i))
      ([i not-found] (nth v i not-found)))
    (cons [x] (conj v x))
    (assocN [i x] (assoc v i x))
    (pop [] (pop v))
    (empty [] (empty v))
    (meta [] (meta v))
    (withMeta [m] (with-printed-text text (with-meta v m)))))

(defmethod print-method PrintsAsText [^PrintsAsText x ^Writer writer]
  ;; Tools that serialize a value as EDN bind *print-meta*, and need the hiccup instead of the text.
  (if *print-meta*
    (print-method (with-meta (into [] x) (dissoc (meta x) :cleat/view)) writer)
    (.write writer (.text x))))

(defmethod pprint/simple-dispatch PrintsAsText [x]
  (pr x))

(prefer-method print-method PrintsAsText IPersistentVector)
(prefer-method print-method PrintsAsText java.util.List)
(prefer-method print-method PrintsAsText java.util.RandomAccess)
(prefer-method pprint/simple-dispatch PrintsAsText IPersistentVector)

(defn- elements-of
  "Returns the buffer x, or the elements of the tensor x in row-major order."
  ^Buffer [x]
  (if (instance? Tensor x) (.buffer ^Tensor x) (->buffer x)))

(defn- table-cell [x]
  (if (coll? x) (abbreviate x) x))

(defn- row->cells [row]
  (when-not (map? row)
    (throw-invalid-value "Each row" "a map unless the option :columns is specified" row))
  (let [cells (LinkedHashMap.)]
    (doseq [[k v] row]
      (.put cells k (table-cell v)))
    cells))

(defn- table-view ^View [x {:keys [rows columns] :as opts}]
  (when-let [invalid-key (some #(when (get opts %) %)
                           (cond (sequential? x) [:rows] (instance? Profile x) [:rows :columns] :else [:columns]))]
    (throw-illegal-argument "The option " invalid-key " requires " (if (= :rows invalid-key) "a buffer" "a sequence of rows")
                            ", but x was " (abbreviate x) "."))
  (cond
    (instance? Profile x) (View/of (.table ^Profile x))
    (not (sequential? x)) (if rows
                            (View/table (elements-of x) (int (->long rows)))
                            (View/table (elements-of x)))
    columns (View/table ^List (mapv str columns)
                        ^List (map #(mapv table-cell (if (map? %) (map % columns) %)) x))
    :else (View/table ^List (map row->cells x))))

(defn- histogram-view ^View [x {:keys [bins] bounds :range}]
  (let [buffer (elements-of x)
        bins (int (exact-long :bins (or bins View/DEFAULT_BINS)))]
    (cond
      (nil? bounds) (View/histogram buffer bins)

      (not (and (vector? bounds) (= [true true] (map number? bounds))))
      (throw-invalid-value :range "[low high]" bounds)

      :else (View/histogram buffer bins (double (first bounds)) (double (peek bounds))))))

(defn- heat-map-view ^View [x {:keys [width]}]
  (let [width (or width (when (instance? Tensor x) (last (.shape ^Tensor x))))]
    (when-not width
      (throw-illegal-argument "A heat map requires the option :width, the row length, as in {:width 512}."))
    (View/heatMap (elements-of x) (->long width))))

(defn- image-view ^View [x _]
  (if (instance? Image2D x)
    (View/picture ^Image2D x)
    (View/picture (check-instance BitMatrix "a bit matrix or an image" x))))

(defn- default-view ^View [x _]
  (if (and (sequential? x) (or (empty? x) (map? (first x))))
    (table-view x nil)
    (View/of x)))

(def ^:private view-kinds
  "Maps a kind of view to [create-view & option-keys]."
  (array-map
    :table [table-view :rows :columns]
    :line [(fn [x _] (View/line (elements-of x)))]
    :histogram [histogram-view :bins :range]
    :heat-map [heat-map-view :width]
    :picture [image-view]
    :timeline [(fn [x _] (View/timeline (check-instance Profile "a profile" x)))]))

(defn view
  "Returns a table or a plot of x. It prints as text, and renders graphically in Jupyter, Clay and
  Portal. Large data is downsampled on the device. The default kind depends on the type of x.

    (view x)                           ; a buffer, tensor, matrix, image, profile, device, devices or maps
    (view buffer :table {:rows 20})    ; the first and last elements
    (view rows :table {:columns [:a :b]})
    (view buffer :line)
    (view buffer :histogram {:bins 32 :range [0 1]})
    (view buffer :heat-map {:width 512})
    (view matrix :picture)
    (view profile :timeline)

  Every kind accepts the options :title and :file, which saves the view as .html, .svg or .png. The
  result is a hiccup vector, whose metadata has the dev.cleat.view.View under :cleat/view."
  ([x] (view x nil nil))
  ([x kind-or-opts]
   (if (map? kind-or-opts)
     (view x nil kind-or-opts)
     (view x kind-or-opts nil)))
  ([x kind {:keys [title file] :as opts}]
   (let [[create-view & option-keys] (if kind (view-kinds kind) [default-view])]
     (when-not create-view
       (throw-invalid-value "kind" (str "one of " (vec (keys view-kinds))) kind))
     (check-keys "opts" (into [:title :file] option-keys) opts)
     (let [subject (if (and (= :table kind) (vector? x)) x (or (report/java-object-of x) x))
           ^View untitled (with-ex-info (create-view subject opts))
           result (cond-> untitled title (.titled (str title)))]
       (some->> file ->path (.save result))
       (with-printed-text (str result)
         (with-meta (->hiccup (.element result))
           {:cleat/view result
            :kindly/kind :kind/hiccup
            :portal.viewer/default :portal.viewer/hiccup}))))))
