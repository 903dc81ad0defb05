# shellcheck shell=bash disable=SC2154 # The launcher sources this, and sets the variables.
# Keeps the JVM's ahead-of-time caches, which halve the start of a script or a Java file.

# Cached machine code would tie a checkout to one kind of CPU. The JVM silently ignores a cache
# that it rejects.
cache_flags=(-XX:+UnlockDiagnosticVMOptions -XX:-AOTAdapterCaching -XX:-AOTStubCaching '-Xlog:aot*=off,cds*=off')

# use_aot_cache NAME CLASSPATH ARG... adds a cache to java_flags, trained by a run with these arguments.
# If the training fails, the cache stays empty until the next build.
use_aot_cache() {
  # The user's own options may forbid a cache, or start an agent that must not see the training.
  [ -z "${JAVA_TOOL_OPTIONS-}${JDK_JAVA_OPTIONS-}${_JAVA_OPTIONS-}" ] || return 0
  local jars cache
  # Java 25.0.3 would use the cache of jars that have moved or changed, so its name covers them.
  IFS=: read -ra jars <<<"$2"
  cache=$state_directory/$1-$jdk_version-$(cksum "${jars[@]}" | cksum | cut -d ' ' -f 1).aot
  local train=("$java" "${java_flags[@]}" "${cache_flags[@]}" -XX:AOTConfiguration="$cache.conf" -cp "$2")
  if [ ! "$cache" -nt "$compiled_jar" ]; then
    [ -w "$state_directory" ] || return 0
    (
      acquire_lock
      [ ! "$cache" -nt "$compiled_jar" ] || exit 0
      rm -f "$state_directory/$1-$jdk_version"-*.aot*
      # The JVM would treat Ctrl-C as a normal end of the training run.
      trap 'exit 130' INT
      exec </dev/null >"$state_directory/training.log" 2>&1
      "${train[@]}" -XX:AOTMode=record "${@:3}" || true
      "${train[@]}" -XX:AOTMode=create -XX:AOTCache="$cache.new" || : >"$cache.new"
      mv -f "$cache.new" "$cache"
      rm -f "$cache.conf"
    ) 9>"$state_directory/lock"
  fi
  [ ! -s "$cache" ] || java_flags+=("${cache_flags[@]}" -XX:AOTCache="$cache")
}
