(ns cleat.cli.script
  "Runs a Clojure file."
  (:require
   [cleat.cli.errors :refer [print-error]]
   [cleat.cli.process :as process]
   [clojure.java.io :as io])
  (:import
   (clojure.lang LineNumberingPushbackReader)))

(set! *warn-on-reflection* true)

(defn -main
  "Loads the script at path, with args as *command-line-args* and its directory on the class path. If
  it throws, prints the exception and exits with status 1."
  [path & args]
  (let [file (io/file path)]
    (process/add-to-class-path! (.getParentFile (.getCanonicalFile file)))
    (try
      (with-open [in (LineNumberingPushbackReader. (io/reader file))]
        (process/skip-byte-order-mark! in)
        (binding [*command-line-args* args]
          (Compiler/load in (.getAbsolutePath file) (.getName file))))
      (flush)
      (process/exit-when-idle!)
      (catch Throwable e
        (flush)
        (print-error e)
        (System/exit 1)))))
