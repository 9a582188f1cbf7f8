#!/bin/sh
# with-oldest-git.sh COMMAND...: runs COMMAND with git 2.39, the oldest supported, first on PATH.
set -eu
oldest=${OLDEST_GIT:-/usr/bin/git}

is_oldest() {
  "$1" --version 2>/dev/null | grep -q '^git version 2\.39\.'
}

if is_oldest git; then
  echo "*** WARNING: NO SECOND GIT. The git on PATH is 2.39 itself, so no newer one was tested. ***" >&2
elif ! is_oldest "$oldest"; then
  echo "*** WARNING: NO SECOND GIT. $oldest is not git 2.39, so that version was not tested. Set OLDEST_GIT to one. ***" >&2
else
  mkdir -p target/oldest-git
  ln -sf "$oldest" target/oldest-git/git
  export PATH="$PWD/target/oldest-git:$PATH"
  git --version
  exec "$@"
fi
