(ns cleat.core-test
  (:require
   [cleat.array :as ar]
   [cleat.core :as cl]
   [cleat.image :as img]
   [cleat.memory :as mem]
   [cleat.test-bridge :refer [assume]]
   [clojure.java.io :as io]
   [clojure.pprint :refer [pprint]]
   [clojure.string :as str]
   [clojure.test :refer [are deftest is testing]])
  (:import
   (clojure.lang ExceptionInfo)
   (dev.cleat Buffer Context Range)))

(def saxpy-source
  "kernel void saxpy(float a, global const float* x, global float* y) {
     size_t i = get_global_id(0);
     y[i] += a * x[i];
   }")

(cl/defkernel saxpy saxpy-source)

(cl/defkernel mark-ids
  "Writes each work-item's ids at its index in an 8 x 8 grid."
  "kernel void other() {}
   kernel void mark_ids(global int* grid) {
     size_t x = get_global_id(0), y = get_global_id(1);
     grid[y * 8 + x] = 100 + y * 10 + x;
   }")

(cl/defkernel broken
  "A docstring, so that the source starts on a later line than the form."
  "kernel void broken(global int* x) {
     x[0] = missing_name;
   }")

(defn- catch-ex-info [f]
  (try (f) nil (catch ExceptionInfo e e)))

(deftest saxpy-runs-through-defkernel-launch-and-apply
  (let [x (cl/buffer :float [1 2 3])
        y (cl/buffer :float [10 20 30])]
    (is (nil? (saxpy 3 2.0 x y)))
    (is (= (class (float-array 0)) (class (cl/read y))))
    (is (= [12.0 24.0 36.0] (vec (cl/read y))))
    (cl/write! y [7 8 9])
    (cl/launch! (cl/kernel saxpy-source) 3 2.0 x y)
    (cl/finish!)
    (is (= [9.0 12.0 15.0] (vec y)))
    (apply saxpy 3 [1/2 x y])
    (is (= [9.5 13.0 16.5] (vec y)))))

(deftest from-and-to-touch-only-those-elements
  (let [y (cl/buffer :float 100)]
    (saxpy {:from 50 :to 100} 1 (cl/buffer :float (repeat 100 1)) y)
    (is (= (concat (repeat 50 0.0) (repeat 50 1.0)) (seq y)))))

(deftest each-range-form-covers-the-expected-ids
  (are [range ids] (= ids (let [grid (cl/buffer :int 64)]
                            (mark-ids range grid)
                            (remove zero? grid)))
    0 []
    2 [100 101]
    [2 2] [100 101 110 111]
    (eduction (map inc) [1 1]) [100 101 110 111]
    {:to 2} [100 101]
    {:from [1 2] :to [3 3]} [121 122]
    {:global 2 :offset 4 :local 2} [104 105]
    {:global [1 2] :offset [3 1] :local [1 2]} [113 123]
    {:global 3 :tile 2} [100 101 102 103]
    {:from 4 :to 5 :tile 2} [104 105]
    (Range/between 6 8) [106 107]))

(deftest an-invalid-range-throws-with-the-reason
  (let [grid (cl/buffer :int 64)]
    (are [range message] (thrown-with-msg? IllegalArgumentException message (mark-ids range grid))
      grid #"range, the first argument of a launch, must be"
      2.5 #"range must be an integer, but was 2.5"
      -1 #"negative"
      {:from 1} #"may have only the keys"
      {:global 4 :locale 2} #"but had \[:locale\]"
      {:global 4 :local 2 :tile 2} #":local or :tile, not both"
      {:global 10 :local 3} #"3 does not divide the global size 10")))

(deftest every-scalar-type-round-trips-its-extreme-values
  (are [type values] (= values (vec (cl/buffer type values)))
    :char [-128 127]
    :uchar [0 255]
    :short [-32768 32767]
    :ushort [0 65535]
    :int [Integer/MIN_VALUE Integer/MAX_VALUE]
    :uint [0 4294967295]
    :long [Long/MIN_VALUE Long/MAX_VALUE]
    :ulong [0 18446744073709551615N]
    :half [-65504.0 0.5]
    :float [-1.5 16777216.0]
    :double [Double/MIN_VALUE Double/MAX_VALUE]
    :float3 [[1.0 2.0 3.0] [4.0 5.0 6.0]]))

(deftest buffers-come-from-lengths-arrays-and-sequences
  (is (= [0 0 0] (vec (cl/buffer :int 3))))
  (is (= {:type :double :length 2 :bytes 16} (cl/info (cl/buffer (double-array 2)))))
  (is (= [1.0 2.0] (vec (cl/buffer :float (long-array [1 2])))))
  (is (= [0 2 4] (vec (cl/buffer :short (filter even? (range 5))))))
  (is (= [] (vec (cl/buffer :int (seq [])))))
  (is (thrown-with-msg? IllegalArgumentException #"pass the type" (cl/buffer [1 2 3])))
  (is (thrown-with-msg? IllegalArgumentException #"no type flaot" (cl/buffer :flaot 3)))
  (is (thrown-with-msg? IllegalArgumentException #"Item 1 .* 2.5" (cl/buffer :int [1 2.5]))))

(deftest a-rejected-write-changes-nothing
  (let [x (cl/buffer :uchar [1 2 3])]
    (is (thrown? IllegalArgumentException (cl/write! x [9 9 256])))
    (is (thrown? IndexOutOfBoundsException (cl/write! x [9 9])))
    (is (= [1 2 3] (vec x)))
    (is (= [1 8 9] (vec (cl/write! x 1 [8 9]))))
    (is (= [1 7 7] (do (cl/fill! (cl/slice x 1) 7) (vec x))))
    (is (= [7] (vec (cl/read x 1 2))))))

(deftest buffers-are-collections
  (let [n 100003
        x (cl/buffer :long (range n))]
    (is (= n (count x) (cl/length x)))
    (is (= (range n) (seq x)))
    (is (= (/ (* n (dec n)) 2) (reduce + x)))
    (is (= [1 3] (into [] (comp (filter odd?) (take 2)) x)))
    (is (nil? (seq (cl/buffer :int 0))))))

(deftest buffers-print-only-their-first-elements
  (let [x (cl/buffer :int (range 1000))
        text "#<int[1000] [0 1 2 3 4 5 6 7 8 9 ...]>"]
    (is (= text (pr-str x) (print-str x) (str/trim (with-out-str (pprint x)))))
    (.close x)
    (is (= "#<int[1000] closed>" (pr-str x)))))

(deftest a-buffer-from-java-needs-no-copy-and-no-with-context
  (with-open [java-context (Context/open)]
    (let [x (.buffer java-context (float-array [1 2]))
          y (cl/with-context java-context (cl/buffer :float [10 20]))]
      (is (instance? Buffer y))
      (saxpy 2 1 x y)
      (.run (.kernel java-context saxpy-source) (Range/of (long-array [2])) (to-array [1 x y]))
      (is (= [12.0 24.0] (vec (.read y)))))))

(deftest redefining-a-kernel-takes-effect
  (let [x (cl/buffer :int 1)]
    (doseq [n [1 2 1]]
      (binding [*ns* (the-ns 'cleat.core-test)]
        (eval `(cl/defkernel ~'redefined ~(str "kernel void redefined(global int* x) { x[0] = " n "; }"))))
      ((resolve 'cleat.core-test/redefined) 1 x)
      (is (= [n] (vec x))))))

(deftest at-a-repl-a-broken-kernel-fails-at-its-definition
  (binding [*repl* true
            *ns* (the-ns 'cleat.core-test)]
    (is (thrown? Exception (eval '(cl/defkernel typo "kernel void typo() { oops }"))))))

(deftest a-build-error-points-into-the-clojure-file
  (let [e (catch-ex-info #(broken 1 (cl/buffer :int 1)))
        {:keys [file line source-line severity]} (first (:diagnostics (ex-data e)))]
    (is (= :cleat/build-failure (:type (ex-data e))))
    (is (= ["cleat/core_test.clj" :error] [file severity]))
    (is (= source-line (nth (str/split-lines (slurp (io/resource file))) (dec line))))
    (is (str/includes? (ex-message e) "x[0] = missing_name;"))))

(deftest a-wrong-argument-names-the-parameter
  (is (thrown-with-msg? IllegalArgumentException
                        #"saxpy: argument 2 \(global const float\* x\) needs a float buffer, but got int\[4\]"
                        (saxpy 3 2.0 (cl/buffer :int 4) (cl/buffer :float 4)))))

(deftest sources-come-from-resources-with-defines
  (let [x (cl/buffer :float 1)
        opts {:defines {:T :float :the-value (float 1.5)} :options "-cl-mad-enable"}]
    (cl/launch! (cl/kernel (io/resource "cleat/put.cl") (assoc opts :name "put")) 1 x)
    (is (= [1.5] (vec x)))
    (with-open [p (cl/program (io/file (io/resource "cleat/put.cl")) opts)]
      (cl/launch! (cl/kernel p "put_twice") 1 x)
      (is (= [3.0] (vec x)))
      (is (= ["put" "put_twice"] (:kernels (cl/info p)))))))

(deftest a-kernel-takes-more-than-twenty-arguments
  (let [names (map #(str "a" %) (range 24))
        x (cl/buffer :int 1)]
    (cl/defkernel wide (str "kernel void wide(global int* x, int " (str/join ", int " names)
                            ") { x[0] = " (str/join " + " names) "; }"))
    (apply wide 1 x (range 24))
    (is (= [276] (vec x)))))

(deftest structs-are-maps
  (let [particle (cl/struct "Particle" [[:alive :uchar] [:position :float3] [:near-by :int 2]])
        particle-map {:alive 200 :position [1.0 2.0 3.0] :near-by [4 5]}
        particles (cl/buffer particle [particle-map particle-map])
        step (cl/kernel "typedef struct { uchar alive; float3 position; int near_by[2]; } P;
                         kernel void step_on(global P* p, P delta, local int* scratch) {
                           scratch[0] = delta.near_by[1];
                           p[1].position += delta.position;
                           p[1].near_by[0] += scratch[0];
                         }")]
    (cl/launch! step 1 particles (cl/value particle particle-map) (cl/local :int 1))
    (is (= [particle-map {:alive 200 :position [2.0 4.0 6.0] :near-by [9 5]}] (vec particles)))
    (is (thrown-with-msg? IllegalArgumentException #"field position"
                          (cl/write! particles [particle-map (dissoc particle-map :position)])))
    (is (= [9 5] (:near-by (second particles))))))

(deftest a-struct-has-dimensions-and-attributes
  (let [type (cl/struct "Cell" [[:tag :char] [:m :int [2 2]] [:id :short {:aligned 4}]] {:packed? true})]
    (is (= {:bytes 24
            :declaration (str "typedef struct __attribute__((packed)) {\n  char tag;\n  int m[2][2];\n"
                              "  short id __attribute__((aligned(4)));\n} Cell;\n")}
           (select-keys (cl/info type) [:bytes :declaration])))
    (is (= (repeat 2 {:tag 1 :m [[0 1] [2 3]] :id 2})
           (vec (cl/buffer type [{:tag 1 :m [[0 1] [2 3]] :id 2} {:tag 1 :m (range 4) :id 2}]))))
    (is (thrown-with-msg? IllegalArgumentException #":packed\?" (cl/struct "Cell" [[:tag :char]] {:packed true})))))

(deftest a-struct-of-any-width-is-an-ordinary-map
  (doseq [width [1 8 9 40]
          :let [ks (map #(keyword (str "f" %)) (range width))
                m (zipmap ks (range))
                [round-tripped] (vec (cl/buffer (cl/struct "Wide" (map #(vector % :long) ks)) [m]))]]
    (is (= m round-tripped))
    (is (= (assoc m :more 1) (assoc round-tripped :more 1)))))

(deftest a-scope-keeps-only-its-result
  (let [temporary (atom nil)
        y (cl/buffer :float [1])
        result (cl/with-scope
                 (reset! temporary (cl/buffer :float [2]))
                 (saxpy 1 1 @temporary y)
                 {:kept [(cl/buffer :int [5])]})]
    (is (.isClosed @temporary))
    (is (= [5] (vec (first (:kept result)))))
    (testing "and a defkernel outlives it"
      (saxpy 1 1 y y)
      (is (= [6.0] (vec y))))))

(deftest a-scope-keeps-the-buffers-in-realized-sequences
  (let [[buffers infinite-seqs] (cl/with-scope
                                  [(cons (cl/buffer :int [0]) (doall (for [i (range 1 40)] (cl/buffer :int [i]))))
                                   [(repeat 1) (map inc (range)) (range 1000000000000)]])]
    (is (= (range 40) (map #(cl/element % 0) buffers)))
    (is (= [1 1 0] (map first infinite-seqs)))))

(deftest a-scope-keeps-buffers-returned-in-any-container
  (let [new-buffer #(cl/buffer :int [1])]
    (are [container extract] (= [1] (vec (extract (cl/with-scope container))))
      (vals {:a 0 :b (new-buffer)}) second
      (keys {(new-buffer) 0}) first
      (seq (into #{(new-buffer)} (range 20))) #(first (remove number? %))
      (seq (conj clojure.lang.PersistentQueue/EMPTY 0 (new-buffer))) second
      (repeat (new-buffer)) second
      (reduced (new-buffer)) deref
      (doto (java.util.ArrayList.) (as-> self (do (.add self self) (.add self (new-buffer))))) second
      (java.util.HashMap. {:a (new-buffer)}) :a
      (object-array [(new-buffer)]) first
      (mem/mapped (new-buffer)) #(mem/view-get % 0 1)
      (ar/eduction (ar/map abs) (new-buffer)) #(ar/collect identity %))))

(deftest a-scope-returns-a-sequence-that-contains-itself
  (let [cyclic-seq (promise)]
    (deliver cyclic-seq (lazy-seq (cons 1 @cyclic-seq)))
    (is (= [1 1] (take 2 (cl/with-scope (doto @cyclic-seq first)))))
    (is (= [[1 2 1] [0 1 2]] (map #(take 3 %) (cl/with-scope [(cycle [1 2]) (iterate inc 0)]))))))

(deftest a-define-is-an-int-if-it-fits
  (let [x (cl/buffer :int 2)]
    (cl/launch! (cl/kernel "kernel void k(global int* x) { x[0] = sizeof(A); x[1] = sizeof(B); }"
                           {:defines {:A 7 :B 3000000000}})
                1 x)
    (is (= [4 8] (vec x)))))

(def body-opts {:defines {:BODY "*x = 7"}})

(cl/defkernel only-macros "#define MAKE(head) kernel void head\nMAKE(k)(global int* x) <% BODY; %>" body-opts)

(deftest defkernel-does-not-take-macro-only-source-for-a-docstring
  (let [x (cl/buffer :int 1)]
    (only-macros 1 x)
    (is (= [7] (vec x)))))

(deftest an-argument-of-the-wrong-type-is-named-in-the-error
  (are [form message] (thrown-with-msg? IllegalArgumentException message form)
    (cl/read [1 2]) #"buf must be a buffer, but was \[1 2\]"
    (cl/write! nil [1]) #"buf must be a buffer, but was nil"
    (cl/with-context :cpu 1) #"ctx must be a context"
    (cl/kernel "blur.cl") #"io/file"
    (cl/kernel saxpy-source {:defines [:N 1]}) #":defines must be a map"
    (cl/kernel saxpy-source {:options [:fast]}) #":options must be a string"
    (cl/kernel (cl/program saxpy-source) {:defines {:N 1}}) #"an already built program"
    (mem/view-get (cl/buffer :int 1) 0) #"view must be a view"
    (mem/shared :int (byte-array 4)) #"memory must be a direct ByteBuffer"
    (img/size (cl/buffer :int 1)) #"img must be an image"
    (ar/iota :int 3 0 0.5) #"step must be representable as long"
    (cl/struct "P" [:a :float]) #"fields must be a sequence of vectors"))

(deftest an-asynchronous-read-derefs
  (let [x (cl/buffer :int [1 2])
        before (cl/read-async x)]
    (cl/fill! x 0)
    (is (= [1 2] (vec @before)))))

(deftest info-returns-properties-as-clojure-data
  (let [properties (cl/info (cl/device))]
    (is (#{:cpu :gpu} (:kind properties)))
    (is (pos? (:local-memory properties)))
    (is (contains? (:extensions properties) "cl_khr_global_int32_base_atomics")))
  (is (= (first (cl/devices)) (cl/device 0)))
  (is (= ["float a" "global const float* x" "global float* y"] (:parameters (cl/info saxpy))))
  (is (every? (cl/info saxpy) [:private-memory :local-memory]))
  (let [x (cl/buffer :float 1000)
        {[size] :local source :source} (cl/suggest-local-size saxpy 1000 1 x x)]
    (is (zero? (mod 1000 size)))
    (is (#{:driver :limits} source))))

(deftest an-access-outside-a-slice-throws-and-nil-is-a-null-pointer
  (let [add-bias (cl/kernel "kernel void add_bias(global const int* bias, global int* y) {
                               y[get_global_id(0)] = bias ? bias[0] : 7;
                             }")
        y (cl/buffer :int 3)]
    (is (:bounds-checked (cl/info add-bias)))
    (is (thrown-with-msg? IndexOutOfBoundsException #"y\[2\], but y has length 2"
                          (cl/launch! add-bias 3 nil (cl/slice y 0 2))))
    (is (= [7 7 0] (vec y)))))

(deftest an-overrun-by-an-unchecked-kernel-throws-ex-info
  (assume (some #(= :cpu (:kind (cl/info %))) (cl/devices)) "no CPU device")
  (with-open [ctx (cl/context :cpu)]
    (cl/with-context ctx
      (cl/launch! (cl/kernel saxpy-source {:bounds-checks false})
                  4 1 (cl/buffer :float [1 2 3 4]) (cl/buffer :float 3))
      (let [e (catch-ex-info cl/finish!)]
        (is (= :cleat/failure (:type (ex-data e))))
        (is (str/includes? (ex-message e) "past the end of float[3]"))))))

(deftest a-struct-argument-prints-and-an-unwrapped-map-is-rejected
  (let [step (cl/struct "Step" [[:dt :float]])
        k (cl/kernel (str (:declaration (cl/info step)) "kernel void k(Step step) {}"))]
    (is (= "#<Step {:dt 0.5}>" (pr-str (cl/value step {:dt 0.5}))))
    (is (thrown-with-msg? IllegalArgumentException #"cl/value type map\), but got a map"
                          (cl/launch! k 1 {:dt 0.5})))))
