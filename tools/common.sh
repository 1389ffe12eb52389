# Shared by the scripts in this folder: enters the project, installs packages, configures builds.
# shellcheck shell=bash disable=SC2034
set -euo pipefail

project=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
builds=${CUDAGEN_BUILDS:-$project/build}
build_packages=(bison flex g++ gcc libc6-dev meson ninja-build pkg-config)
test_packages=("${build_packages[@]}" build-essential clang cmake debhelper git libclang-dev
    libcmocka-dev llvm libmpich-dev mpich libopenmpi-dev openmpi-bin valgrind vim)

# Installs the Debian packages named, where they are missing.
install_packages() {
    local package missing=() as_root=()
    for package in "$@"; do
        if [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) != installed ]]; then
            missing+=("$package")
        fi
    done
    ((${#missing[@]} > 0)) || return 0

    if ! command -v apt-get >/dev/null; then
        echo "No apt-get here. Assuming that you have the equivalents of: ${missing[*]}" >&2
        return 0
    fi
    ((EUID == 0)) || as_root=(sudo)
    echo "Installing with apt-get: ${missing[*]}"
    "${as_root[@]}" apt-get update -qq
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
        apt-get install -qq -y --no-install-recommends "${missing[@]}"
}

# Runs a command, and shows its output only if it fails.
quietly() {
    local output
    if ! output=$("$@" 2>&1); then
        echo "$output" >&2
        return 1
    fi
}

# Configures the build folder $1 with the Meson options that follow.
configure() {
    local build=$1 again=()
    shift
    [[ ! -f $build/build.ninja ]] || again=(--reconfigure)
    quietly meson setup "${again[@]}" "$@" "$build" "$project"
}
