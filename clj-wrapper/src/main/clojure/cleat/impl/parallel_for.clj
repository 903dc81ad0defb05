(ns cleat.impl.parallel-for
  "Internal: loads the compiler at the first use of parallel-for, so that cleat.core starts without it.
  Code that was compiled ahead of time calls these functions without expanding a macro first."
  {:no-doc true})

(set! *warn-on-reflection* true)

(def ^:private launch-var
  (delay (requiring-resolve 'cleat.impl.fn.kernel/launch!)))

(defn expand
  "Calls cleat.impl.fn.kernel/expand."
  [form enclosing]
  ((requiring-resolve 'cleat.impl.fn.kernel/expand) form enclosing))

(defn create-range
  "Returns the range for a [start end] in each dimension. It is empty unless each end exceeds its start."
  [bounds]
  {:offset (mapv first bounds)
   :global (mapv (fn [[start end]] (max 0 (- end start))) bounds)})

(defn launch!
  "Calls cleat.impl.fn.kernel/launch!."
  [id get-template range captures]
  (@launch-var id get-template range captures))

(defn format-source
  "Calls cleat.impl.fn.kernel/format-source."
  [id get-template range captures]
  ((requiring-resolve 'cleat.impl.fn.kernel/format-source) id get-template range captures))
