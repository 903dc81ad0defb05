(ns cleat.prep
  "What `clojure -X:deps prep` runs in a checkout of Cleat."
  (:require
   [clojure.java.io :as io]
   [clojure.string :as str])
  (:import
   (javax.tools ToolProvider)))

(defn- delete-recursively [directory]
  (run! #(io/delete-file % true) (reverse (file-seq directory))))

(defn compile-java
  "Compiles the core, the kernels and the Clojure front end. Their output directory appears only once it is complete."
  [_]
  (let [javac (or (ToolProvider/getSystemJavaCompiler)
                  (throw (ex-info (str "Preparing Cleat needs a JDK, 25 or later, but "
                                       (System/getProperty "java.home") " has no compiler.")
                                  {})))
        temp-directory (io/file "target/preparing")
        output-directory (io/file "target/prepared")
        sources (->> ["java-core/src/main/java" "kernels/src/main/java" "clj-wrapper/src/main/java"]
                     (mapcat (comp file-seq io/file))
                     (map str)
                     (filter #(str/ends-with? % ".java"))
                     ;; All modules compile into one class path directory.
                     (remove #(str/ends-with? % "module-info.java")))
        options ["--release" "25" "-encoding" "UTF-8" "-g" "-proc:none"
                 "-cp" (System/getProperty "java.class.path") "-d" (str temp-directory)]]
    (delete-recursively temp-directory)
    (when-not (zero? (.run javac nil nil nil (into-array String (concat options sources))))
      (throw (ex-info "Cleat's Java sources did not compile. They need JDK 25 or later." {})))
    (delete-recursively output-directory)
    (when-not (.renameTo temp-directory output-directory)
      (throw (ex-info (str "Cannot rename " temp-directory " to " output-directory ".") {})))))
