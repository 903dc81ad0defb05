(ns cleat.split
  "Splits one launch across several devices, in proportion to their measured throughput.

      (def both (kernel saxpy [(cl/context :gpu) (cl/context :cpu)]))
      (launch! both (count y) 2.0 x y)   ; x and y are float arrays, and y receives the result

  Each non-const pointer parameter is an output. Its array is partitioned evenly and in order among
  the global IDs from 0 to the end of the range, with dimension 0 varying fastest. A work-item may
  access only its own elements of an output, and only as name[index] in the kernel function itself.
  Any other access is rejected with an exception, and no array is modified."
  (:require
   [cleat.impl.coerce :refer [->range]]
   [cleat.impl.context :as context]
   [cleat.impl.errors :refer [check-instance throw-invalid-value with-ex-info]]
   [cleat.impl.kernel-fn :as kernel-fn]
   [cleat.impl.printing :as printing])
  (:import
   (dev.cleat Context)
   (dev.cleat.split SplitKernel SplitKernel$Result)))

(set! *warn-on-reflection* true)

(printing/print-as-text SplitKernel)

(defn- ->split-kernel ^SplitKernel [split-kernel]
  (check-instance SplitKernel "a kernel returned by cleat.split/kernel" split-kernel))

(defn kernel
  "Builds source-kernel, a kernel or a defkernel, in each of contexts, and returns a split kernel for
  `launch!`. Closing it leaves the contexts open. Throws IllegalArgumentException if the kernel cannot
  be split."
  ^SplitKernel [source-kernel contexts]
  (when-not (sequential? contexts)
    (throw-invalid-value "contexts" "a sequence of contexts" contexts))
  (let [contexts (mapv #(check-instance Context "a context, such as (cl/context :cpu)" % "Each item of contexts")
                       contexts)]
    (with-ex-info
      (binding [context/*context* (first contexts)]
        (SplitKernel/of (kernel-fn/->kernel source-kernel (object-array 0)) contexts)))))

(defn launch!
  "Runs split-kernel over range on all its devices, blocks until the output arrays hold the results,
  and returns nil. The argument for a pointer parameter is a primitive array. range and the other
  arguments are as for cleat.core/launch!."
  [split-kernel range & args]
  (with-ex-info (.run (->split-kernel split-kernel) (->range range) (object-array args))))

(defn result
  "Marks an output array as write-only for `launch!`. Its content is not uploaded, and the kernel sees zeros."
  [array]
  (SplitKernel$Result. array))

(defn shares
  "Returns a vector with the fraction of the range that each context will receive in the next launch."
  [split-kernel]
  (vec (.shares (->split-kernel split-kernel))))
