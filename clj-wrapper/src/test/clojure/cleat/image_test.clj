(ns cleat.image-test
  (:require
   [cleat.core :as cl]
   [cleat.image :as img]
   [cleat.test-bridge :refer [assume]]
   [clojure.test :refer [deftest is]])
  (:import
   (java.awt.image BufferedImage)
   (java.io File)))

(cl/defkernel shift
  "kernel void shift(read_only image2d_t in, sampler_t s, write_only image2d_t out) {
     int2 coord = (int2)(get_global_id(0), get_global_id(1));
     write_imagef(out, coord, read_imagef(in, s, coord + (int2)(1, 0)));
   }")

(defn- assume-images []
  (assume (pos? (first (:max-image-size (cl/info (cl/device))))) "no image support"))

(deftest a-buffered-image-passes-through-a-kernel
  (assume-images)
  (let [buffered-image (doto (BufferedImage. 2 1 BufferedImage/TYPE_INT_RGB) (.setRGB 1 0 0x123456))
        out (img/image :rgba8 2 1)]
    (shift (img/size out) (img/image buffered-image) (img/sampler {:edge :border}) out)
    (is (= [(unchecked-int 0xFF123456) 0] (map #(.getRGB (img/->picture out) % 0) [0 1])))))

(deftest pixels-come-from-collections-and-buffers
  (assume-images)
  (let [a (img/write! (img/image :gray-float 2 1) [1 2])
        b (img/write! (img/image :gray-float 1 2) (img/->buffer a))]
    (is (= [1.0 2.0] (vec (img/read b))))
    (is (thrown-with-msg? IllegalArgumentException #":rgba8" (img/image :rgb 1 1)))))

(deftest a-3d-image-is-copied-to-an-image-array-by-a-kernel
  (assume (every? #(:gray-uint16 (img/supported-formats %)) [:3d :array]) "no gray-uint16 images")
  (let [volume (img/write! (img/image-3d :gray-uint16 2 1 2) [1 2 3 30000])
        layers (img/image-array :gray-uint16 2 1 2)
        kernel (cl/kernel "kernel void copy_pixels(read_only image3d_t in, write_only image2d_array_t out) {
                             int4 coord = (int4)((int) get_global_id(0), 0, (int) get_global_id(2), 0);
                             write_imageui(out, coord, read_imageui(in, coord));
                           }")]
    (cl/launch! kernel (img/size volume) volume layers)
    (is (= [1 2 3 30000] (vec (img/read (img/copy layers)))))
    (is (= {:format :gray-uint16 :width 2 :height 1 :depth 2} (cl/info volume)))
    (is (= 2 (:layers (cl/info layers))))
    (is (= "#<gray-uint16 image array 2 x 1 x 2>" (pr-str layers)))
    (is (thrown-with-msg? IllegalArgumentException #"a 2D image" (img/->picture volume)))))

(deftest an-image-round-trips-through-a-file
  (assume-images)
  (let [file (doto (File/createTempFile "image" ".png") .deleteOnExit)]
    (img/save! (img/write! (img/image :gray8 2 1) [7 9]) file)
    (is (= [7 7 7 -1 9 9 9 -1] (vec (img/read (img/load (str file))))))
    (is (thrown-with-msg? IllegalArgumentException #"`load` reads a file" (img/image file)))))
