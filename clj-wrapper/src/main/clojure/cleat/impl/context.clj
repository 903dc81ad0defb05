(ns cleat.impl.context
  "Internal: selects the context that a call uses."
  {:no-doc true}
  (:require
   [cleat.impl.errors :refer [with-ex-info]])
  (:import
   (dev.cleat BufferBacked Context Device DeviceImage)
   (java.io Writer)))

(set! *warn-on-reflection* true)

(def ^:dynamic *context*
  "The context bound by with-context, or nil."
  nil)

(defonce ^:private default-context (atom nil))

(defn- write-and-flush [^Writer writer ^String text]
  (.write writer text)
  (.flush writer))

(defn open
  "Opens a context that sends printf output to the launching thread's *out*, and warnings to *err*."
  ^Context [^Device device]
  (with-ex-info
    (doto (Context/open device)
      (.sendOutputTo #(write-and-flush *out* %))
      (.sendWarningsTo #(write-and-flush *err* (str % "\n"))))))

(defn- nil-if-closed [^Context ctx]
  (when (and ctx (not (.isClosed ctx)))
    ctx))

(defn current
  "Returns the bound context, or else the default context, which is opened on first use and after a close."
  ^Context []
  (or *context*
      (nil-if-closed @default-context)
      (locking default-context
        (or (nil-if-closed @default-context)
            (reset! default-context (open (with-ex-info (Device/preferred))))))))

(defn of-arguments
  "Returns the context of the first buffer or image in the array args, or else the current context."
  ^Context [^objects args]
  (loop [i 0]
    (if (< i (alength args))
      (let [arg (aget args i)]
        (cond
          (instance? BufferBacked arg) (.context (.buffer ^BufferBacked arg))
          (instance? DeviceImage arg) (.context ^DeviceImage arg)
          :else (recur (inc i))))
      (current))))
