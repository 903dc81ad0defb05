;; Principal component analysis with tensors: finds the directions in which a table varies most.
;;
;;   ./cleat run examples/pca.clj [TABLE.csv]
;;
;; Each row of the file is a sample. Without arguments, it generates samples with known components.
(ns pca
  (:require
   [cleat.tensor :as t]))

(def squaring-count
  "Squaring a matrix this often raises it to the power 2^20, which separates close eigenvalues."
  20)

(defn compute-covariance [samples]
  (let [centered (t/- samples (t/mean samples {:axis 0}))]
    (t// (t/matmul (t/transpose centered) centered) (dec (t/shape samples 0)))))

(defn normalize [x]
  (t// x (t/sqrt (t/sum (t/square x)))))

(defn find-dominant-eigenvector
  "Each row of a high power of a symmetric matrix is a multiple of that vector. Returns the longest."
  [matrix]
  (let [power (nth (iterate #(normalize (t/matmul % %)) (normalize matrix)) squaring-count)]
    (normalize (t/take power (t/argmax (t/sum (t/square power) {:axis 1}))))))

(defn list-components
  "Returns a lazy sequence of the :direction and the :variance of each component, largest first."
  [covariance]
  (lazy-seq
    (let [direction (find-dominant-eigenvector covariance)
          variance (t/vecdot direction (t/matmul covariance direction))]
      (cons {:direction (t/->clj direction) :variance (t/->clj variance)}
            (list-components (t/- covariance (t/* variance direction (t/expand-dims direction 1))))))))

(defn generate-samples
  "Returns samples whose variances are 25, 4 and 1 along three orthogonal directions."
  []
  (-> (t/normal :float [100000 3] 1)
      (t/* [5 2 1])
      (t/matmul [[0.6 0.8 0] [0 0 1] [0.8 -0.6 0]])))

(defn -main [& [file]]
  (let [samples (if file (:data (t/read-csv file)) (generate-samples))
        total-variance (t/->clj (t/sum (t/var samples {:axis 0 :correction 1})))]
    (when-not (pos? total-variance)
      (throw (ex-info "The table must have two different rows and no missing value." {:file file})))
    (doseq [{:keys [direction variance]} (->> (list-components (compute-covariance samples))
                                              (take (min 3 (t/shape samples 1)))
                                              (take-while #(> (:variance %) (* 1e-5 total-variance))))]
      (println (str (Math/round (* 100.0 (/ variance total-variance))) "% of the variance is along")
               (mapv #(/ (Math/round (* 100.0 %)) 100.0) direction)))))

(apply -main *command-line-args*)
