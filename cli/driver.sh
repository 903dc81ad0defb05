# shellcheck shell=bash disable=SC2154 # The launcher sources this, and sets the variables.
# Finds an OpenCL driver, or installs PoCL.

private_pocl=${CLEAT_CACHE:-${XDG_CACHE_HOME:-${HOME:-$root/target}/.cache}/cleat}/pocl

# Drivers register file names that ldconfig does not list, so this searches its directories.
library_exists() {
  local directory
  case $1 in */*) [ -f "$1" ]; return ;; esac
  while IFS= read -r directory; do
    [ ! -f "$directory/$1" ] || return 0
  done < <(
    tr : '\n' <<<"${LD_LIBRARY_PATH-}"
    PATH=$PATH:/sbin:/usr/sbin ldconfig -p 2>/dev/null | sed -n 's|.* => \(.*\)/.*|\1|p' | uniq
  )
  return 1
}

# Prints the loader and the registered drivers that exist. A change in this output is detected without a JVM.
list_installed_drivers() {
  local vendors=${OCL_ICD_VENDORS:-/etc/OpenCL/vendors} file
  echo "$vendors ${OCL_ICD_FILENAMES-}"
  ! library_exists libOpenCL.so.1 || echo loader
  for file in "$vendors" "$vendors"/*.icd; do
    if [ -f "$file" ] && library_exists "$(tr -d '\r\n' <"$file")"; then echo "$file"; fi
  done
}

has_device() {
  local drivers status=0
  drivers=$(list_installed_drivers)
  [ "$drivers" != "$(cat "$state_directory/driver" 2>/dev/null)" ] || return 0
  "$java" "${java_flags[@]}" -cp "$(get_classpath cli:cli)" dev.cleat.cli.HasDevice </dev/null >&2 || status=$?
  # HasDevice exits with 42 if there is no device.
  [ $status -ne 42 ] || return 1
  [ $status -eq 0 ] || fail "Java failed while it looked for OpenCL devices."
  { echo "$drivers" >"$state_directory/driver"; } 2>/dev/null || true
}

# The PoCL that conda installed is used only while the system has no working driver. The listing has fewer than three
# lines if the loader or all drivers are missing, and `instead-of` holds the listing for which PoCL was installed.
use_private_pocl() {
  if [ -z "${OCL_ICD_VENDORS-}" ] && [ -e "$private_pocl/loader/libOpenCL.so.1" ] &&
    { [ "$(list_installed_drivers | wc -l)" -lt 3 ] || [ "$(list_installed_drivers)" = "$(cat "$private_pocl/instead-of" 2>/dev/null)" ]; }; then
    export OCL_ICD_VENDORS=$private_pocl/etc/OpenCL/vendors
    export LD_LIBRARY_PATH=$private_pocl/loader${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
  fi
}

log_private_pocl_settings() {
  [ "${OCL_ICD_VENDORS-}" != "$private_pocl/etc/OpenCL/vendors" ] ||
    log "For plain java to find PoCL, set OCL_ICD_VENDORS='$OCL_ICD_VENDORS' and LD_LIBRARY_PATH='$private_pocl/loader'."
}

install_with_apt() {
  local apt=(env DEBIAN_FRONTEND=noninteractive apt-get -q -y)
  has_command apt-get || return 1
  if [ "$(id -u)" -ne 0 ]; then
    has_command sudo && { [ -t 0 ] || sudo -n true 2>/dev/null; } || return 1
    apt=(sudo "${apt[@]}")
  fi
  log "Installing ocl-icd-libopencl1 and pocl-opencl-icd with apt, to run kernels on the CPU."
  "${apt[@]}" update >/dev/null </dev/null || log "apt could not refresh its lists."
  "${apt[@]}" install --reinstall -o Dpkg::Options::=--force-confmiss ocl-icd-libopencl1 pocl-opencl-icd >/dev/null </dev/null
}

install_with_conda() {
  local tool
  for tool in micromamba mamba conda; do
    if has_command $tool; then
      log "Installing conda-forge's pocl-cpu with $tool into $private_pocl, to run kernels on the CPU."
      $tool create -q -y -p "$private_pocl" --override-channels -c conda-forge pocl-cpu >/dev/null </dev/null || return 1
      # Only the loader goes on the library path, so that conda's other libraries stay out of the JVM.
      mkdir -p "$private_pocl/loader"
      ln -sf ../lib/libOpenCL.so.1 "$private_pocl/loader/"
      list_installed_drivers >"$private_pocl/instead-of"
      use_private_pocl
      return
    fi
  done
  return 1
}

ensure_driver() {
  ! has_device || return 0
  if [ -n "${OCL_ICD_VENDORS-}" ]; then
    log "No OpenCL driver with a device is in $OCL_ICD_VENDORS, where OCL_ICD_VENDORS points."
  else
    log "No OpenCL driver with a device is installed."
    if [ "$(uname)" = Linux ]; then
      ! { install_with_apt && has_device; } || return 0
      ! { install_with_conda && has_device; } || return 0
    fi
  fi
  "$java" "${java_flags[@]}" -cp "$(get_classpath)" dev.cleat.diagnose.Doctor >&2 || true
  exit 1
}
