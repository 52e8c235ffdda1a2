#!/usr/bin/env bash
# Installs what this machine lacks: `browser` for running browserflow, `tests` for its test suite.
set -euo pipefail
cd "$(dirname "$0")/.."

has() { command -v "$1" >/dev/null; }

has_browser() {
  local name
  for name in chromium chromium-browser google-chrome google-chrome-stable firefox firefox-esr; do
    has "$name" && return
  done
  [ -d "/Applications/Google Chrome.app" ] || [ -d /Applications/Firefox.app ]
}

# debian PROGRAM:PACKAGE… installs the package of each program that is missing.
debian() {
  local pair packages=() sudo=()
  for pair in "$@"; do
    has "${pair%%:*}" || packages+=("${pair#*:}")
  done
  [ ${#packages[@]} -gt 0 ] || return 0
  [ "$(id -u)" = 0 ] || sudo=(sudo)
  if ! has apt-get || ! has "${sudo[0]:-apt-get}"; then
    echo "Install these with your package manager, then run this again: ${packages[*]}" >&2
    exit 1
  fi
  echo "Installing ${packages[*]}" >&2
  "${sudo[@]}" apt-get update -qq
  "${sudo[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq "${packages[@]}" >/dev/null
}

browser() {
  if has_browser; then
    return
  elif has brew && ! has apt-get; then
    brew install --cask google-chrome
  else
    debian chromium:chromium chromedriver:chromium-driver
  fi
}

tests() {
  local firefox=firefox-esr
  ! has firefox || firefox=firefox
  debian chromium:chromium chromedriver:chromium-driver "$firefox:firefox-esr" redis-server:redis-server \
    ffmpeg:ffmpeg java:default-jre-headless Xvfb:xvfb gcc:gcc curl:curl bzip2:bzip2 shellcheck:shellcheck
  # The tests take geckodriver, Prometheus, Jaeger and Gitea from conda-forge. The Makefile puts .cache/bin on PATH.
  if ! has micromamba; then
    mkdir -p .cache
    curl -fsSL "https://micro.mamba.pm/api/micromamba/linux-$(uname -m | sed s/x86_//)/latest" | tar -xj -C .cache bin/micromamba
  fi
  node tools/npm-install.ts .
}

case "${1:-}" in
browser) browser ;;
tests) tests ;;
*)
  echo "usage: $0 browser|tests" >&2
  exit 2
  ;;
esac
