(ns cleat.impl.report
  "Internal: converts the results of cleat.repl to reports: Clojure data that prints as a table."
  {:no-doc true}
  (:require
   [cleat.impl.coerce :refer [->data]]
   [cleat.impl.errors :refer [diagnostic->map]])
  (:import
   (dev.cleat Range Step)
   (dev.cleat.diagnose Check Finding Profile Profile$Total Tuning Tuning$Trial Tuning$Variant)
   (java.io Writer)
   (java.time Duration)))

(set! *warn-on-reflection* true)

(defn ->report
  "Returns data with metadata that makes it print as the toString of java-object. A notebook renders
  the view of java-object."
  [data java-object]
  (vary-meta data assoc :type ::report :cleat/view java-object ::data data))

(defn java-object-of
  "Returns the Java object behind the report or view x, or nil. Metadata survives assoc and conj, so
  this also returns nil for a report whose data has been modified."
  [x]
  (let [{object :cleat/view data ::data} (meta x)]
    (when (or (nil? data) (= data x))
      object)))

(defmethod print-method ::report [x ^Writer writer]
  (if-let [object (when-not *print-meta* (java-object-of x))]
    (.write writer (str object))
    (print-method (vary-meta x dissoc :type :cleat/view ::data) writer)))

(defn- duration->millis [^Duration duration]
  (/ (.toNanos duration) 1e6))

(defn range->map
  "Converts a Range to the map that cleat.core/launch! accepts."
  [^Range range]
  (cond-> {:global (vec (.sizes range))}
    (some pos? (.offsets range)) (assoc :offset (vec (.offsets range)))
    (seq (.localSizes range)) (assoc :local (vec (.localSizes range)))))

(defn profile->map
  "Converts a Profile to the map that cleat.repl/profile returns."
  [^Profile profile]
  {:steps (mapv (fn [^Step step]
                  {:kind (->data (.kind step))
                   :name (.name step)
                   :queue (.queue step)
                   :start-millis (duration->millis (.start step))
                   :millis (duration->millis (.duration step))
                   :bytes (.bytes step)
                   :bytes-per-second (.rate step)})
                (.steps profile))
   :totals (mapv (fn [^Profile$Total total]
                   {:kind (->data (.kind total))
                    :name (.name total)
                    :count (.count total)
                    :millis (duration->millis (.duration total))
                    :bytes (.bytes total)
                    :bytes-per-second (.rate total)})
                 (.totals profile))
   :device-millis (duration->millis (.deviceTime profile))
   :elapsed-millis (duration->millis (.elapsed profile))})

(defn variant->map
  "Converts a tuning variant to {:local :defines}. :local is nil if Cleat selects the local size.
  The function ->defines converts the Java map of defines."
  [^Tuning$Variant variant ->defines]
  {:local (not-empty (vec (.local variant))) :defines (->defines (.defines variant))})

(defn tuning->map
  "Converts a Tuning to the map that cleat.repl/tune returns."
  [^Tuning tuning ->defines]
  (let [trial->map (fn [^Tuning$Trial trial]
                     (merge (variant->map (.variant trial) ->defines)
                            (if (.time trial) {:millis (duration->millis (.time trial))} {:problem (.problem trial)})))]
    (assoc (trial->map (.best tuning))
           :kernel (.kernel tuning)
           :range (range->map (.range tuning))
           :trials (mapv trial->map (.trials tuning)))))

(defn- finding->map [^Finding finding]
  (let [access->map #(assoc (dissoc (diagnostic->map %1) :severity) :work-item (not-empty (vec %2)))]
    (cond-> (assoc (access->map (.place finding) (.workItem finding)) :kind (->data (.kind finding)) :work-items (.workItems finding))
      (.other finding) (assoc :other (access->map (.place (.other finding)) (.workItem (.other finding)))))))

(defn check->map
  "Converts a Check to the map that cleat.repl/check returns."
  [^Check check]
  (cond-> {:kernel (.kernel check)
           :range (range->map (.range check))
           :findings (mapv finding->map (.findings check))
           :complete? (.isComplete check)}
    (not (.isComplete check)) (assoc :obstacle (.obstacle check))))
