# shellcheck shell=bash
# Finds or installs the tools of CI.

# require_version COMMAND MIN_VERSION PACKAGE puts conda-forge's build on the PATH, unless one is new enough.
require_version() {
  local version
  version=$("$1" --version 2>/dev/null | grep -m 1 -oE '[0-9]+(\.[0-9]+)*' | head -n 1) || true
  printf '%s\n' "$2" "$version" | sort -C -V || PATH=$(install_conda_prefix "$3$2" "$3>=$2")/bin:$PATH
}

use_java() {
  [ -z "${JAVA_HOME-}" ] || PATH=$JAVA_HOME/bin:$PATH
  require_version javac 25 openjdk
  JAVA_HOME=$(dirname "$(dirname "$(readlink -f "$(command -v javac)")")")
  export JAVA_HOME
}

# install_conda_prefix NAME PACKAGE creates a conda environment unless it exists, and prints its path.
install_conda_prefix() {
  [ -d "$tools/$1/conda-meta" ] || micromamba create -q -y -p "$tools/$1" --override-channels -c conda-forge "$2" >&2
  echo "$tools/$1"
}
tools=${XDG_CACHE_HOME:-$HOME/.cache}/cleat-ci
