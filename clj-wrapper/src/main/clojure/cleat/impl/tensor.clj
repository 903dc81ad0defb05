(ns cleat.impl.tensor
  "Internal: the conversions of cleat.tensor's arguments, and the macros that define its functions."
  {:no-doc true}
  (:require
   [cleat.impl.coerce :refer [->character ->sequential ->type exact-long]]
   [cleat.impl.context :as context]
   [cleat.impl.errors :refer [check-keys throw-invalid-value with-ex-info]])
  (:import
   (dev.cleat Buffer Context Type)
   (dev.cleat.tensor Axes Csv Slice Tensor)
   (java.nio.charset Charset)
   (java.util List)))

(set! *warn-on-reflection* true)

(def ^:private no-shape (long-array 0))

(defn ->shape
  "Converts an integer or a sequence of integers to a long array."
  ^longs [parameter sizes]
  (long-array (map #(exact-long parameter %) (->sequential sizes))))

(defn ->int
  "Converts an axis or another small integer."
  [parameter n]
  (let [value (exact-long parameter n)]
    (when-not (<= Integer/MIN_VALUE value Integer/MAX_VALUE)
      (throw-invalid-value parameter "a 32-bit integer" n))
    (Integer/valueOf (int value))))

(defn ->axis-array
  "Converts an axis or a sequence of axes to an int array."
  ^ints [axes]
  (int-array (map #(->int :axis %) (->sequential axes))))

(defn ->axes
  "Converts the options :axis and :keepdims of a reduction."
  ^Axes [{:keys [axis keepdims]}]
  (cond-> (if axis (Axes/of (->axis-array axis)) Axes/ALL)
    keepdims .keepDims))

(defn get-axis
  "Returns the option :axis, the only key that opts may have, or else default."
  [opts default]
  (->int :axis (or (:axis (check-keys "opts" [:axis] opts)) default)))

(defn- real-type? [type]
  (contains? #{Type/HALF Type/FLOAT Type/DOUBLE} type))

(defn- starts-with-number? [x]
  (if (sequential? x) (or (empty? x) (recur (first x))) (number? x)))

(defn- upload ^Tensor [^Context ctx x]
  (cond
    (number? x) (Tensor/scalar ctx x)
    (boolean? x) (Tensor/full ctx Type/BOOL x no-shape)
    (sequential? x) (^[Context List] Tensor/of ctx (vec x))
    (some-> x class .isArray) (first (.unstack (^[Context List] Tensor/of ctx [x]) 0))
    :else (throw-invalid-value "Each operand" "a tensor, a buffer, a number, or nested vectors or arrays" x)))

(defn ->tensor
  "Converts a buffer, a number, a boolean, a sequence or an array to a tensor. If peer is a tensor, the
  result is in its context, and a sequence of numbers takes its type if that is a floating-point type."
  (^Tensor [x] (->tensor x nil))
  (^Tensor [x ^Tensor peer]
   (cond
     (instance? Tensor x) x
     (instance? Buffer x) (^[Buffer long/1] Tensor/of x no-shape)
     (not (instance? Tensor peer)) (upload (context/current) x)

     (and (real-type? (.dtype peer)) (sequential? x) (starts-with-number? x))
     (^[Context Type Object long/1] Tensor/of (.context peer) (.dtype peer) x no-shape)

     :else (upload (.context peer) x))))

(defn ->typed-tensor
  "Converts a tensor, a buffer or host data to a tensor of the Type `type`."
  ^Tensor [^Type type values]
  (cond
    (nil? values) (throw-invalid-value "values" "a number, a sequence, an array or memory" values)
    (or (instance? Tensor values) (instance? Buffer values)) (.astype (->tensor values) type)
    :else (^[Context Type Object long/1] Tensor/of (context/current) type values no-shape)))

(defn ->tensors
  "Converts each of xs to a tensor, with the first tensor among them as the peer."
  ^List [xs]
  (when-not (sequential? xs)
    (throw-invalid-value "tensors" "a sequence" xs))
  (let [peer (some #(when (instance? Tensor %) %) xs)]
    (mapv #(->tensor % peer) xs)))

(defn ->index-tensor
  "Converts indices, counts or a mask to a tensor in the context of x."
  ^Tensor [indices ^Tensor x]
  (cond
    (or (instance? Tensor indices) (instance? Buffer indices)) (->tensor indices)
    (and (sequential? indices) (empty? indices)) (Tensor/arange (.context x) 0)
    :else (upload (.context x) indices)))

(defn ->slice
  "Converts one item of cleat.tensor/slice."
  ^Slice [item]
  (cond
    (number? item) (Slice/at (exact-long "index" item))
    (= :all item) Slice/ALL
    (= :new item) Slice/NEW_AXIS
    (= :rest item) Slice/ELLIPSIS

    (and (vector? item) (<= 2 (count item) 3))
    (let [[start stop step] (map #(some->> % (exact-long "Each bound and step")) item)
          ^Slice range (cond
                         (and start stop) (Slice/of start stop)
                         start (Slice/from start)
                         stop (Slice/to stop)
                         :else Slice/ALL)]
      (.step range (or step 1)))

    :else (throw-invalid-value "Each item" "an index, [start stop], [start stop step], :all, :new or :rest" item)))

(defn- ->column [column]
  (cond
    (integer? column) (->int :columns column)
    (ident? column) (name column)
    :else column))

(defn ->csv
  "Converts the options of cleat.tensor/read-csv."
  ^Csv [{:keys [header separator decimal skip-lines columns type charset] :as opts}]
  (check-keys "opts" [:header :separator :decimal :skip-lines :columns :type :charset] opts)
  (cond-> (Csv/detected)
    (some? header) (.header (boolean header))
    separator (.separator (char (->character :separator separator)))
    decimal (.decimal (char (->character :decimal decimal)))
    skip-lines (.skipLines (exact-long :skip-lines skip-lines))
    columns (.columns (object-array (map ->column (if (sequential? columns) columns [columns]))))
    type (.type (->type type))
    charset (.charset (Charset/forName (str charset)))))

(defmacro with-tensor
  "Evaluates body with the symbol x rebound to its value as a tensor, and converts failures to ex-info."
  [x & body]
  `(with-ex-info
     (let [~x (->tensor ~x)]
       ~@body)))

(defmacro with-tensors
  "Like `with-tensor`, for two operands that are each other's peer."
  [[x y] & body]
  `(with-ex-info
     (let [~x (->tensor ~x ~y)
           ~y (->tensor ~y ~x)]
       ~@body)))

(defn- hint-result [parameters]
  (with-meta parameters {:tag `Tensor}))

(defmacro def-unary
  "Defines a function of x for each triple of a name, a method of Tensor and a docstring."
  [& triples]
  `(do ~@(for [[function method docstring] (partition 3 triples)]
           `(defn ~function ~docstring ~(hint-result '[x])
              (with-tensor ~'x (. ~'x ~method))))))

(defmacro def-binary
  "Defines a function of x and y for each triple of a name, a method of Tensor and a docstring."
  [& triples]
  `(do ~@(for [[function method docstring] (partition 3 triples)]
           `(defn ~function ~docstring ~(hint-result '[x y])
              (with-tensors [~'x ~'y] (. ~'x ~method ~'y))))))

(defmacro def-reductions
  "Defines a reduction for each triple of a name, a method of Tensor and a docstring."
  [& triples]
  `(do ~@(for [[function method docstring] (partition 3 triples)]
           `(defn ~function ~(str docstring "\n  The options are :axis and :keepdims, as for `sum`.")
              (~(hint-result '[x]) (~function ~'x nil))
              (~(hint-result '[x opts])
                (with-tensor ~'x (. ~'x ~method (->axes (check-keys "opts" [:axis :keepdims] ~'opts)))))))))
