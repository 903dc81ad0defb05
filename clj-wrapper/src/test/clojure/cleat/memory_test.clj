(ns cleat.memory-test
  (:require
   [cleat.core :as cl]
   [cleat.jocl :as jocl]
   [cleat.memory :as mem]
   [clojure.test :refer [deftest is]])
  (:import
   (clojure.lang ExceptionInfo)
   (java.io File)
   (java.nio ByteBuffer ByteOrder IntBuffer)))

(cl/defkernel twice "kernel void twice(global int* x) { x[get_global_id(0)] *= 2; }")

(deftest copies-may-overlap-and-reinterpret-keeps-the-bits
  (let [x (cl/buffer :float [1 2 3])
        y (mem/copy x)]
    (mem/copy! (cl/slice x 1) (cl/slice x 0 2))
    (is (= [[1.0 1.0 2.0] [1.0 2.0 3.0]] [(vec x) (vec y)]))
    (is (= 0x3F800000 (first (mem/reinterpret y :int))))))

(deftest rectangles-are-read-and-written-in-row-major-order
  (let [x (cl/buffer :int (range 12))
        rect {:x 1 :y 1 :width 2 :height 2 :row-length 4}]
    (is (= [5 6 9 10] (vec (mem/read-rect x rect))))
    (is (= [0 1 2 3 4 -1 -2 7 8 -3 -4 11] (vec (mem/write-rect! x rect [-1 -2 -3 -4]))))))

(deftest elements-round-trip-through-arrays-nio-buffers-and-files
  (let [x (mem/write-from! (cl/buffer :int 2) (IntBuffer/wrap (int-array [7 8])))
        file (doto (File/createTempFile "cleat" ".bin") .deleteOnExit)]
    (is (= [7 8 0] (vec (mem/read-into! x (int-array 3)))))
    (is (= 8 (.getInt (mem/read-into! x (ByteBuffer/allocate 8)) 4)))
    (mem/save! x file)
    (is (= [7 8] (vec (mem/load :int (str file)))))))

(deftest shared-memory-is-visible-to-host-and-kernel
  (let [host (doto (ByteBuffer/allocateDirect 8) (.order (ByteOrder/nativeOrder)) (.putInt 4 21))]
    (twice 2 (mem/shared :int host))
    (cl/finish!)
    (is (= 42 (.getInt host 4)))))

(deftest closing-a-mapped-view-publishes-its-writes
  (let [x (mem/pinned :int 3)
        view (with-open [view (mem/mapped x)]
               (-> view (mem/view-set! 0 1) (mem/view-write! 1 [2 3]))
               (is (= [2 [2 3]] [(mem/view-get view 1) (vec (mem/view-get view 1 3))]))
               view)]
    (twice 3 x)
    (is (= [2 4 6] (vec x)))
    (is (thrown? IllegalStateException (mem/view-get view 0)))))

(deftest usage-is-reported-and-the-limit-is-enforced
  (with-open [ctx (cl/context)]
    (cl/with-context ctx
      (mem/set-limit! 1000000)
      (with-open [x (cl/buffer :char 600000)]
        (is (thrown-with-msg? ExceptionInfo #"char\[600000\]" (cl/buffer :int 200000)))
        (is (= [{:label "char[600000]" :bytes (count x)}] (:live (mem/usage)))))
      (mem/trim!)
      (is (= {:live [] :live-bytes 0 :pooled-bytes 0 :limit 1000000} (mem/usage))))))

(deftest jocl-handles-round-trip
  (let [x (cl/buffer :int [1 2])]
    (cl/finish!)
    (with-open [ctx (jocl/adopt-context (jocl/handle (cl/current-context)) (jocl/handle (cl/device)))]
      (let [adopted (cl/with-context ctx (jocl/adopt-buffer :int (jocl/handle x)))]
        (twice 2 adopted)
        (is (= [2 4] (take 2 adopted)))))
    (is (= [2 4] (vec x)))))

(deftest memory-segments-transfer-and-share-elements
  (with-open [arena (java.lang.foreign.Arena/ofConfined)]
    (let [host (mem/read-into! (cl/buffer :int [7 8]) (.allocate arena 8))]
      (is (= [7 8] (vec (.toArray host java.lang.foreign.ValueLayout/JAVA_INT))))
      (cl/write! (mem/shared :int host) [9 10])
      (is (= [9 10] (vec (mem/write-from! (cl/buffer :int 2) host)))))))
