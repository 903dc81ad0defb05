(ns cleat.impl.printing
  "Internal: print-method implementations for Cleat's objects."
  {:no-doc true}
  (:require
   [cleat.impl.kernel-fn])
  (:import
   (cleat.impl.kernel_fn KernelFn)
   (dev.cleat Buffer CommandQueue Context Device DeviceImage Event Kernel Local MappedView Platform Program Range Type Type$Value)
   (dev.cleat.tensor Tensor)
   (java.io Writer)))

(set! *warn-on-reflection* true)

(defn print-as-text
  "Makes instances of klass print as #<…> around their toString."
  [^Class klass]
  (defmethod print-method klass [x ^Writer writer]
    (.write writer (str "#<" x ">"))))

(run! print-as-text
      [Buffer CommandQueue Context Device DeviceImage Event Kernel KernelFn Local MappedView Platform Program Range Type])

(defmethod print-method Tensor [tensor ^Writer writer]
  (.write writer (str tensor)))

(defmethod print-method Type$Value [^Type$Value value ^Writer writer]
  (.write writer (str "#<" (.type value) " " (pr-str (.element value)) ">")))
