(ns cleat.bits-host-test
  (:require
   [cleat.bits :as bits]
   [cleat.bits.host :as host]
   [cleat.core :as cl]
   [cleat.memory :as mem]
   [clojure.test :refer [deftest is]])
  (:import
   (java.io File)))

(deftest streamed-products-equal-device-resident-products
  (let [a (bits/random 2100 4500 0.01 1)
        b (bits/random 4500 3000 0.01 2)
        [or-product xor-product] (map host/from-device [(bits/product a b) (bits/gf2-product a b)])]
    (with-open [ctx (cl/context)]
      (cl/with-context ctx
        (mem/set-limit! 3000000)
        (let [a (host/randomize! (host/matrix 2100 4500) 0.01 1)
              b (host/from-device b)
              c (host/product a b)]
          (is (host/equal? or-product c))
          (is (host/equal? xor-product (host/gf2-product a b)))
          (is (host/equal? xor-product (host/gf2-product! c a b)))
          (is (host/equal? or-product (host/product! c a b)))
          (is (= (* 3 2100 48 8) (host/transferred-bytes c))))))))

(deftest a-file-keeps-its-bits-rows-and-blocks
  (let [file (doto (File/createTempFile "host" ".bits") .delete .deleteOnExit)]
    (-> (host/matrix 3 100 {:file file})
        (host/set! 0 99 1)
        (host/set-row! 1 [2 70])
        (host/copy! (bits/from-rows [[1 1]]) 2 63))
    (let [m (host/open file)]
      (is (= [[3 100] true "{2, 70}"] [(host/shape m) (host/get m 0 99) (str (host/row m 1))]))
      (is (= [[0 10] [1 3] [1 4]] (bits/pairs (host/submatrix m 1 60 2 20))))
      (is (= (str "#<3 x 100 bit matrix in " file ">") (pr-str m))))))

(deftest a-device-matrix-is-rejected-as-a-host-matrix
  (is (thrown-with-msg? IllegalArgumentException #"a must be a host matrix"
                        (host/product (bits/matrix 1 1) (host/matrix 1 1)))))
