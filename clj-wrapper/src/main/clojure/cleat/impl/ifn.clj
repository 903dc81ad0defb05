(ns cleat.impl.ifn
  "Internal: generates the methods of clojure.lang.IFn for a deftype."
  {:no-doc true}
  (:import
   (clojure.lang AFn IFn)))

(def max-fixed-arity
  "The largest fixed arity of IFn.invoke. One more overload takes further arguments as an array."
  20)

(defmacro deftype-with-invoke
  "Like deftype, but also implements IFn. The body of each invoke overload is the form `call` with
  that overload's parameters appended, so a call allocates no argument sequence.

      (deftype-with-invoke Wrapper [^IFn f] (.invoke f))"
  [type-name fields call & specs]
  `(deftype ~type-name ~fields
     ~@specs
     IFn
     ~@(for [parameter-count (range (+ max-fixed-arity 2))
             :let [parameters (repeatedly parameter-count gensym)]]
         `(~'invoke [_# ~@parameters] (~@call ~@parameters)))
     (~'applyTo [this# args#] (AFn/applyToHelper this# args#))))
