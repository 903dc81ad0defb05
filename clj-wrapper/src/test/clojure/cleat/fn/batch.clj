(ns cleat.fn.batch
  "Runs many device functions from one build, with a separate fault code for each result."
  (:require
   [cleat.core :as cl]
   [cleat.impl.coerce :refer [->type]]
   [clojure.string :as str])
  (:import
   (dev.cleat Type$Value)
   (dev.cleat.array Code Fn)
   (dev.cleat.internal.fault.layout FaultRecord)
   (dev.cleat.kernels.internal.fusion StepFaultRecord)))

(defn code ^Code [^Fn f types]
  (.compile f (mapv ->type types)))

(defn- floating-type-name [^Code code]
  (#{"float" "double"} (.name (.result code))))

(defn- find-fault-record ^StepFaultRecord [^Code code]
  (first (filter #(instance? StepFaultRecord %) (map #(.element ^Type$Value %) (.constants code)))))

(defn- fault-record? [^Type$Value constant]
  (instance? StepFaultRecord (.element constant)))

(defn- constant-text [^Type$Value constant]
  (let [x (.element constant)]
    (case (if (fault-record? constant) "record" (.name (.type constant)))
      "record" "record"
      "float" (str "as_float((int)" (Float/floatToRawIntBits x) "L)")
      "bool" (str x)
      "double" (format "as_double(0x%xUL)" (Double/doubleToRawLongBits x))
      (format "(%s)0x%xUL" (.type constant) (unchecked-long x)))))

(defn- call-text [arity k ^Code code]
  (let [arguments (concat (map #(str "x" % "[i]") (range arity)) (map constant-text (.constants code)))
        call (str "f" k "(" (str/join ", " arguments) ", i, &fault)")]
    (str "case " k ": out[id] = "
         (case (floating-type-name code)
           "float" (str "as_int(" call ")")
           "double" (str "as_long(" call ")")
           call)
         "; break;\n")))

(defn- format-definition [function-name ^Code code type-names]
  (let [types (concat type-names (map #(if (fault-record? %) "global ulong*" (.type ^Type$Value %)) (.constants code)))]
    (str (.result code) " " function-name "(" (str/join (map #(str %1 " " %2 ", ") types (.parameters code)))
         "long index, uint* fault) { " (.body code) " }\n")))

(defn- source [types codes]
  (str (str/join (distinct (mapcat #(.preludes ^Code %) codes)))
       (str/join (map-indexed #(format-definition (str "f" %1) %2 (map name types)) codes))
       "kernel void run_all(global long* out, global uint* faults, global ulong* record, long rows"
       (str/join (map-indexed #(str ", global const " (name %2) "* x" %1) types))
       ") {\n"
       "long id = get_global_id(0), i = id % rows; uint fault = 0;\n"
       "switch (id / rows) {\n"
       (str/join (map-indexed (partial call-text (count types)) codes))
       "}\n"
       "faults[id] = fault;\n"
       "}"))

(defn- decode [^Code code bits fault]
  (if (zero? fault)
    (case (.name (.result code))
      "float" (Float/intBitsToFloat (unchecked-int bits))
      "double" (Double/longBitsToDouble bits)
      "ulong" (bigint (Long/toUnsignedString bits))
      bits)
    (condp re-find (ex-message (.createException (find-fault-record code) fault 0 0 0))
      #"by zero" :division
      #"overflow\.?$" :overflow
      :range)))

(defn run
  "For each function, its result for each row of arguments: a number, :division, :overflow or :range."
  [functions types rows]
  (cl/with-scope
    (let [codes (mapv #(code % types) functions)
          n (* (count codes) (count rows))
          out (cl/buffer :long n)
          faults (cl/buffer :uint n)]
      (apply cl/launch! (cl/kernel (source types codes)) {:global n :local 1} out faults (cl/buffer :ulong (quot FaultRecord/SIZE Long/BYTES)) (count rows)
             (map-indexed (fn [k type] (cl/buffer type (map #(nth % k) rows))) types))
      (mapv (fn [code bits faults] (mapv (partial decode code) bits faults))
            codes
            (partition (count rows) (vec out))
            (partition (count rows) (vec faults))))))
