# shellcheck shell=bash disable=SC2154 # The launcher sources this, and sets the variables.
# Builds the Spark module, and runs its demo or its benchmark.

is_spark_built() {
  [ -f "$state_directory/spark-built" ] && [ -d "$root/spark/target/classes" ] && [ -s "$root/spark/target/spark-jars" ] &&
    [ -z "$(find "$state_directory/built" "$root/spark/pom.xml" "$root/spark/src/main" -newer "$state_directory/spark-built" -print -quit)" ]
}

build_spark() {
  ! is_spark_built || return 0
  (
    acquire_lock
    ! is_spark_built || exit 0
    log "Building the Spark module. The first time, Maven downloads Spark, about 300 MB."
    touch "$state_directory/spark-building"
    run_logged run_maven -q -Pspark -pl spark -am -Dmaven.test.skip package dependency:build-classpath -DincludeScope=provided \
      -Dmdep.outputFile=target/spark-jars
    mv "$state_directory/spark-building" "$state_directory/spark-built"
  ) 9>"$state_directory/lock"
}

# launch_with_spark demo|bench [ARG...]
launch_with_spark() {
  [ $# -eq 1 ] || { log "$1 spark takes no further arguments, but got $2."; exit 2; }
  local main=Demo
  [ "$1" = demo ] || main=SparkBenchmark
  build_spark
  export SPARK_LOCAL_IP=127.0.0.1
  exec_java "$root/spark/target/classes:$(get_classpath):$(cat "$root/spark/target/spark-jars")" \
    "@$root/spark/jvm.options" "dev.cleat.spark.demo.$main"
}
