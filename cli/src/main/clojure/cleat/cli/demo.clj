(ns cleat.cli.demo
  "The Clojure part of dev.cleat.cli.Demo."
  (:require
   [cleat.core :as cl]))

(cl/defkernel square
  "kernel void square(global float* y) {
     size_t i = get_global_id(0);
     y[i] *= y[i];
   }")

(defn square-last-two!
  "Squares the last two elements of the float buffer y, in place."
  [y]
  (square {:from (- (count y) 2) :to (count y)} y))
