# shellcheck shell=bash disable=SC2154 # The launcher sources this, and sets the variables.
# Measures which lines and branches of the Java libraries the tests run.

# report_coverage OPTION... passes the options to Maven.
report_coverage() {
  local module
  rm -f "$root/target/jacoco.exec"
  run_tests -Pcoverage "$@"
  # The tests of every module count, so the reports come after them all.
  run_maven -q -Pcoverage -pl java-core,kernels compile jacoco:report
  for module in java-core kernels; do
    awk -F , -v module=$module -v report="$root/$module/target/site/jacoco/index.html" '
      NR > 1 { branches += $6 + $7; covered_branches += $7; lines += $8 + $9; covered_lines += $9 }
      END { printf "%s: %.1f%% of lines, %.1f%% of branches, %s\n", module,
        100 * covered_lines / lines, 100 * covered_branches / branches, report }
    ' "$root/$module/target/site/jacoco/jacoco.csv"
  done
}
