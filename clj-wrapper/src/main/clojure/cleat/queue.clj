(ns cleat.queue
  "Command queues, events and device timings.

      (with-open [copies (queue)]
        (let [upload (submit! copies (cl/write! x batch))
              step (submit! (default-queue) (saxpy n 2.0 x y))]
          (millis step)))

  Commands on different queues may run concurrently. Commands that use the same buffer are ordered
  automatically."
  (:require
   [cleat.impl.coerce :refer [->sequential]]
   [cleat.impl.context :as context]
   [cleat.impl.errors :as errors :refer [abbreviate check-instance throw-illegal-argument with-ex-info]]
   [cleat.impl.printing])
  (:import
   (dev.cleat CommandQueue Event)))

(set! *warn-on-reflection* true)

(defn- ->event ^Event [event]
  (check-instance Event "an event returned by submit!" event))

(defn queue
  "Creates an in-order command queue in the current context."
  ^CommandQueue []
  (with-ex-info (.newQueue (context/current))))

(defn default-queue
  "Returns the queue that receives the current context's commands outside submit!."
  ^CommandQueue []
  (.queue (context/current)))

(defn- submit-fn! [^CommandQueue queue opts f]
  (let [dependencies (->sequential (:after (errors/check-keys "opts" [:after] opts)))]
    (with-ex-info (.submit queue ^Runnable f (into-array Event (map ->event dependencies))))))

(defn- check-not-options
  "Throws if the first body form of submit! evaluated to options, which would otherwise be ignored."
  [value]
  (when (and (map? value) (contains? value :after))
    (throw-illegal-argument "opts of submit! must be a map literal or a symbol, but was an expression that returned "
                            (abbreviate value) ". Bind it with let first.")))

(defmacro submit!
  "Evaluates body immediately, and enqueues its launches, copies and transfers on queue. Returns one
  event for all of those commands. opts must be a map literal or a symbol:

      :after  an event or a sequence of events that must complete before the commands start"
  {:arglists '([queue opts? & body])}
  [queue & [first-form & more]]
  (let [opts? (or (map? first-form) (symbol? first-form))]
    `^Event (#'submit-fn! ~queue
                          ~(when opts? first-form)
                          (fn [] ~(when-not opts? `(#'check-not-options ~first-form)) ~@more))))

(defn done?
  "Returns whether the commands of event have completed, without blocking."
  [event]
  (.isDone (->event event)))

(defn await!
  "Blocks until the commands of an event, or all commands in a queue, have completed."
  [event-or-queue]
  (with-ex-info
    (if (instance? Event event-or-queue)
      (.await ^Event event-or-queue)
      (.finish ^CommandQueue (check-instance CommandQueue "an event or a queue" event-or-queue)))))

(defn millis
  "Waits for event, and returns the execution time of its commands on the device, in milliseconds."
  [event]
  (with-ex-info (/ (.toNanos (.duration (->event event))) 1e6)))

(defn ->future
  "Returns a CompletableFuture that completes with event. Its value is the execution time on the
  device, as a Duration."
  [event]
  (errors/future-with-ex-info (.toFuture (->event event))))
