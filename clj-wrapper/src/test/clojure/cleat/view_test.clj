(ns cleat.view-test
  (:require
   [cleat.bits :as bits]
   [cleat.core :as cl]
   [cleat.impl.view :refer [view]]
   [clojure.edn :as edn]
   [clojure.pprint :refer [pprint]]
   [clojure.string :as str]
   [clojure.test :refer [are deftest is]]
   [clojure.walk :as walk])
  (:import
   (dev.cleat Step Step$Kind)
   (dev.cleat.diagnose Profile)
   (dev.cleat.view View)
   (java.io File)
   (java.time Duration)))

(defn- nodes [hiccup]
  (tree-seq vector? #(remove map? (rest %)) hiccup))

(defn- text [hiccup]
  (apply str (filter string? (nodes hiccup))))

(defn- elements-with-tag [tag hiccup]
  (filter #(and (vector? %) (= tag (first %))) (nodes hiccup)))

(deftest a-view-is-hiccup-for-kindly-and-portal
  (let [v (view (cl/buffer :uint [4000000000 7]))]
    (is (= {:kindly/kind :kind/hiccup :portal.viewer/default :portal.viewer/hiccup}
           (select-keys (meta v) [:kindly/kind :portal.viewer/default])))
    (is (= v (walk/prewalk identity v) (pop (conj v 1)) (vary-meta v assoc :id 1)))
    (is (instance? View (:cleat/view (meta v))))
    (is (= ["0" "4000000000" "1" "7"] (map text (elements-with-tag :td v))))
    (is (= "right" (-> (elements-with-tag :td v) first second :style :text-align)))))

(deftest a-view-prints-as-its-text
  (let [v (view (cl/buffer :int [5 6]) {:title "Two"})]
    (is (= "Two\nint[2], 8 B\nindex  value\n    0      5\n    1      6"
           (pr-str v)
           (str/trimr (with-out-str (pprint v)))))
    (is (= v (edn/read-string (binding [*print-meta* true] (pr-str v)))))))

(deftest each-kind-renders-as-text-and-svg
  (let [x (cl/buffer :float (range 6))
        one-second (Duration/ofSeconds 1)
        profile (Profile. [(Step. Step$Kind/KERNEL "k" 0 Duration/ZERO one-second 0)] one-second)]
    (are [v expected-text] (and (str/includes? (pr-str v) expected-text)
                             (str/starts-with? (get-in (first (elements-with-tag :img v)) [1 :src])
                                               "data:image/svg+xml;base64,"))
      (view x :line) "from 0 to 5"
      (view x :histogram {:bins 2 :range [0 2]}) "3 outside the range"
      (view x :heat-map {:width 3 :title "Warm"}) "Warm\nfloat[6] as 2 rows of 3"
      (view (view x :line) {:title "Again"}) "Again\nfloat[6]"
      (view (bits/matrix 2 3 [[0 1]])) "2 × 3 bits, 1 set"
      (view profile) "1 step took"
      (view profile :timeline) "queue 0")))

(deftest tables-come-from-maps-and-rows
  (is (= ":a  :b\n 1  (0 1 2 3 4 5 6 7 ...)\n 2" (pr-str (view [{:a 1 :b (range)} {:a 2}]))))
  (is (= ":b\n 2" (pr-str (view [{:a 1 :b 2}] :table {:columns [:b]}))))
  (is (= "x  y\n1  2" (pr-str (view [[1 2]] :table {:columns ["x" "y"]}))))
  (is (= 1000 (count (elements-with-tag :td (view (map #(hash-map :n %) (range))))))))

(deftest text-stays-text-whether-or-not-the-renderer-escapes
  (let [markup "<script>alert(1)</script>&lt;"
        v (view [{markup markup}] {:title markup})]
    (is (= (apply str (repeat 3 markup)) (text v)))
    (is (not-any? #(re-find #"[<&]." %) (filter string? (nodes v))))
    (is (= (count (re-seq #"[<&]" (text v))) (count (elements-with-tag :span v))))))

(deftest a-view-is-saved-to-a-file
  (let [file (doto (File/createTempFile "view" ".svg") .deleteOnExit)]
    (view (cl/buffer :int [1 2]) :line {:file file})
    (is (str/starts-with? (slurp file) "<svg"))))

(deftest invalid-arguments-throw-with-advice
  (let [x (cl/buffer :int 6)]
    (are [form message] (thrown-with-msg? IllegalArgumentException message form)
      (view x :pie) #":heat-map.*:pie"
      (view x :line {:width 2}) #":title.*:width"
      (view x :heat-map) #"\{:width 512\}"
      (view x :histogram {:range [1]}) #"\[low high\]"
      (view [1 2] :line) #"x must be a buffer"
      (view [1 2] :table) #":columns"
      (view [{:a 1} 2]) #"row must be a map"
      (view 3) #"but was of type java.lang.Long")))
