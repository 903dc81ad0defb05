(ns cleat.impl.fn.expansions
  "Internal: expands macros for the device. The usual expansions of case, condp, doseq and for need
  hashes, exceptions or sequences, so these have their own. A chain of clauses expands to the flat form
  (::cond test result … default), whose length does not affect the depth of any recursion."
  {:no-doc true})

(set! *warn-on-reflection* true)

(defn- expand-clauses
  "Returns the ::cond for the clauses of a case or a condp. create-test takes a clause's key and the subject."
  [subject clauses create-test reject]
  (when (even? (count clauses))
    (reject "it needs a default as its last clause."))
  (let [value (gensym "subject")]
    `(let [~value ~subject]
       (::cond ~@(mapcat (fn [[k result]] [(create-test k value) result]) (partition 2 clauses))
         ~(last clauses)))))

(defn- create-case-test [reject k value]
  (cond
    (some symbol? (flatten [k])) (reject "the device has no symbols, such as " k ".")
    (seq? k) `(::cond ~@(mapcat (fn [constant] [`(= ~constant ~value) true]) k) false)
    :else `(= ~k ~value)))

(defn- resolve-name [form local?]
  (when (and (symbol? form) (not (local? form)) (not (re-find #"\." (name form))))
    (resolve form)))

(defn find-callee
  "Returns the var that form calls, or nil. local? tests whether a symbol is a local."
  [form local?]
  (when (seq? form)
    (resolve-name (first form) local?)))

(defn- expand-range-loop
  "Returns a loop over the range of arguments. accumulator is nil, or a local that each value of body replaces."
  [binding-form arguments accumulator body reject]
  (let [[start end step] (if (next arguments) arguments (cons 0 arguments))
        step (or step 1)]
    (when-not (<= 1 (count arguments) 3)
      (reject "range takes 1 to 3 arguments, but gets " (count arguments) "."))
    (let [index (gensym binding-form), limit (gensym "end"), increment (gensym "step")]
      `(let [start# ~start, ~limit ~end, ~increment ~step]
         (loop [~index start# ~@(when accumulator [accumulator accumulator])]
           (if ~(cond
                  (not (number? step)) `(if (neg? ~increment) (> ~index ~limit) (< ~index ~limit))
                  (neg? step) `(> ~index ~limit)
                  :else `(< ~index ~limit))
             (let [~(or accumulator (gensym "ignored")) (let [~binding-form ~index] ~body)]
               (recur (+ ~index ~increment) ~@(when accumulator [accumulator])))
             ~accumulator))))))

(defn- expand-doseq
  "A range becomes a loop, and a vector is unrolled."
  [[target source & more :as bindings] body local? reject]
  (if (empty? bindings)
    `(do ~@body nil)
    (let [inner (expand-doseq more body local? reject)]
      (cond
        (= :let target) `(let ~source ~inner)
        (= :when target) `(when ~source ~inner)
        (keyword? target) (reject "doseq takes :let and :when on the device, but not " target ".")
        (= #'range (find-callee source local?)) (expand-range-loop target (rest source) nil inner reject)
        :else `(reduce (fn [_# ~target] ~inner nil) nil ~source)))))

(defn- expand-for
  "Returns the reduction of a `for` by the local function, from the value of the local accumulator."
  [[target source & more :as bindings] element function accumulator reject]
  (if (empty? bindings)
    `(~function ~accumulator ~element)
    (let [inner (expand-for more element function accumulator reject)]
      (cond
        (= :let target) `(let ~source ~inner)
        (= :when target) `(if ~source ~inner ~accumulator)
        (keyword? target) (reject "for takes :let and :when on the device, but not " target ".")
        :else `(reduce (fn [~accumulator ~target] ~inner) ~accumulator ~source)))))

(defn- expand-sequence
  "Returns the reduction of a call of callee with the given arguments, as `expand-for` does."
  [callee [head tail :as arguments] function accumulator reject]
  (let [element (gensym "element"), operand (gensym "f")
        expand-step #(list `let [operand head] (expand-for (into [element tail] %1) %2 function accumulator reject))]
    (cond
      (= #'range callee) (expand-range-loop element arguments accumulator (list function accumulator element) reject)
      (not= 2 (count arguments)) (reject (:name (meta callee)) " takes 2 arguments here, but gets " (count arguments) ".")
      (= #'for callee) (expand-for head tail function accumulator reject)
      (= #'map callee) (expand-step [] (list operand element))
      (= #'filter callee) (expand-step [:when (list operand element)] element)
      :else (expand-step [:when `(not (~operand ~element))] element))))

(defn expand-reduce
  "Expands a reduce over a call of range, for, map, filter or remove to loops. Returns nil for any other form."
  [[_ function & operands :as form] local? reject]
  (when (and (= #'reduce (find-callee form local?)) (<= 1 (count operands) 2))
    (let [source (last operands)
          callee (find-callee source local?)
          initial (if (next operands) (first operands) ({#'+ 0, #'* 1} (resolve-name function local?) ::none))
          function-name (gensym "f"), accumulator (gensym "result")]
      (cond
        (not (#{#'range #'for #'map #'filter #'remove} callee)) nil
        (and (= #'map callee) (or (= ::none initial) (< 3 (count source)))) `(~@(butlast form) (mapv ~@(rest source)))
        (= ::none initial) (reject "reduce over a sequence needs an initial value, unless its function is + or *.")
        :else `(let [~function-name ~function, ~accumulator ~initial]
                 ~(expand-sequence callee (rest source) function-name accumulator reject))))))

(defn expand-macro
  "Expands form, a call of the macro with the qualified name macro-name. local? tests whether a symbol is a
  local, and reject throws for a reason."
  [macro-name [_ & forms :as form] local? reject]
  (condp = macro-name
    `case (expand-clauses (first forms) (rest forms) (partial create-case-test reject) reject)
    `condp (expand-clauses (second forms) (nnext forms) #(list (first forms) %1 %2) reject)
    `doseq (expand-doseq (first forms) (rest forms) local? reject)
    `for (reject "for runs on the device only as the collection of a reduce.")
    `cond (if (even? (count forms)) `(::cond ~@forms nil) (macroexpand-1 form))
    'cleat.array/fn `(fn ~@forms)
    (macroexpand-1 form)))
