#!/bin/sh
# Installs the programs that the tests need and a new Debian machine lacks.
set -eu

missing=
command -v chromium >/dev/null || command -v google-chrome >/dev/null || missing="$missing chromium"
command -v rg >/dev/null || missing="$missing ripgrep"
command -v tmux >/dev/null || missing="$missing tmux"
[ -n "$missing" ] || exit 0

sudo=
[ "$(id -u)" = 0 ] || sudo=sudo
$sudo apt-get update -qq
# shellcheck disable=SC2086
$sudo env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends $missing fonts-liberation
