(ns cleat.impl.info
  "Internal: the properties of Cleat's objects, for info, datafy and nav."
  {:no-doc true}
  (:require
   [cleat.impl.coerce :refer [->data]]
   [cleat.impl.errors :as errors :refer [throw-invalid-value with-ex-info]]
   [cleat.impl.kernel-fn :as kernel-fn]
   [cleat.impl.report :as report]
   [clojure.core.protocols :as protocols])
  (:import
   (cleat.impl.kernel_fn KernelFn)
   (dev.cleat Buffer CommandQueue Context Device DeviceImage Event Image2DArray Image3D Kernel Local MappedView Platform Program Range Sampler Source Type)
   (dev.cleat.bits BitMatrix HostBitMatrix)
   (dev.cleat.split SplitKernel)))

(set! *warn-on-reflection* true)

(defn- type-keyword [^Type type]
  (keyword (.name type)))

(def ^:private class->describe-fn
  "Maps a class to a function that returns [properties links] for an instance. links maps a key to a
  related object that nav can reach."
  {Platform (fn [^Platform platform]
              [{:name (.name platform) :vendor (.vendor platform) :version (.version platform)}
               {:devices (vec (.devices platform))}])
   Device (fn [^Device device]
            [(->data (.info device)) {:platform (.platform device)}])
   Context (fn [^Context ctx]
             (let [memory (.memory ctx)]
               [(cond-> (->data (.info (.device ctx)))
                  (not (.isClosed ctx)) (assoc :live-bytes (.liveBytes memory)
                                               :pooled-bytes (.pooledBytes memory)
                                               :memory-limit (.limit memory)))
                {:device (.device ctx) :platform (.platform (.device ctx))}]))
   Buffer (fn [^Buffer buffer]
            [{:type (type-keyword (.type buffer)) :length (.length buffer) :bytes (.bytes buffer)}
             {:context (.context buffer) :elements (lazy-seq (map ->data buffer))}])
   BitMatrix (fn [^BitMatrix matrix]
               [{:rows (.rows matrix) :columns (.columns matrix) :bytes (.bytes (.buffer matrix))}
                {:context (.context (.buffer matrix)) :buffer (.buffer matrix)}])
   HostBitMatrix (fn [^HostBitMatrix matrix]
                   [{:rows (.rows matrix) :columns (.columns matrix)}])
   SplitKernel (fn [^SplitKernel kernel]
                 [{:shares (vec (.shares kernel)) :closed? (.isClosed kernel)}])
   Range (fn [range]
           [(report/range->map range)])
   Source (fn [^Source source]
            [(->data (.info source))])
   Sampler (fn [^Sampler sampler]
             [{:filter (->data (.filter sampler)) :edge (->data (.edge sampler)) :normalized? (.normalized sampler)}])
   DeviceImage (fn [^DeviceImage image]
                 [(cond-> {:format (keyword (str (.format image))) :width (.width image) :height (.height image)}
                    (instance? Image3D image) (assoc :depth (.depth ^Image3D image))
                    (instance? Image2DArray image) (assoc :layers (.layers ^Image2DArray image)))
                  {:context (.context image)}])
   Program (fn [^Program program]
             [{:kernels (vec (.kernelNames program))
               :warnings (mapv errors/diagnostic->map (.warnings program))
               :from-cache? (.isFromCache program)}])
   Kernel (fn [^Kernel kernel]
            [(assoc (->data (.info kernel)) :warnings (mapv errors/diagnostic->map (.warnings kernel)))
             {:context (.context kernel)}])
   Type (fn [^Type type]
          [{:name (.name type) :bytes (.bytes type) :lanes (.lanes type) :declaration (.declaration type)}])
   Local (fn [^Local local]
           [{:type (type-keyword (.type local)) :length (.length local) :bytes (.bytes local)}])
   MappedView (fn [^MappedView view]
                [{:length (.length view) :closed? (.isClosed view)}])
   CommandQueue (fn [^CommandQueue queue]
                  [{:closed? (.isClosed queue)}])
   Event (fn [^Event event]
           [(if (.isDone event)
              {:done? true :millis (/ (.toNanos (.duration event)) 1e6)}
              {:done? false})])})

(defn- describe [x]
  (with-ex-info
    (let [x (if (instance? KernelFn x) (kernel-fn/->kernel x (object-array 0)) x)]
      (if-let [describe-fn (some (fn [[klass f]] (when (instance? klass x) f)) class->describe-fn)]
        (describe-fn x)
        (throw-invalid-value "x" "a Cleat object, such as a device, a kernel or a buffer" x)))))

(defn info
  "Returns the properties of x as a map."
  [x]
  (first (describe x)))

(defn- datafy-object
  "Returns the properties of x, and a short label for each link. A buffer's elements are not read
  until nav follows that link."
  [x]
  (let [[properties links] (describe x)
        link-label #(if (seq? %) '... (if (vector? %) (mapv str %) (.replaceFirst (str %) " \\[.*" "")))]
    (with-meta (merge (update-vals links link-label) properties)
      {`protocols/nav (fn [_ k v] (get links k v))})))

(doseq [klass (cons KernelFn (keys class->describe-fn))]
  (extend klass protocols/Datafiable {:datafy datafy-object}))
