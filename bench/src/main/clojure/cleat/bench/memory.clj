(ns cleat.bench.memory
  "The Clojure side of the workloads for buffers, images and collections."
  (:require
   [cleat.bench.harness :refer [call-map]]
   [cleat.core :as cl]
   [cleat.image :as img]
   [cleat.memory :as mem]))

(set! *warn-on-reflection* true)

(defn create-memory-calls
  "Returns the Clojure calls of MemoryWorkloads.java, given its inputs."
  [{:strs [n x output values host-output direct-buffer segment kernel halves float3s components side
           rect-values file pixel-buffer pixels gray-image host-image color-image]}]
  (let [rect {:x 1 :width (dec side) :height side :row-length side}]
    (call-map
      "launch" (do (cl/launch! kernel n x output) output)
      "first use of a zeroed buffer" (cl/write! (cl/buffer :float n) 0 [0])
      "fill" (cl/fill! output 7)
      "copy to" (mem/copy! output x)
      "copy with overlap" (mem/copy! (cl/slice output 0 (dec n)) (cl/slice output 1))
      "get" (cl/element x (dec n))
      "set" (cl/slice (cl/write! output (dec n) [3]) (dec n))
      "print" (pr-str x)
      "from an array" (cl/buffer values)
      "read" (cl/read x)
      "read asynchronously" @(cl/read-async x)
      "write from NIO" (mem/write-from! output direct-buffer)
      "read to NIO" (mem/read-into! x direct-buffer)
      "write from a segment" (mem/write-from! output segment)
      "read to a segment" (mem/read-into! x segment)
      "shared" (mem/shared :float direct-buffer)
      "pinned" (mem/pinned :float n)
      "map and read" (with-open [view (mem/mapped x)] (mem/view-get view 0 n))
      "write halves" (cl/write! halves values)
      "read halves" (mem/read-into! halves host-output)
      "write float3" (cl/write! float3s components)
      "read float3" (cl/read float3s)
      "write a rectangle" (mem/write-rect! output rect rect-values)
      "read a rectangle" (mem/read-rect x rect)
      "save" (mem/save! x file)
      "load" (mem/load :float file)
      "write an image" (img/write! gray-image pixels)
      "read an image" (img/read gray-image)
      "buffer to image" (img/write! gray-image pixel-buffer)
      "image to buffer" (img/->buffer gray-image)
      "from a BufferedImage" (img/image host-image)
      "to a BufferedImage" (img/->picture color-image))))

(defn create-collection-calls
  "Returns the Clojure calls of CollectionWorkloads.java, given its inputs."
  [{:strs [n x float-list float-vector lazy-doubles doubles point-type points point-buffer point-maps
           float4s float4-lists]}]
  (let [map-type (cl/struct "Point" (for [field [:x :y :z :mass]] [field :float]))
        map-buffer (mem/reinterpret point-buffer map-type)]
    (call-map
      "from a list" (cl/buffer :float float-list)
      "from a vector" (cl/buffer :float float-vector)
      "from a lazy seq" (cl/buffer :float lazy-doubles)
      "from a range" (cl/buffer :int (range n))
      "from an array of another type" (cl/buffer :float doubles)
      "iterate over a mapped view" (with-open [view (mem/mapped x)]
                                     (reduce #(+ %1 (mem/view-get view %2)) 0.0 (range n)))
      "vec" (vec x)
      "into" (into [] x)
      "seq" (last x)
      "reduce" (reduce + x)
      "first" (first x)
      "from records" (cl/buffer point-type points)
      "to records" (cl/read point-buffer)
      "from maps" (cl/buffer map-type point-maps)
      "to maps" (vec map-buffer)
      "from lists of four" (cl/buffer :float4 float4-lists)
      "to lists of four" (vec float4s))))
