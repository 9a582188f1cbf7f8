#!/bin/sh
# need.sh COMMAND PACKAGE: installs a system package for the tests, unless COMMAND is on PATH already.
set -eu
command -v "$1" >/dev/null && exit 0

as_root() {
  if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi
}

if command -v apt-get >/dev/null; then
  as_root apt-get update -qq
  as_root env DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends -o DPkg::Lock::Timeout=300 "$2"
elif command -v brew >/dev/null; then
  brew install "$2"
else
  echo "The tests need $1. Install the package $2 and run make again." >&2
  exit 1
fi
