(ns cleat.core
  "OpenCL from Clojure: devices, contexts, buffers and kernels.

      (defkernel saxpy
        \"kernel void saxpy(float a, global const float* x, global float* y) {
           size_t i = get_global_id(0);
           y[i] += a * x[i];
         }\")
      (def x (buffer :float [1 2 3]))
      (def y (buffer :float [10 20 30]))
      (saxpy 3 2.0 x y)
      (vec y) ;=> [12.0 24.0 36.0]

  Buffers, kernels and contexts are Cleat's Java objects, so they work with with-open and can be
  passed to Java. count, seq, vec and reduce work on a buffer.

  Errors, in all of Cleat's namespaces:

    IllegalArgumentException    an argument has the wrong type or an invalid value
    IndexOutOfBoundsException   an index or a length does not fit the buffer
    IllegalStateException       an object is used after it was closed
    ex-info                     the driver failed (:type :cleat/failure), or a program did not
                                compile (:type :cleat/build-failure, with :diagnostics and :log)

  seq, vec and reduce on a buffer throw dev.cleat.CleatException instead of ex-info.

  See also cleat.array (algorithms), cleat.device (functions for parallel-for), cleat.memory (transfers
  and allocation), cleat.queue (queues and events), cleat.image (images) and cleat.repl (inspection and profiling)."
  (:refer-clojure :exclude [read struct])
  (:require
   [cleat.impl.coerce :as coerce :refer [->buffer ->data ->long ->range ->type exact-long]]
   [cleat.impl.context :as context]
   [cleat.impl.errors :as errors :refer [abbreviate check-instance throw-illegal-argument throw-invalid-value with-ex-info]]
   [cleat.impl.info :as info]
   [cleat.impl.kernel-fn :as kernel-fn]
   [cleat.impl.parallel-for :as parallel-for]
   [cleat.impl.printing]
   [cleat.impl.scope :as scope])
  (:import
   (dev.cleat Buffer Context Device Kernel Local Program Source Type Type$Attributes Type$Field Type$Value)
   (java.util.function Function)))

(set! *warn-on-reflection* true)

;;; Devices and contexts

(defn devices
  "Returns a vector of the devices of all OpenCL platforms."
  []
  (with-ex-info (vec (Device/all))))

(defn device
  "Returns the current context's device, or the best device that matches selector: :gpu, :cpu, an
  index into `devices`, a substring of a device's name, or a device. Throws if none matches."
  (^Device []
   (.device (context/current)))
  (^Device [selector]
   (if (instance? Device selector)
     selector
     (with-ex-info (Device/select (if (keyword? selector) (name selector) (str selector)))))))

(defn context
  "Opens a new context on the preferred device, or on (device selector). The caller must close it."
  (^Context []
   (context/open (with-ex-info (Device/preferred))))
  (^Context [selector]
   (context/open (device selector))))

(defn current-context
  "Returns the context of the enclosing with-context, or else a default context, which is opened on
  first use."
  ^Context []
  (context/current))

(defmacro with-context
  "Evaluates body with ctx as the current context, in which new buffers and kernels are created. It
  does not close ctx."
  [ctx & body]
  `(binding [context/*context* (check-instance Context "a context, such as (cl/context :cpu)" ~ctx "ctx")]
     ~@body))

(defn finish!
  "Blocks until all commands in ctx have completed. ctx defaults to the current context."
  ([]
   (finish! (context/current)))
  ([ctx]
   (with-ex-info (.finish (check-instance Context "a context" ctx)))))

(defmacro with-scope
  "Evaluates body, closes the resources that it created on this thread in the current context, and
  returns its result. Resources in the result stay open, including those inside collections, realized
  sequences and eductions."
  [& body]
  `(scope/call-in-scope (fn [] ~@body)))

;;; Buffers

(def ^:private array-class->type
  (into {}
        (map (fn [^Type type] [(.arrayClass type) type]))
        [Type/CHAR Type/SHORT Type/INT Type/LONG Type/FLOAT Type/DOUBLE Type/BOOL]))

(defn buffer
  "Creates a buffer in the current context.

      (buffer :float [1 2 3])     ; a copy of a collection or an array
      (buffer :float4 1024)       ; 1024 elements, all zero
      (buffer (float-array 3))    ; the type is inferred from the primitive array

  type is :char, :uchar, :short, :ushort, :int, :uint, :long, :ulong, :half, :float or :double, a
  vector type such as :float4, :bool, or a `struct`. Throws IllegalArgumentException if a value does
  not fit the type."
  (^Buffer [array]
   (buffer (or (array-class->type (class array))
               (throw-illegal-argument "array must be a primitive array, but was " (abbreviate array)
                                       ". For other values, pass the type, as in (buffer :float [1 2 3])."))
           array))
  (^Buffer [type length-or-values]
   (let [type (->type type)
         ctx (context/current)]
     (with-ex-info
       (if (number? length-or-values)
         (^[Type long] Context/.buffer ctx type (exact-long "length" length-or-values))
         (^[Type Object] Context/.buffer ctx type (.toArray type (or length-or-values []))))))))

(defn length
  "Returns the number of elements in buf. Unlike count, it supports lengths of 2^31 and more."
  [buf]
  (.length (->buffer buf)))

(defn slice
  "Returns a buffer that shares the memory of buf from index `from` (inclusive) to index `to`
  (exclusive). `to` defaults to the length of buf."
  (^Buffer [buf from]
   (slice buf from (.length (->buffer buf))))
  (^Buffer [buf from to]
   (.slice (->buffer buf) (->long from) (->long to))))

(defn read
  "Waits for earlier commands, and returns the elements of buf, or of (slice buf from to), as a
  primitive array. Unsigned elements keep their bit patterns, so they may read as negative; vec and
  seq return their numeric values."
  ([buf]
   (with-ex-info (.read (->buffer buf))))
  ([buf from to]
   (read (slice buf from to))))

(defn element
  "Returns the element of buf at index. Each call is one transfer from the device. `get` and `nth` do
  not work on buffers."
  [buf index]
  (with-ex-info (->data (.get (->buffer buf) (->long index)))))

(defn read-async
  "Enqueues a read of buf, and returns a CompletableFuture of the primitive array, which deref accepts.
  Later writes to buf do not affect the result."
  [buf]
  (errors/future-with-ex-info (with-ex-info (.readAsync (->buffer buf)))))

(defn write!
  "Writes values, a collection or an array, to buf, and returns buf. The values start at index offset.
  With no offset, their count must equal the length of buf. If a value or the count is invalid, it
  throws and leaves buf unchanged."
  ([buf values]
   (with-ex-info (.write (->buffer buf) (.toArray (.type (->buffer buf)) (or values [])))))
  ([buf offset values]
   (let [buf (->buffer buf)]
     (with-ex-info (^[long Object] Buffer/.write buf (->long offset) (.toArray (.type buf) (or values [])))))))

(defn fill!
  "Sets every element of buf to value. Returns buf."
  [buf value]
  (with-ex-info (.fill (->buffer buf) value)))

(defn- ->attributes ^Type$Attributes [opts]
  (errors/check-keys "opts" [:packed? :aligned] opts)
  (Type$Attributes. (boolean (:packed? opts)) (int (->long (:aligned opts 0)))))

(defn- ->field [[k type & more]]
  (let [[dimensions opts] (if (map? (last more)) [(butlast more) (last more)] [more nil])
        lengths (mapv #(Integer/valueOf (int (->long %))) (remove nil? (flatten dimensions)))]
    (Type$Field. (coerce/c-name k) (->type type) (if (= [0] lengths) [] lengths) (->attributes opts))))

(defn struct
  "Returns a struct type, whose elements are maps on the host. Each field is [key type],
  [key type length] for an array, or [key type [rows columns ...]] for a multi-dimensional array.

      (struct \"Particle\" [[:position :float4] [:mass :float] [:near :int 8] [:inertia :float [3 3]]])

  opts applies to the whole struct, and a map at the end of a field to that field:

      :packed?  true for __attribute__((packed))
      :aligned  n for __attribute__((aligned(n)))

  A launch checks the type against the kernel's struct, reading hyphens in keys as underscores. A map
  must have a key for each field, and its other keys are ignored. A multi-dimensional array is read as
  nested vectors, and may be written nested or flat. (:declaration (info type)) returns the OpenCL C
  typedef."
  (^Type [struct-name fields]
   (struct struct-name fields nil))
  (^Type [struct-name fields opts]
   (when-not (every? sequential? fields)
     (throw-invalid-value "fields" "a sequence of vectors, such as [[:mass :float]]" fields))
   (let [field-keys (object-array (map first fields))
         values->map (reify Function
                       (apply [_ values]
                         (let [entries (object-array (* 2 (alength field-keys)))]
                           (dotimes [i (alength field-keys)]
                             (aset entries (* 2 i) (aget field-keys i))
                             (aset entries (inc (* 2 i)) (->data (aget ^objects values i))))
                           (clojure.lang.RT/mapUniqueKeys entries))))
         map->values (reify Function
                       (apply [_ m]
                         (let [values (object-array (alength field-keys))]
                           (dotimes [i (alength field-keys)]
                             (aset values i (get m (aget field-keys i))))
                           values)))]
     (Type/struct (name struct-name) (mapv ->field fields) (->attributes opts) values->map map->values))))

(defn value
  "Wraps the map m as the kernel argument for a by-value parameter of the struct type `type`."
  [type m]
  (Type$Value. (->type type) m))

(defn local
  "Returns the kernel argument for a `local` pointer parameter. It allocates `length` elements of
  local memory per work-group."
  [type length]
  (Local/of (->type type) (->long length)))

;;; Kernels

(defn program
  "Builds a program in the current context. source is a string of OpenCL C, a File, a Path or an
  io/resource. Options:

      :defines        macros, such as {:TILE 16, :T :float}; numbers become literals, strings are code
      :options        a compiler flag or a sequence of them, such as \"-cl-fast-relaxed-math\"
      :include        a directory or a sequence of directories to search for #include files
      :bounds-checks  false to run the kernels as written, so that a wrong index can corrupt memory

  Throws ex-info with :type :cleat/build-failure if the source does not compile."
  (^Program [source]
   (program source nil))
  (^Program [source opts]
   (with-ex-info (.program (context/current) (coerce/->source source opts)))))

(defn kernel
  "Returns a kernel of source, which is a program or anything that `program` accepts. The kernel's name
  is optional if source has exactly one. opts has the options of `program`, and :name."
  (^Kernel [source]
   (kernel source nil))
  (^Kernel [source name-or-opts]
   (let [opts (if (or (nil? name-or-opts) (map? name-or-opts)) name-or-opts {:name name-or-opts})]
     (with-ex-info
       (if (instance? Program source)
         (kernel-fn/select-kernel source (:name (errors/check-keys "opts for an already built program" [:name] opts)) nil)
         (with-open [built-program (program source opts)]
           (kernel-fn/select-kernel built-program (:name opts) nil))))))
  (^Kernel [source kernel-name opts]
   (kernel source (assoc opts :name kernel-name))))

(def ^:private opencl-source-pattern
  "Matches a kernel definition, an #include or a #define, which distinguish source from a docstring."
  #"kernel\s[^;{]*\([^;]*\{|(?m)^\s*#\s*(include\s*[\"<]|define\s)")

(defmacro defkernel
  "Defines a function of [range & args] that launches a kernel, as `launch!` does.

  The kernel runs in the context of its buffer arguments, and is built there on first use. At a REPL
  it is also built at its definition. If source has several kernels, the one with the var's name is
  used. source and opts are as for `kernel`."
  {:arglists '([name doc-string? source opts?])}
  [var-name & more]
  (let [doc? (and (string? (first more))
                  (next more)
                  (not (map? (second more)))
                  (or (nnext more) (not (re-find opencl-source-pattern (first more)))))
        [doc source opts] (if doc? more (cons nil more))
        var-symbol (symbol (str *ns*) (name var-name))]
    `(kernel-fn/update-var-meta!
       (def ~(vary-meta var-name assoc ::kernel-fn/doc doc)
         (kernel-fn/create '~var-symbol
                           ~(if (string? source)
                              `(Source/of ~source ~@(kernel-fn/literal-location var-symbol source *file* (:line (meta &form))))
                              source)
                           ~opts)))))

(defn launch!
  "Enqueues kernel over range with the arguments args, and returns nil without waiting. range is one of:

      n, [w h], [w h d]                the global size
      {:from 50 :to 100}               the global IDs from 50 (inclusive) to 100 (exclusive)
      {:global n :offset o :local l}   the global size, and optionally the offset and the local size

  In a map, :tile is a :local that rounds the global size up to whole work-groups. A number argument
  is converted to its parameter's type if it fits. Throws IllegalArgumentException if an argument does
  not match the kernel's signature."
  [kernel range & args]
  (let [args (to-array args)]
    (with-ex-info (.run (kernel-fn/->kernel kernel args) (->range range) args))))

(defmacro parallel-for
  "Runs body on the device once for each index, in parallel, and returns nil.

      (parallel-for [i n] (aset y i (+ (* a (aget x i)) (aget y i))))
      (parallel-for [column width, row height] …)
      (parallel-for [[column row] {:global [width height] :local [16 16]}] …)

  bindings has a name and a size for each of one to three dimensions. (range start end) can replace a
  size. Alternatively it has a name, or a vector of names, and any range that `launch!` accepts.

  body may use the forms of cleat.array/fn, aset, and the functions of cleat.device. It may close over
  numbers, buffers, primitive arrays, bit matrices, and small vectors and maps of these. The call waits for
  the device only if body writes a Java array. Otherwise a later wait throws any exception of body."
  {:arglists '([bindings & body])}
  [_bindings & _body]
  `(parallel-for/launch! ~@(parallel-for/expand &form &env)))

(defmacro parallel-for-source
  "Returns the OpenCL C for a `parallel-for` with the same arguments, and does not run it. The text has all
  checks, although a launch omits those that it proves unnecessary."
  {:arglists '([bindings & body])}
  [_bindings & _body]
  `(parallel-for/format-source ~@(parallel-for/expand &form &env)))

(defn suggest-local-size
  "Returns a suitable local size for the arguments of `launch!`, such as {:local [256], :source :driver}.
  :source is :driver if the driver suggested it, or :limits if it was derived from the device's limits."
  [kernel range & args]
  (with-ex-info
    (let [args (to-array args)
          suggestion (.suggestLocalSize (kernel-fn/->kernel kernel args) (->range range) args)]
      {:local (vec (.localSize suggestion))
       :source (if (.fromDriver suggestion) :driver :limits)})))

(defn info
  "Returns a map of the properties of a Cleat object, such as a device, a buffer or a kernel. Sizes are
  in bytes. datafy returns the same map with extra keys, from which nav reaches the object's context,
  device or elements."
  [x]
  (info/info x))
