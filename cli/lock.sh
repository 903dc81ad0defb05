# shellcheck shell=bash
# Keeps launchers that start at the same time from building into the same files.

# acquire_lock waits for an exclusive lock on file descriptor 9, which holds until the caller closes it or exits.
acquire_lock() {
  if command -v flock >/dev/null; then
    flock 9
  elif command -v perl >/dev/null; then
    # macOS has no flock command. The lock belongs to the open file, so it outlasts Perl.
    perl -MFcntl=:flock -e 'flock(STDOUT, LOCK_EX) or die "Cannot lock file descriptor 9: $!\n"' >&9
  fi
}
