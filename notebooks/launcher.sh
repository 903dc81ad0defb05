# shellcheck shell=bash disable=SC2154 # The launcher sources this, and sets the variables.
# Finds or installs Jupyter, and runs it with the kernels in notebooks/jupyter.

private_jupyter=${private_pocl%/*}/jupyter
[[ $private_jupyter == /* ]] || private_jupyter=$PWD/$private_jupyter

install_jupyter() {
  local tool
  for tool in micromamba mamba conda; do
    if has_command $tool; then
      log "Installing conda-forge's jupyterlab with $tool into $private_jupyter/env."
      rm -rf "$private_jupyter/env"
      ! $tool create -q -y -p "$private_jupyter/env" --override-channels -c conda-forge 'jupyterlab>=4' >/dev/null </dev/null ||
        return 0
    fi
  done
  has_command python3 || return 1
  log "Installing jupyterlab with pip into $private_jupyter/env."
  rm -rf "$private_jupyter/env"
  python3 -m venv "$private_jupyter/env" >&2 && "$private_jupyter/env/bin/python" -m pip install -q 'jupyterlab>=4' >&2 </dev/null
}

# find_jupyter COMMAND MODULE MIN_VERSION sets the array `jupyter` to the command line that runs it.
find_jupyter() {
  local version
  jupyter=("$1")
  version=$("$1" --version 2>/dev/null </dev/null | sed -n '1s/^\([0-9][0-9]*\)\..*/\1/p') || true
  [ "${version:-0}" -lt "$3" ] || return 0
  jupyter=("$private_jupyter/env/bin/python" -I -m "$2")
  (
    acquire_lock
    [ ! -f "$private_jupyter/env/installed" ] || [ ! -x "${jupyter[0]}" ] || exit 0
    install_jupyter ||
      fail "Could not install Jupyter. Put JupyterLab 4 or later on the PATH, as with: pipx install --include-deps jupyterlab"
    touch "$private_jupyter/env/installed"
  ) 9>"$private_jupyter/lock"
}

# Jupyter gets a configuration directory of its own, so the user's configuration is unchanged and cannot disable the token.
isolate_jupyter() {
  mkdir -p "$private_jupyter/config" || fail "Could not create $private_jupyter. Set CLEAT_CACHE to a directory that you can write to."
  export JUPYTER_CONFIG_DIR=$private_jupyter/config
  export JUPYTER_CONFIG_PATH=$root/notebooks/jupyter
  export JUPYTER_PATH=$root/notebooks/jupyter${JUPYTER_PATH:+:$JUPYTER_PATH}
}

open_lab() {
  local argument
  find_jupyter jupyter-lab jupyterlab 4
  for argument; do
    case $argument in
      --notebook-dir* | --*.root_dir*) exec "${jupyter[@]}" "$@" ;;
      *) [ ! -e "$argument" ] || exec "${jupyter[@]}" "$@" ;;
    esac
  done
  exec "${jupyter[@]}" "$@" --ServerApp.root_dir="$root/notebooks" \
    --ContentsManager.hide_globs={jupyter,launcher.sh,pom.xml,src,target}
}

# run_notebooks --check|--update FILE...
run_notebooks() {
  local mode=$1 file directory failed_count=0
  local options=(--stdin --stdout --to notebook --execute --log-level ERROR
    --ExecutePreprocessor.record_timing=False --ExecutePreprocessor.coalesce_streams=True
    --ExecutePreprocessor.timeout=600 --ExecutePreprocessor.startup_timeout=300)
  shift
  [ $# -gt 0 ] || set -- "$root"/notebooks/*.ipynb
  for file; do
    [ -f "$file" ] || fail "There is no file $file."
  done
  find_jupyter jupyter-nbconvert nbconvert 7
  if ! has_command oclgrind; then
    log "Oclgrind is not installed, so the cells with the tag oclgrind are skipped."
    options+=(--ExecutePreprocessor.skip_cells_with_tag=oclgrind)
  fi
  temp_directory=$(mktemp -d)
  trap 'rm -rf "$temp_directory"' EXIT
  for file; do
    directory=$(dirname -- "$file")
    if (CDPATH='' cd -- "$directory" && "${jupyter[@]}" "${options[@]}") <"$file" >"$temp_directory/run" 2>"$temp_directory/log"; then
      [ "$mode" = --check ] || cat "$temp_directory/run" >"$file"
      echo "ok: ${file##*/}"
    else
      echo "FAILED: ${file##*/}"
      # Python's own frames come before the cell and its error.
      sed -n -E '/(CellExecution|DeadKernel)Error: /,$p' "$temp_directory/log" | grep '' || cat "$temp_directory/log"
      failed_count=$((failed_count + 1))
    fi
  done
  echo "$(($# - failed_count)) passed, $failed_count failed"
  [ $failed_count -eq 0 ]
}

launch_clojure_kernel() {
  # Java parses `=` as the end of an agent's path.
  [[ $root == *=* ]] || java_flags+=("-javaagent:$root/notebooks/target/cleat-notebooks.jar")
  exec_java "$(get_classpath cli:cli notebooks:notebooks):$compiled_jar" clojure.main -m cleat.notebook.kernel "$@"
}

run_notebook_command() {
  case ${1-}:${2-} in
    --kernel:java) exec_java "$(get_classpath cli:cli notebooks:notebooks)" dev.cleat.notebook.JavaKernel "${@:3}" ;;
    --kernel:clojure) launch_clojure_kernel "${@:3}" ;;
    --check:* | --update:*) isolate_jupyter; run_notebooks "$@" ;;
    *) isolate_jupyter; open_lab "$@" ;;
  esac
}
