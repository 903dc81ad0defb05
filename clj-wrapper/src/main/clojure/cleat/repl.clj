(ns cleat.repl
  "Inspection, profiling and debugging at a REPL or in a notebook. `./cleat repl` refers all of these.

      (devices)                        ; list the devices
      (info saxpy)                     ; the properties of any Cleat object
      (view y :line)                   ; show a table or a plot
      (profile (saxpy n 2.0 x y))      ; device time per kernel and transfer
      (tune saxpy n 2.0 x y)           ; find the fastest local size
      (check saxpy n 2.0 x y)          ; detect out-of-bounds accesses and data races
      (live)                           ; list the open buffers and images
      (reload saxpy)                   ; rebuild after its source file has changed

  The results are ordinary maps and vectors that print as tables. To see one as data, look up a key or
  copy it, as in (into {} result)."
  (:require
   [cleat.core :as cl]
   [cleat.impl.coerce :as coerce :refer [->range ->sequential exact-long]]
   [cleat.impl.context :as context]
   [cleat.impl.errors :refer [check-instance check-keys throw-invalid-value with-ex-info]]
   [cleat.impl.kernel-fn :as kernel-fn]
   [cleat.impl.report :as report :refer [->report]]
   [cleat.impl.view :as view]
   [clojure.core.protocols :as protocols])
  (:import
   (dev.cleat Context Kernel MemoryUse$Entry)
   (dev.cleat.diagnose Check Live Profile Tuner Tuner$Varying)
   (dev.cleat.view View)
   (java.time Duration)))

(set! *warn-on-reflection* true)

(defmacro ^:private defalias
  "Defines a var in this namespace with the name, value, :doc and :arglists of target."
  [target]
  (let [{:keys [doc arglists]} (meta (resolve target))]
    `(def ~(with-meta (symbol (name target)) {:doc doc :arglists `'~arglists}) ~target)))

(defalias cl/info)

(defalias view/view)

(def ^:private table-metadata
  "Makes Kindly tools and Portal render a vector of maps as a table."
  {:kindly/kind :kind/table :portal.viewer/default :portal.viewer/table})

(defn devices
  "Returns a vector with a map of each device's main properties. :index is a device selector, as in
  (cl/context 1), and nav on a row returns the device."
  []
  (let [all-devices (cl/devices)
        ->row (fn [index device]
                (-> (cl/info device)
                    (select-keys [:name :kind :platform :compute-units :global-memory])
                    (assoc :index index)))]
    (-> (vec (map-indexed ->row all-devices))
        (with-meta (assoc table-metadata `protocols/nav (fn [_ _ row] (get all-devices (:index row) row))))
        (->report (View/devices all-devices)))))

(defn live
  "Returns a {:label :bytes} map for each open buffer and image of ctx, largest first. ctx defaults to
  the current context."
  ([]
   (live (context/current)))
  ([ctx]
   (let [snapshot (Live/of (check-instance Context "a context" ctx))
         ->row (fn [^MemoryUse$Entry entry] {:label (.label entry) :bytes (.bytes entry)})]
     (->report (with-meta (mapv ->row (.entries snapshot)) table-metadata) snapshot))))

(defn- profile-call [f]
  (let [result (volatile! nil)
        profile (with-ex-info (Profile/of (context/current) #(vreset! result (f))))]
    (->report (assoc (report/profile->map profile) :value @result) profile)))

(defmacro profile
  "Evaluates body, waits for its commands in the current context, and returns the device time, size
  and throughput of each kernel launch and transfer:

      {:steps [{:kind :kernel :name \"saxpy\" :queue 0 :start-millis 0.0 :millis 0.02
                :bytes 8000 :bytes-per-second 4e8} …]
       :totals […] :device-millis 0.02 :elapsed-millis 0.1 :value result-of-body}

  (view result :timeline) plots the steps."
  [& body]
  `(#'profile-call (fn [] ~@body)))

(defn- split-trailing-options
  "Returns [kernel-args opts]. A kernel argument is never a plain map, so a trailing map is opts."
  [allowed-keys args]
  (if (map? (last args))
    [(butlast args) (check-keys "opts" allowed-keys (last args))]
    [args nil]))

(defn check
  "Replays a launch on copies of its buffers in the Oclgrind simulator, which runs in a child process.
  It takes the arguments of cl/launch!, optionally followed by {:seconds 30}, the timeout. Returns:

      {:complete? true
       :findings [{:kind :out-of-bounds :file \"k.cl\" :line 3 :column 8 :source-line \"…\"
                   :work-item [7] :work-items 1 :message \"…\"} …]}

  :kind is :out-of-bounds, :race, :uninitialized, :divergence or :other. For a race, :other holds the
  conflicting access. If :complete? is false, :obstacle holds the reason."
  {:arglists '([kernel range & args] [kernel range args* opts])}
  [kernel range & args]
  (let [[args {:keys [seconds]}] (split-trailing-options [:seconds] args)
        args (to-array args)
        timeout (if seconds
                  (Duration/ofMillis (Math/round (* 1000.0 (double (check-instance Number "a number" seconds :seconds)))))
                  Check/TIME_LIMIT)
        result (with-ex-info (Check/within timeout (kernel-fn/->kernel kernel args) (->range range) args))]
    (->report (report/check->map result) result)))

(defn tune
  "Benchmarks variants of a launch, with different local sizes and defines, on copies of its buffers.
  A variant is rejected if its results differ from those of the original launch. It takes the
  arguments of cl/launch!, optionally followed by a map of options:

      :local      local sizes to try, such as [64 256] or [[8 8] [16 16]]; powers of two by default
      :defines    values to try for each macro, such as {:UNROLL [1 2 4]}
      :range      a function from a variant's defines to its range
      :tolerance  the relative tolerance for floating-point results; 1e-4 by default

  A kernel argument may be a function of the variant, which is a map such as
  {:local [16] :defines {:UNROLL 2}}. Returns the fastest variant's :local, :defines and :millis, its
  :kernel and :range for cl/launch!, and all :trials."
  {:arglists '([kernel range & args] [kernel range args* opts])}
  [kernel range & args]
  (let [[args {:keys [local defines tolerance] defines->range :range}]
        (split-trailing-options [:local :defines :range :tolerance] args)
        ;; Maps the tuner's macro names and values back to those that the caller passed.
        ->defines (fn [java-defines]
                    (into {} (for [[macro values] defines
                                   value values
                                   :when (= (coerce/->define-value value) (get java-defines (coerce/c-name macro)))]
                               [macro value])))
        ->varying-argument (fn [f]
                             (reify Tuner$Varying
                               (in [_ variant] (f (report/variant->map variant ->defines)))))
        args (to-array (map #(if (fn? %) (->varying-argument %) %) args))]
    (with-ex-info
      (let [tuner (Tuner/of (kernel-fn/->kernel kernel args) (->range range) args)]
        (doseq [local-size (->sequential local)]
          (.local tuner (long-array (map #(exact-long "Each size in :local" %) (->sequential local-size)))))
        (doseq [[macro values] defines]
          (when-not (coll? values)
            (throw-invalid-value (str macro " in :defines") "a collection of values to try" values))
          (.define tuner (coerce/c-name macro) (to-array (map coerce/->define-value values))))
        (when defines->range
          (.range tuner #(->range (defines->range (->defines %)))))
        (when tolerance
          (.tolerance tuner (double tolerance)))
        (let [tuning (.run tuner)]
          (->report (report/tuning->map tuning ->defines) tuning))))))

(defn reload
  "Rebuilds kernel from the current content of its source files. A defkernel, or its var, is updated in
  place; if the build fails, this throws and the defkernel is unchanged. For any other kernel, returns
  a new kernel."
  [kernel]
  (with-ex-info
    (cond
      (var? kernel) (reload @kernel)
      (instance? Kernel kernel) (.reload ^Kernel kernel)
      :else (kernel-fn/reload! kernel))))
