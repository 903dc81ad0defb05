# shellcheck shell=bash
# Unpacks packages of Debian 13 into a private directory. The system's packages and apt's state stay as they are.

# unpack_debian DIRECTORY ARCHITECTURE ARGUMENT... creates DIRECTORY, unless it exists, with the packages that
# `apt-get install ARGUMENT...` would install on an empty system. No maintainer script runs.
unpack_debian() (
  set -euo pipefail
  directory=$1 architecture=$2
  shift 2
  mkdir -p "$(dirname "$directory")"
  exec 9>"$directory.lock"
  flock 9
  [ ! -d "$directory" ] || exit 0

  work=$(mktemp -d "$directory.XXXXXX")
  trap 'rm -rf "$work"' EXIT
  mkdir -p "$work"/{lists/partial,archives/partial,empty,root}
  touch "$work/status"
  # shellcheck disable=SC2016 # apt expands the field.
  mirror=$(apt-get indextargets --no-release-info --format '$(REPO_URI)' 'Identifier: Packages' | sed -n '\#/debian/$#{p;q}')
  [ -n "$mirror" ] || { echo "apt has no source whose address ends in /debian." >&2; exit 1; }
  for suite in trixie trixie-backports; do
    echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror $suite main"
  done >"$work/sources.list"
  cat >"$work/apt.conf" <<APT
Dir::Etc::SourceList "$work/sources.list";
Dir::Etc::SourceParts "$work/empty";
Dir::State "$work";
Dir::State::status "$work/status";
Dir::Cache "$work";
Acquire::Languages "none";
APT::Architecture "$architecture";
APT::Sandbox::User "$(id -un)";
#clear APT::Architectures;
#clear APT::Update::Post-Invoke;
#clear APT::Update::Post-Invoke-Success;
APT
  apt-get -c "$work/apt.conf" -qq update >&2
  apt-get -c "$work/apt.conf" -qq install --download-only --no-install-recommends "$@" >&2
  printf '%s\0' "$work"/archives/*.deb | xargs -0 -P "$(nproc)" -I {} dpkg-deb --extract {} "$work/root"
  # An absolute link would point into the system's own files.
  # shellcheck disable=SC2016 # The inner shell expands them.
  find "$work/root" -lname '/*' -exec sh -c 'for link; do ln -sfnr "$0$(readlink "$link")" "$link"; done' "$work/root" {} +
  mv "$work/root" "$directory"
)
