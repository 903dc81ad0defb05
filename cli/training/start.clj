;; The training run for the JVM's AOT cache: it loads the classes that a typical script or REPL uses.
(require 'cleat.cli.repl)
(cleat.cli.repl/init)

(cl/defkernel step "kernel void step_up(global float* x, float delta) { x[get_global_id(0)] += delta; }")

(let [x (cl/buffer :float [1 2 3])]
  (step 3 x 1)
  (prn x (vec x) (ar/sum (ar/map (ar/fn [v] (* v v)) x))))
