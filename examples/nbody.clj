;; An all-pairs N-body simulation with leapfrog (drift-kick-drift) integration.
;; The kernels are in nbody.cl.
;;
;;   ./cleat run examples/nbody.clj [COUNT-OR-FILE [STEPS [DT [SOFTENING]]]]
;;
;; COUNT generates a random cluster. A file has a line for each body: mass x y z vx vy vz.
(ns nbody
  (:require
   [cleat.array :as ar]
   [cleat.core :as cl]
   [clojure.java.io :as io]
   [clojure.math :as math]
   [clojure.string :as str]))

(def Body (cl/struct "Body" [[:position :float4] [:velocity :float4]]))
(def World (cl/struct "World" [[:count :uint] [:dt :float] [:softening :float]]))

(def source (.resolveSibling (.toPath (io/file *file*)) "nbody.cl"))
(cl/defkernel drift source)
(cl/defkernel kick source)
(cl/defkernel energies source)

(def tile-size 128)

(defn step! [bodies world]
  (let [n (count bodies)
        world-arg (cl/value World world)]
    (drift n world-arg bodies)
    (kick {:global n :tile tile-size} world-arg bodies (cl/local :float4 tile-size))
    (drift n world-arg bodies)))

(defn total-energy [bodies world]
  (with-open [body-energies (cl/buffer :float (count bodies))]
    (energies {:global (count bodies) :tile tile-size}
      (cl/value World world) bodies (cl/local :float4 tile-size) body-energies)
    (ar/sum body-energies)))

;;; A reference implementation on the host, in double precision

(defn add-scaled
  "Returns a + k * b in the first three components, and the fourth component of a."
  [a k b]
  (conj (mapv #(+ (a %) (* k (b %))) [0 1 2]) (a 3)))

(defn distance [a b]
  (math/sqrt (reduce + (map #(math/pow (- (a %) (b %)) 2) [0 1 2]))))

(defn reference-step
  "Returns the bodies at indices after one time step."
  [bodies {:keys [dt softening]} indices]
  (let [move #(update % :position add-scaled (/ dt 2) (:velocity %))
        moved (mapv move bodies)
        accelerate (fn [{position :position :as body} {other-position :position}]
                     (let [r (math/hypot (distance position other-position) softening)]
                       (update body :velocity add-scaled
                         (/ (* dt (other-position 3)) (* r r r)) (mapv - other-position position))))]
    (for [i indices]
      (move (reduce accelerate (moved i) (keep-indexed #(when (not= i %1) %2) moved))))))

(defn close-enough?
  "Whether the error of actual is small relative to the change from before to expected, or within float
  rounding."
  [before expected actual]
  (every? (fn [k]
            (let [max-distance #(reduce max (map distance (map k expected) %))]
              (<= (max-distance (map k actual))
                  (+ (* 1e-3 (max-distance (map k before))) (* 1e-6 (max-distance (repeat [0 0 0])))))))
          [:position :velocity]))

;;; The program

(defn exit-with-error! [& message]
  (binding [*out* *err*] (apply println message))
  (System/exit 1))

(defn random-cluster [n]
  (let [random (java.util.Random. 1)
        random-float4 (fn [deviation w] (conj (vec (repeatedly 3 #(* deviation (.nextGaussian random)))) w))]
    (repeatedly n (fn [] {:position (random-float4 1 (/ 1.0 n)) :velocity (random-float4 0.3 0)}))))

(defn read-bodies [file]
  (for [line (remove str/blank? (str/split-lines (slurp (io/file file))))
        :let [[mass x y z vx vy vz :as numbers] (map parse-double (str/split (str/trim line) #"[\s,]+"))]]
    (if (and (= 7 (count numbers)) (every? some? numbers))
      {:position [x y z mass] :velocity [vx vy vz 0]}
      (exit-with-error! "Each line must be: mass x y z vx vy vz, but one was" (pr-str line)))))

(defn -main [& args]
  (let [[input steps dt softening] (concat args (drop (count args) ["1000" "100" "0.01" "0.1"]))
        bodies (cl/buffer Body (if-let [n (parse-long input)] (random-cluster n) (read-bodies input)))
        n (count bodies)
        steps (Long/parseLong steps)
        _ (when (or (< n 2) (< steps 1))
            (exit-with-error! "At least 2 bodies and 1 step are required, but got" n "and" steps))
        world {:count n :dt (Double/parseDouble dt) :softening (Double/parseDouble softening)}
        initial-bodies (vec bodies)
        before (total-energy bodies world)
        sample-indices (distinct (for [i (range 16)] (quot (* i (dec n)) 15)))]
    (step! bodies world)
    (when-not (close-enough? (map initial-bodies sample-indices)
                (reference-step initial-bodies world sample-indices)
                (map (vec bodies) sample-indices))
      (exit-with-error! "The first step differs from the host reference."))
    (println "The host reference step agrees.")
    (dotimes [_ (dec steps)]
      (step! bodies world))
    (let [after (total-energy bodies world)]
      (println (format "%d bodies, %d steps: the energy went from %.6g to %.6g." n steps before after))
      (if (<= (abs (- after before)) (* 1e-3 (abs before)))
        (println "The energy is conserved.")
        (exit-with-error! "The energy changed by more than 0.1%. Try a smaller DT.")))))

(apply -main *command-line-args*)
