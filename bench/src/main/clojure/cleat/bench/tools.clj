(ns cleat.bench.tools
  "The Clojure side of the workloads for views, diagnostics and split launches."
  (:require
   [cleat.bench.harness :refer [call-map]]
   [cleat.core :as cl]
   [cleat.repl :as repl]
   [cleat.split :as split]))

(set! *warn-on-reflection* true)

(defn- render-view
  "Returns the text that view prints as, followed by its hiccup."
  [view]
  (str (pr-str view) (into [] view)))

(defn render-default-view
  "Renders a buffer as a table, or a bit matrix as an image."
  [data]
  (render-view (repl/view data)))

(defn render-line-plot
  "Renders a buffer as a line plot."
  [data]
  (render-view (repl/view data :line)))

(defn render-histogram
  "Renders a buffer as a histogram."
  [data]
  (render-view (repl/view data :histogram)))

(defn render-heat-map
  "Renders a buffer as a heat map with width elements in a row."
  [data width]
  (render-view (repl/view data :heat-map {:width width})))

(defn launch-clean?
  "Simulates a launch of kernel over all of x. Returns whether it completed with no findings."
  [kernel x]
  (let [{:keys [complete? findings]} (repl/check kernel (count x) x)]
    (and complete? (empty? findings))))

(defn create-split-task
  "Returns a task that launches split-kernel over all of the array output."
  [split-kernel output step-count]
  #(split/launch! split-kernel (count output) (split/result output) step-count))

(defn create-tool-calls
  "Returns the Clojure calls of ToolWorkloads.java other than the views, given its inputs."
  [{:strs [n x kernel output global-size local-size values host-output split-kernel]}]
  (call-map
    "profile" (pr-str (repl/profile (cl/launch! kernel n x output)))
    "tune" (pr-str (repl/tune kernel global-size x output {:local [local-size]}))
    "split over one device" (do (split/launch! split-kernel n values (split/result host-output))
                                host-output)))
