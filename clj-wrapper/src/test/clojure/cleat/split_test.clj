(ns cleat.split-test
  (:require
   [cleat.core :as cl]
   [cleat.split :as split]
   [clojure.test :refer [deftest is]]))

(cl/defkernel saxpy
  "kernel void saxpy(float a, global const float* x, global float* y) {
     size_t i = get_global_id(0);
     y[i] += a * x[i];
   }")

(deftest a-defkernel-runs-on-two-contexts
  (with-open [first-context (cl/context)
              second-context (cl/context)
              split-saxpy (split/kernel saxpy [first-context second-context])]
    (let [x (float-array [1 2 3 4])
          y (float-array [10 20 30 40])]
      (is (= [0.5 0.5] (split/shares split-saxpy)))
      (is (nil? (split/launch! split-saxpy {:from 1 :to 4} 2 x y)))
      (is (= [10.0 24.0 36.0 48.0] (vec y)))
      (split/launch! split-saxpy 4 3 x (split/result y))
      (is (= [3.0 6.0 9.0 12.0] (vec y)))
      (is (thrown-with-msg? IllegalArgumentException #"the same array" (split/launch! split-saxpy 4 2 y y)))
      (is (thrown-with-msg? IllegalArgumentException #"must be an array" (split/launch! split-saxpy 4 2 [1 2 3 4] y))))))

(deftest an-unsplittable-kernel-or-invalid-context-is-rejected
  (let [k (cl/kernel "kernel void tally(global int* n) { atomic_inc(n); }")]
    (is (thrown-with-msg? IllegalArgumentException #"atomics on n" (split/kernel k [(cl/current-context)])))
    (is (thrown-with-msg? IllegalArgumentException #"must be a context" (split/kernel saxpy [:gpu])))))
