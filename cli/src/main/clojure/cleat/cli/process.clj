(ns cleat.cli.process
  "JVM setup and shutdown for the REPL, scripts and notebooks."
  (:require
   [clojure.java.io :as io])
  (:import
   (clojure.lang Agent)
   (java.io File PushbackReader)
   (java.net URL URLClassLoader)
   (java.util.concurrent ThreadPoolExecutor TimeUnit)))

(set! *warn-on-reflection* true)

(defn add-to-class-path!
  "Adds directory to the context class loader of this thread and of the threads that it starts. It is
  not on the JVM's initial class path, because Clojure would then load a user.clj from it."
  [^File directory]
  (.setContextClassLoader (Thread/currentThread)
                          (URLClassLoader. (into-array URL [(io/as-url (.getCanonicalFile directory))]))))

(defn skip-byte-order-mark!
  "Consumes a leading byte order mark, which Clojure would otherwise read as a symbol."
  [^PushbackReader in]
  (let [c (.read in)]
    (when-not (#{-1 0xFEFF} c)
      (.unread in c))))

(defn exit-when-idle!
  "Lets the JVM exit as soon as all futures and agent actions have finished. Unlike shutdown-agents, it
  does not reject tasks that those submit later."
  []
  (doseq [pool [Agent/soloExecutor Agent/pooledExecutor]
          :when (instance? ThreadPoolExecutor pool)]
    (doto ^ThreadPoolExecutor pool
      (.setKeepAliveTime 1 TimeUnit/MILLISECONDS)
      (.allowCoreThreadTimeOut true))))
