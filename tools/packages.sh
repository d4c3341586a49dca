# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# Installs missing Debian packages for the scripts that source this file.

gate_packages=(gcc libc6-dev meson ninja-build pkgconf libelf-dev libjansson-dev)
# shellcheck disable=SC2034
build_packages=("${gate_packages[@]}" libdw-dev libcap-ng-dev scdoc)

as_root() {
  if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi
}

update_package_lists() {
  [ -n "${package_lists_updated:-}" ] || as_root apt-get update -qq
  package_lists_updated=yes
}

can_install() { [[ $(LC_ALL=C apt-cache policy "$1" 2>/dev/null) == *"Candidate: "[0-9]* ]]; }

# A name that ends in ? is installed only where the distribution has it.
install_packages() {
  local name missing=() wanted=()
  if ! command -v apt-get >/dev/null; then
    echo "This needs what Debian calls: ${*%\?}" >&2
    return
  fi
  for name in "$@"; do
    dpkg-query -W -f '${db:Status-Status}\n' "${name%\?}" 2>/dev/null | grep -qx installed ||
      missing+=("$name")
  done
  # Old package lists are good enough to see that only unavailable packages are missing.
  for name in "${missing[@]}"; do
    if [ "$name" = "${name%\?}" ] || can_install "${name%\?}"; then wanted+=("${name%\?}"); fi
  done
  [ ${#wanted[@]} -gt 0 ] || return 0

  echo "Installing with apt-get: ${wanted[*]}" >&2
  update_package_lists
  for name in "${missing[@]}"; do
    if [ "$name" != "${name%\?}" ] && can_install "${name%\?}"; then wanted+=("${name%\?}"); fi
  done
  as_root env DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends "${wanted[@]}" >&2
}

# build_tree SOURCE BUILD [MESON_OPTION]... prints nothing unless it fails.
#
# It always configures anew. Meson would keep the options and the compilers that it found before,
# and what they were must not matter. ninja still rebuilds only what has changed.
build_tree() {
  local log
  rm -rf "$2/meson-private" "$2/meson-info" "$2/build.ninja"
  if ! log=$(meson setup "$2" "$1" "${@:3}" 2>&1 && ninja -C "$2" 2>&1); then
    echo "$log" >&2
    return 1
  fi
}
