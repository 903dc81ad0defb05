#!/usr/bin/env bash
# Packs a Java runtime, the demo, the tests and the benchmarks for a Linux host that has an OpenCL
# driver but no Java and no network. The pack stays under 64 MiB.
#
#   bench/pack.sh DIRECTORY   on the build machine; JAVA_HOME selects the JDK to include
#   DIRECTORY/run             on the target host; lists its commands
set -euo pipefail

[ $# -eq 1 ] || { echo "Usage: $0 DIRECTORY" >&2; exit 2; }
mkdir -p "$1"
output_directory=$(cd "$1" && pwd)
cd "$(dirname "$0")/.."
jdk_bin=${JAVA_HOME:+$JAVA_HOME/bin/}

if [ ! -f "$output_directory/runtime.tar.xz" ]; then
  temp_directory=$(mktemp -d)
  trap 'rm -rf "$temp_directory"' EXIT
  "${jdk_bin}jlink" --output "$temp_directory/runtime" --strip-java-debug-attributes --no-header-files --no-man-pages \
    --add-modules java.base,java.desktop,java.logging,java.sql,jdk.compiler,jdk.jdeps,jdk.management,jdk.unsupported,jdk.zipfs
  XZ_OPT='-3 -T0' tar -C "$temp_directory" -cJf "$temp_directory/runtime.tar.xz" runtime
  mv "$temp_directory/runtime.tar.xz" "$output_directory"
fi

rm -rf "${output_directory:?}/lib" "$output_directory/tests" "$output_directory/project"
mkdir "$output_directory/lib" "$output_directory/tests" "$output_directory/project"
# Byte Buddy is needed only by AssertJ's soft assertions, and is the largest jar by far.
# Arrow and its dependencies serve one example in the docs, which is skipped without them.
arrow_groups=org.apache.arrow,com.fasterxml.jackson,com.google.flatbuffers,commons-codec,org.slf4j
modules=(java-core kernels clj-wrapper cli bench)
mvn -B -q -pl cli,bench -am -DskipTests package dependency:copy-dependencies -DoutputDirectory="$output_directory/lib" \
  -DexcludeGroupIds=dev.cleat,org.junit.jupiter,org.junit.platform,org.opentest4j,net.bytebuddy,"$arrow_groups"
# Aparapi's native libraries for other systems are 17 MiB.
zip -q -d "$output_directory"/lib/aparapi-jni-*.jar 'win/*' 'osx/*' '*_armhf.so' '*_x86.so'
# shellcheck disable=SC2016 # Maven expands the property.
mvn -B -q -N dependency:copy -DoutputDirectory="$output_directory/lib" \
  -Dartifact='org.junit.platform:junit-platform-console-standalone:${junit.version}'
for module in "${modules[@]}"; do
  cp "$module"/target/cleat-*.jar "$output_directory/lib"
  [ ! -d "$module/target/test-classes" ] || cp -R "$module/target/test-classes" "$output_directory/tests/$module"
done
# Some tests and benchmarks read the docs, the source and the peers' programs.
git ls-files -z --cached --others --exclude-standard README.md docs examples bench/peers '*/src/main/*' |
  tar --null -T - -c | tar -C "$output_directory/project" -x
m4ri_peer=$output_directory/project/bench/peers/m4ri_peer
cc -O2 -static "$m4ri_peer.c" -o "$m4ri_peer" -lm4ri -lm ||
  echo "m4ri_peer.c did not compile, so M4RI will be reported as absent. It needs libm4ri-dev." >&2

cat >"$output_directory/run" <<'RUN'
#!/usr/bin/env bash
set -euo pipefail
pack_directory=$(cd "$(dirname "$0")" && pwd)
[ -d "$pack_directory/runtime" ] || tar -C "$pack_directory" -xJf "$pack_directory/runtime.tar.xz"
test_classpath=$(printf '%s:' "$pack_directory"/tests/*)
java=("$pack_directory/runtime/bin/java" --enable-native-access=ALL-UNNAMED -Dcleat.root="$pack_directory/project"
  -cp "$test_classpath$pack_directory/lib/*")
case ${1-} in
  demo) exec "${java[@]}" dev.cleat.cli.Demo ;;
  doctor) exec "${java[@]}" dev.cleat.diagnose.Doctor ;;
  bench) exec "${java[@]}" dev.cleat.bench.Main "${@:2}" ;;
  java) exec "${java[@]}" "${@:2}" ;;
  test)
    [ $# -gt 1 ] || set -- test --scan-classpath "${test_classpath%:}"
    exec "${java[@]}" org.junit.platform.console.ConsoleLauncher execute --disable-banner \
      --disable-ansi-colors --details=summary "${@:2}" ;;
  *)
    echo "Usage: $0 demo | doctor | bench [NAME...] | test [JUNIT OPTION...] | java ARG..." >&2
    exit 2 ;;
esac
RUN
chmod +x "$output_directory/run"
echo "Packed $(du -sh "$output_directory" | cut -f1) into $output_directory" >&2
