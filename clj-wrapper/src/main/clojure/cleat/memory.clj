(ns cleat.memory
  "Buffer transfers and allocation: device-side copies, rectangular regions, files, NIO buffers and
  memory segments, pinned and shared memory, mapped views, and a context's memory usage."
  (:refer-clojure :exclude [load])
  (:require
   [cleat.impl.coerce :refer [->buffer ->data ->long ->path ->type]]
   [cleat.impl.context :as context]
   [cleat.impl.errors :refer [check-instance check-keys throw-invalid-value with-ex-info]]
   [cleat.impl.printing])
  (:import
   (dev.cleat Buffer MappedView MemoryUse$Entry Rect)
   (java.lang.foreign MemorySegment)
   (java.nio ByteBuffer)))

(set! *warn-on-reflection* true)

(defn copy
  "Returns a new buffer with the elements of buf. The copy is made on the device."
  ^Buffer [buf]
  (with-ex-info (.copy (->buffer buf))))

(defn copy!
  "Copies the buffer source to the buffer target, and returns target. They must have the same type and
  length, and may overlap."
  [target source]
  (with-ex-info (.copyTo (->buffer source) (->buffer target)))
  target)

(defn reinterpret
  "Returns a buffer that shares the memory of buf, with the element type `type`. No bytes are converted."
  ^Buffer [buf type]
  (.reinterpret (->buffer buf) (->type type)))

(defn read-into!
  "Reads all elements of buf into target, and returns target. target is a primitive array, a
  MemorySegment, or an NIO buffer, which is written from its position."
  [buf target]
  (with-ex-info
    (condp instance? target
      java.nio.Buffer (.readTo (->buffer buf) ^java.nio.Buffer target)
      MemorySegment (.readTo (->buffer buf) ^MemorySegment target)
      (.readInto (->buffer buf) target)))
  target)

(defn write-from!
  "Overwrites all elements of buf from source, and returns buf. source is a MemorySegment, or an NIO
  buffer, whose remaining elements are read in its byte order."
  [buf source]
  (with-ex-info
    (if (instance? MemorySegment source)
      (.writeFrom (->buffer buf) ^MemorySegment source)
      (let [^java.nio.Buffer nio-buffer
            (check-instance java.nio.Buffer "an NIO buffer or a MemorySegment (cl/write! takes an array)" source)]
        (.writeFrom (->buffer buf) nio-buffer)))))

(defn- ->rect ^Rect [{:keys [x y width height row-length] :or {x 0 y 0} :as rect}]
  (check-keys "rect" [:x :y :width :height :row-length] rect)
  (when-not (and width height row-length)
    (throw-invalid-value "rect" "a map with :width, :height and :row-length" rect))
  (Rect. (->long x) (->long y) (->long width) (->long height) (->long row-length)))

(defn read-rect
  "Reads a rectangular region of a row-major buffer into a primitive array. rect has these keys, all
  in elements:

      :x, :y            the region's first column and row; 0 by default
      :width, :height   the region's size
      :row-length       the length of a row of buf"
  [buf rect]
  (with-ex-info (.read (->buffer buf) (->rect rect))))

(defn write-rect!
  "Writes values, in row-major order, to the region rect of buf. rect is as for `read-rect`. Returns buf."
  [buf rect values]
  (with-ex-info (^[Rect Object] Buffer/.write (->buffer buf) (->rect rect) (.toArray (.type (->buffer buf)) values))))

(defn save!
  "Writes the elements of buf to file as raw little-endian bytes. If it fails, an existing file is unchanged."
  [buf file]
  (with-ex-info (.save (->buffer buf) (->path file))))

(defn load
  "Reads a file in the format of `save!` into a new buffer of the element type `type`."
  ^Buffer [type file]
  (with-ex-info (.load (context/current) (->type type) (->path file))))

(defn pinned
  "Creates a zero-filled buffer of `length` elements that is backed by page-locked host memory. Such a
  buffer is the fastest to access with `mapped`."
  ^Buffer [type length]
  (with-ex-info (.pinned (context/current) (->type type) (->long length))))

(defn shared
  "Creates a buffer over memory, which is a native MemorySegment or a direct ByteBuffer in native byte
  order. Kernels see the host's writes. The host sees a kernel's writes after a blocking call, such as
  cl/finish! or closing the buffer."
  ^Buffer [type memory]
  (with-ex-info
    (if (instance? MemorySegment memory)
      (.shared (context/current) (->type type) ^MemorySegment memory)
      (let [^ByteBuffer byte-buffer (check-instance ByteBuffer "a direct ByteBuffer or a MemorySegment" memory)]
        (.shared (context/current) (->type type) byte-buffer)))))

(defn mapped
  "Maps buf into host memory, and returns a view for `view-get`, `view-set!` and `view-write!`. Close
  the view to unmap it, after which access to it throws IllegalStateException."
  ^MappedView [buf]
  (with-ex-info (.map (->buffer buf))))

(defn- ->view ^MappedView [view]
  (check-instance MappedView "a view returned by `mapped`" view))

(defn view-get
  "Returns the element of a mapped view at index, or a primitive array of the elements from index
  `from` (inclusive) to index `to` (exclusive)."
  ([view index]
   (->data (.get (->view view) (->long index))))
  ([view from to]
   (.read (->view view) (->long from) (->long to))))

(defn view-set!
  "Sets the element of a mapped view at index to value. Returns view."
  [view index value]
  (doto (->view view) (.set (->long index) value)))

(defn view-write!
  "Writes values, a collection or an array, to a mapped view, starting at index offset. Returns view."
  [view offset values]
  (doto (->view view) (.write (->long offset) (.toArray (.type (->view view)) values))))

(defn usage
  "Returns the current context's memory usage:

      :live          a {:label :bytes} map for each open buffer and image
      :live-bytes    their total size
      :pooled-bytes  the memory of closed buffers that is retained for reuse
      :limit         the allocation limit in bytes"
  []
  (let [memory (.memory (context/current))]
    {:live (mapv (fn [^MemoryUse$Entry entry] {:label (.label entry) :bytes (.bytes entry)}) (.live memory))
     :live-bytes (.liveBytes memory)
     :pooled-bytes (.pooledBytes memory)
     :limit (.limit memory)}))

(defn set-limit!
  "Limits the current context's allocations to max-bytes in total. An allocation beyond it throws ex-info."
  [max-bytes]
  (.limit (.memory (context/current)) (->long max-bytes)))

(defn trim!
  "Waits for the current context's commands, and releases its pooled memory to the driver."
  []
  (with-ex-info (.trim (.memory (context/current)))))
