(ns cleat.queue-test
  (:require
   [cleat.core :as cl]
   [cleat.queue :as q]
   [clojure.test :refer [deftest is]]))

(cl/defkernel add "kernel void add(global int* x, int n) { x[get_global_id(0)] += n; }")

(deftest work-on-two-queues-stays-in-order
  (with-open [ctx (cl/context)]
    (cl/with-context ctx
      (let [other (q/queue)
            x (cl/buffer :int 1000)
            upload (q/submit! other (cl/write! x (range 1000)))
            step (q/submit! (q/default-queue) {:after [upload]} (add 1000 x 1))]
        (q/submit! other (add 1000 x 10))
        (is (pos? (q/millis step)))
        (is (q/done? upload))
        (is (= (q/millis step) (/ (.toNanos @(q/->future step)) 1e6)))
        (q/await! other)
        (is (= (range 11 1011) (seq x)))))))

(deftest submit-options-must-be-a-map-literal-or-a-symbol
  (let [opts {:after [:no-event]}]
    (is (thrown-with-msg? IllegalArgumentException #"an event" (q/submit! (q/default-queue) opts (cl/finish!))))
    (is (thrown-with-msg? IllegalArgumentException #"an event" (q/submit! (q/default-queue) {:after [1]})))
    (is (thrown-with-msg? IllegalArgumentException #"a map literal or a symbol"
                          (q/submit! (q/default-queue) (merge opts) (cl/finish!))))))
