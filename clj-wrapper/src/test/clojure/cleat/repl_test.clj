(ns cleat.repl-test
  (:require
   [cleat.bits :as bits]
   [cleat.core :as cl]
   [cleat.image :as image]
   [cleat.memory :as memory]
   [cleat.queue :as q]
   [cleat.repl :refer [check devices info live profile reload tune view]]
   [cleat.test-bridge :refer [assume]]
   [clojure.datafy :refer [datafy nav]]
   [clojure.java.io :as io]
   [clojure.repl :refer [doc]]
   [clojure.string :as str]
   [clojure.test :refer [deftest is use-fixtures]])
  (:import
   (clojure.lang ExceptionInfo)
   (dev.cleat Range Sampler Sampler$Edge Sampler$Filter Source)
   (dev.cleat.bits HostBitMatrix)
   (dev.cleat.diagnose Check)
   (java.io File StringWriter)))

(use-fixtures :each (fn [run]
                      (with-open [ctx (cl/context)]
                        (cl/with-context ctx (run)))))

(cl/defkernel add
  "Adds n."
  "__attribute__((vec_type_hint(int))) kernel void add(global int *restrict x, /* a comment, with a comma */ int n) {
     x[get_global_id(0)] += n;
   }")

(cl/defkernel hello "kernel void hello(int n) { printf(\"%d from %lu\\n\", n, get_global_id(0)); }")

(deftest each-thread-gets-its-kernels-output-in-its-own-out
  (let [outputs (mapv #(future (with-out-str (dotimes [_ 10] (hello {:from 3 :to 4} %)))) (range 4))]
    (is (= (for [n (range 4)] (str/join (repeat 10 (str n " from 3\n"))))
           (map deref outputs)))))

(deftest warnings-go-to-err-and-stay-as-data
  (let [err (StringWriter.)
        k (binding [*err* err]
            (cl/kernel "kernel void k() {\n  printf(\"%d\", get_global_id(0));\n}"))]
    (is (str/starts-with? (str err) "<source>:2:16: warning: printf: %d is for an int"))
    (is (= [{:line 2 :column 16 :severity :warning}]
           (map #(select-keys % [:line :column :severity]) (:warnings (info k)))))))

(deftest doc-shows-the-signature
  (is (= '([range x n]) (:arglists (meta #'add))))
  (is (str/includes? (with-out-str (doc add)) "Adds n.\n\n  kernel void add(global int *restrict x, int n)")))

(deftest devices-returns-navigable-rows-that-print-as-a-table
  (let [rows (devices)]
    (is (= (map (comp :name cl/info) (cl/devices)) (map :name rows)))
    (is (identical? (first (cl/devices)) (nav rows 0 (first rows))))
    (is (not (str/includes? (pr-str rows) "{")))
    (is (= (conj rows 1) (read-string (pr-str (conj rows 1)))) "changed data prints as data")
    (is (str/includes? (pr-str (view (conj rows {:name "mine"}))) "mine"))
    (is (not (str/includes? (pr-str (view (empty rows))) (:name (first rows)))))
    (is (= ":name" (first (str/split-lines (pr-str (view rows :table {:columns [:name]}))))))
    (is (thrown-with-msg? IllegalArgumentException #":rows requires a buffer" (view rows :table {:rows 1})))))

(deftest every-object-supports-info-datafy-and-nav
  (let [x (cl/buffer :int [1 2 3])
        navigate #(let [properties (datafy %1)] (nav properties %2 (properties %2)))]
    (is (= [1 2 3] (navigate x :elements)))
    (is (= {:type :int :length 3 :elements '...} (select-keys (datafy x) [:type :length :elements])))
    (is (some #{(cl/device)} (-> x (navigate :context) (navigate :device) (navigate :platform) (navigate :devices))))
    (is (identical? (cl/current-context) (navigate add :context)))
    (is (= [2 70] ((juxt :rows :columns) (info (bits/matrix 2 70 [])))))
    (is (= 3 (:width (info (image/image :gray8 3 2)))))
    (is (:done? (info (doto (q/submit! (q/default-queue) (add 3 x 1)) q/await!))))
    (is (= {:global [3] :offset [1]} (info (Range/between 1 4))))
    (is (= "-w" (:options (info (.options (Source/of "") (into-array ["-w"]))))))
    (is (= :clamp (:edge (info (Sampler. Sampler$Filter/NEAREST Sampler$Edge/CLAMP false)))))
    (is (= {:rows 2 :columns 3} (info (HostBitMatrix/zeros 2 3))))
    (is (= 16 (:bytes (info (cl/local :int 4)))))
    (is (thrown-with-msg? IllegalArgumentException #"x must be a Cleat object" (info 3)))))

(deftest live-lists-the-open-buffers
  (let [small (cl/buffer :int 4)
        large (cl/buffer :float 1024)]
    (is (= [{:label "float[1024]" :bytes 4096} {:label "int[4]" :bytes 16}] (live)))
    (is (re-find #"float\[1024\] +1 +4.0 KiB" (pr-str (live))))
    (is (str/includes? (pr-str (view (live))) "int[4]"))
    (run! #(.close %) [small large])
    (is (= [] (live) (:live (memory/usage))))))

(deftest a-profile-is-data-a-table-and-a-timeline
  (let [x (cl/buffer :int (range 1000))
        p (profile (add 1000 x 1) (add 1000 x 1) (first (cl/read x)))]
    (is (= 2 (:value p)))
    (is (= [[:kernel "add" 4000] [:kernel "add" 4000] [:download "int[1000]" 4000]]
           (map (juxt :kind :name :bytes) (:steps p))))
    (is (= #{1 2} (set (map :count (:totals p)))))
    (is (re-find #"kernel +add +2 " (pr-str p)))
    (is (= :kind/hiccup (:kindly/kind (meta (view p :timeline)))))))

(deftest tune-varies-the-range-and-arguments-with-the-defines
  (let [k (cl/kernel "kernel void k(global int* x, int per_item) {
                        for (int j = 0; j < per_item; j++) x[get_global_id(0) * PER_ITEM + j] += (T) 300;
                      }"
                     {:defines {:PER_ITEM 1 :T :int}})
        x (cl/buffer :int 64)
        result (tune k 64 x #(:PER_ITEM (:defines %) 1)
                     {:defines {:PER_ITEM [2] :T [:short :uchar]} :local [4] :range #(/ 64 (:PER_ITEM %))})]
    (is (= {{} nil, {:PER_ITEM 2 :T :short} nil, {:PER_ITEM 2 :T :uchar} "x[0] is 44, not 300"}
           (into {} (map (juxt :defines :problem)) (:trials result))))
    (is (every? zero? x))
    (cl/launch! (:kernel result) (:range result) x (:PER_ITEM (:defines result) 1))
    (is (every? #{300} x))
    (is (str/includes? (pr-str result) "as given"))))

(deftest check-gives-findings-as-data
  (assume (Check/isAvailable) "no Oclgrind")
  (let [x (cl/buffer :int 4)
        result (check add 5 x 1 {:seconds 120})
        [finding] (:findings result)]
    (is (= {:kind :out-of-bounds :work-item [4] :source-line "     x[get_global_id(0)] += n;"}
           (select-keys finding [:kind :work-item :source-line])))
    (is (= (:source-line finding)
           (nth (str/split-lines (slurp (io/resource (:file finding)))) (dec (:line finding)))))
    (is (:complete? result))
    (is (str/includes? (pr-str result) "work-item 4 reads x[4], but its length is 4"))
    (is (= [0 0 0 0] (vec x)))))

(def ^:private ^File file (doto (File/createTempFile "cleat" ".cl") .deleteOnExit))

(defn- write-source! [value]
  (spit file (str "kernel void put(global int* out) { out[0] = " value "; }")))

(write-source! 1)

(cl/defkernel put file)

(deftest a-kernel-from-a-file-reloads-in-every-context
  (with-open [other (cl/context)]
    (let [buffers [(cl/buffer :int 1) (cl/with-context other (cl/buffer :int 1))]
          results (fn [] (mapv #(do (put 1 %) (first %)) buffers))
          plain-kernel (cl/kernel file)]
      (is (= [1 1] (results)))
      (write-source! "missing")
      (is (thrown-with-msg? ExceptionInfo #"missing" (reload put)))
      (is (= [1 1] (results)))
      (write-source! 2)
      (reload #'put)
      (is (= [2 2] (results)))
      (is (= [1 2] (for [k [plain-kernel (reload plain-kernel)]]
                     (do (cl/launch! k 1 (first buffers)) (ffirst buffers))))))))
