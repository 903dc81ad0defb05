;; Lights Out: pressing a cell toggles it and its four neighbours. Which presses turn all lights off?
;; That is a linear system over GF(2), with one equation and one unknown for each cell.
;;
;;   ./cleat run examples/lights_out.clj [SIDE | BOARD.png [PRESSES.png]]
;;
;; SIDE solves a scrambled square board, and a random one, which for some sizes has no solution.
;; BOARD is any file that bits/read-file reads, such as a 1-bit PNG in which black is lit.
(ns lights-out
  (:require
   [cleat.bits :as bits]
   [cleat.core :as cl]))

;; Cells are numbered in row-major order. `lights` and `presses` are sets of cell numbers.

(defn toggled-by [[rows columns] cell]
  (for [[down right] [[0 0] [-1 0] [1 0] [0 -1] [0 1]]
        :let [row (+ (quot cell columns) down)
              column (+ (rem cell columns) right)]
        :when (and (< -1 row rows) (< -1 column columns))]
    (+ (* row columns) column)))

(defn solve
  "Returns {:presses cells} that turn all lights off, or else {:proof cells} for `proves-unsolvable?`."
  [shape lights]
  (cl/with-scope
    (let [n (apply * shape)
          toggles (bits/matrix n n (for [press (range n)
                                         light (toggled-by shape press)]
                                     [light press]))]
      (if-let [presses (bits/solve toggles lights)]
        {:presses presses}
        ;; The system is inconsistent, so a vector in the left null space has an odd product with lights.
        (let [left-null-space (bits/transpose (bits/null-space (bits/transpose toggles)))
              witness-row (first (bits/gf2-times left-null-space lights))]
          {:proof (set (map second (bits/pairs (bits/submatrix left-null-space witness-row 0 1 n))))})))))

;;; Checking an answer on the host

(defn apply-presses
  "Returns the cells that are lit after applying presses to an unlit board."
  [shape presses]
  (set (for [[light toggle-count] (frequencies (mapcat #(toggled-by shape %) presses))
             :when (odd? toggle-count)]
         light)))

(defn proves-unsolvable?
  "Whether an odd number of cells is lit, and every press preserves that parity."
  [shape lights cells]
  (and (odd? (count (filter cells lights)))
       (every? #(even? (count (filter cells (toggled-by shape %)))) (range (apply * shape)))))

;;; The program

(defn lit-cells [board]
  (let [[_ columns] (bits/shape board)]
    (set (for [[row column] (bits/pairs board)] (+ (* row columns) column)))))

(defn solve-and-report
  "Solves a board and checks the answer. Returns the presses, if there are any."
  [label [rows columns :as shape] lights]
  (let [{:keys [presses proof]} (solve shape lights)]
    (printf "%s, %d x %d, with %d lit: " label rows columns (count lights))
    (cond
      (and presses (= lights (apply-presses shape presses)))
      (println (count presses) "presses. Playing them agrees.")

      (and proof (proves-unsolvable? shape lights proof))
      (println "no solution. Whatever is pressed, an odd number of" (count proof) "cells stays lit.")

      :else
      (do (println "the answer is wrong.")
          (System/exit 1)))
    presses))

(defn -main [& [input output]]
  (if-let [side (parse-long (or input "99"))]
    (let [shape [side side]
          random-cells (lit-cells (bits/random side side 0.5 1))]
      (solve-and-report "Scrambled" shape (apply-presses shape random-cells))
      (solve-and-report "Random" shape random-cells))
    (let [board (bits/read-file input)
          [rows columns :as shape] (bits/shape board)
          presses (solve-and-report input shape (lit-cells board))]
      (when (and presses output)
        (bits/write-file! output (bits/matrix rows columns (map (juxt #(quot % columns) #(rem % columns)) presses)))))))

(apply -main *command-line-args*)
