(ns cleat.jocl
  "Interoperation with JOCL and the libraries that are built on it. dev.cleat.Interop documents the
  ownership rules for handles."
  (:require
   [cleat.impl.coerce :refer [->type]]
   [cleat.impl.context :as context]
   [cleat.impl.errors :refer [throw-invalid-value with-ex-info]]
   [cleat.impl.printing])
  (:import
   (dev.cleat Buffer CommandQueue Context Device DeviceImage Interop)
   (org.jocl cl_context cl_device_id cl_mem)))

(set! *warn-on-reflection* true)

(defn handle
  "Returns the JOCL handle of a device, context, queue, buffer or image. Cleat owns the handle, so the
  caller must not release it."
  [x]
  (with-ex-info
    (condp instance? x
      Device (Interop/device x)
      Context (Interop/context x)
      CommandQueue (Interop/queue x)
      Buffer (Interop/memory ^Buffer x)
      DeviceImage (Interop/memory ^DeviceImage x)
      (throw-invalid-value "x" "a device, a context, a queue, a buffer or an image" x))))

(defn adopt-context
  "Wraps jocl-context as a Cleat context on jocl-device, which must be one of its devices."
  ^Context [^cl_context jocl-context ^cl_device_id jocl-device]
  (with-ex-info (Interop/adopt jocl-context jocl-device)))

(defn adopt-buffer
  "Wraps memory, a cl_mem that belongs to the current context, as a buffer. Nothing is copied."
  ^Buffer [type ^cl_mem memory]
  (with-ex-info (Interop/adopt (context/current) memory (->type type))))
