(ns cleat.image
  "2D images, 3D images, arrays of 2D images, and samplers.

  The name of a pixel format starts with its channels: gray, rg or rgba. It ends with their type:

      8, 16            unsigned integers that kernels read as floats from 0 to 1, as in :rgba8
      -uint8, -uint16  unsigned integers that kernels read unchanged, as in :rg-uint16
      -half, -float    floating-point numbers, as in :gray-float"
  (:refer-clojure :exclude [load read])
  (:require
   [cleat.impl.coerce :refer [->long ->path]]
   [cleat.impl.context :as context]
   [cleat.impl.errors :refer [check-instance check-keys throw-invalid-value with-ex-info]]
   [cleat.impl.printing])
  (:import
   (dev.cleat Buffer DeviceImage Image2D Image2D$Format Image2DArray Image3D Pictures Sampler Sampler$Edge Sampler$Filter)
   (java.awt.image BufferedImage)))

(set! *warn-on-reflection* true)

(defn- keyword->enum [parameter constants k]
  (or (get constants k)
      (throw-invalid-value parameter (str "one of " (vec (keys constants))) k)))

(defn- ->image ^DeviceImage [img]
  (check-instance DeviceImage "an image" img))

(defn- ->image-2d ^Image2D [img]
  (check-instance Image2D "a 2D image" img))

(def ^:private formats
  (apply array-map (mapcat (juxt (comp keyword str) identity) (Image2D$Format/all))))

(defn- ->format [format]
  (keyword->enum "format" formats format))

(def ^:private filter-modes
  {:nearest Sampler$Filter/NEAREST
   :linear Sampler$Filter/LINEAR})

(def ^:private edge-modes
  {:clamp Sampler$Edge/CLAMP
   :border Sampler$Edge/BORDER
   :repeat Sampler$Edge/REPEAT
   :mirror Sampler$Edge/MIRROR})

(defn image
  "Creates an image in the current context: an :rgba8 copy of a BufferedImage, or a zero-filled image
  of width × height pixels."
  (^Image2D [buffered-image]
   (with-ex-info
     (Pictures/toImage (context/current)
                       (check-instance BufferedImage "a BufferedImage (`load` reads a file)" buffered-image))))
  (^Image2D [format width height]
   (with-ex-info
     (Image2D/create (context/current) (->format format) (->long width) (->long height)))))

(defn image-3d
  "Creates a zero-filled image of width × height × depth pixels in the current context, for an
  image3d_t parameter."
  ^Image3D [format width height depth]
  (with-ex-info
    (Image3D/create (context/current) (->format format) (->long width) (->long height) (->long depth))))

(defn image-array
  "Creates `layers` zero-filled layers of width × height pixels in the current context, for an
  image2d_array_t parameter."
  ^Image2DArray [format width height layers]
  (with-ex-info
    (Image2DArray/create (context/current) (->format format) (->long width) (->long height) (->long layers))))

(defn supported-formats
  "Returns the set of formats that the current context supports for kind, which is :2d (the default),
  :3d or :array."
  ([]
   (supported-formats :2d))
  ([kind]
   (with-ex-info
     (let [ctx (context/current)
           supports? (case kind
                       :2d #(Image2D/supports ctx %)
                       :3d #(Image3D/supports ctx %)
                       :array #(Image2DArray/supports ctx %)
                       (throw-invalid-value "kind" "one of [:2d :3d :array]" kind))]
       (into (sorted-set) (filter (comp supports? formats)) (keys formats))))))

(defn load
  "Reads an image file, such as a PNG or a JPEG, into a new :rgba8 image in the current context, and
  applies its EXIF orientation. Throws if the file is truncated or has a wrong checksum."
  ^Image2D [file]
  (with-ex-info (Pictures/load (context/current) (->path file))))

(defn save!
  "Writes img to file, whose name must end in .png. If it fails, an existing file is unchanged."
  [img file]
  (with-ex-info (Pictures/save (->image-2d img) (->path file))))

(defn size
  "Returns [width height] in pixels, followed by the depth of a 3D image or the layer count of an array."
  [img]
  (vec (.sizes (->image img))))

(defn read
  "Returns the channels of all pixels of img, in row-major order, as a primitive array."
  [img]
  (with-ex-info (.read (->image img))))

(defn write!
  "Overwrites all pixels of img from a collection, an array or a buffer, in row-major order. Returns img."
  [img pixels]
  (with-ex-info
    (let [img (->image img)]
      (if (instance? Buffer pixels)
        (.copyFrom img pixels)
        (.write img (.toArray (.pixel (.format img)) pixels))))))

(defn ->buffer
  "Returns a new buffer with the pixels of img. The copy is made on the device."
  ^Buffer [img]
  (with-ex-info (.toBuffer (->image img))))

(defn copy
  "Returns a new image with the kind, format, size and pixels of img. The copy is made on the device."
  ^DeviceImage [img]
  (with-ex-info (.copy (->image img))))

(defn ->picture
  "Returns a copy of img as an ARGB BufferedImage."
  ^BufferedImage [img]
  (with-ex-info (Pictures/toPicture (->image-2d img))))

(defn sampler
  "Returns the kernel argument for a sampler_t parameter. The first value of each option is its default:

      :filter       :nearest or :linear
      :edge         the addressing mode: :clamp, :border (zeros), :repeat or :mirror
      :normalized?  false or true, for coordinates from 0 to 1; :repeat and :mirror require true"
  ([]
   (sampler nil))
  ([opts]
   (check-keys "opts" [:filter :edge :normalized?] opts)
   (Sampler. (keyword->enum :filter filter-modes (:filter opts :nearest))
             (keyword->enum :edge edge-modes (:edge opts :clamp))
             (boolean (:normalized? opts)))))
