# Shared by this folder's tests, which work outside the checkout. Each takes the path of nvcc as its
# argument, if it is to build with CUDA.
# shellcheck shell=bash disable=SC2034
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
scratch=$(mktemp -d)
cd "$scratch"
exec 3>&1 >log 2>&1
trap '(($? == 0)) || tail -n 60 "$scratch/log" >&3; rm -rf "$scratch"' EXIT

nvcc=${1-}
cuda=disabled
if [[ -n $nvcc ]]; then
    cuda=enabled
    PATH=$(dirname "$nvcc"):$PATH
fi
export CUDAGEN_DEVICE=host
quick=(--buildtype=plain -Dexamples=false)
url=file://$scratch/cudagen.git

# Ends the test as skipped, unless all the commands named are there.
needs() {
    local name
    for name in "$@"; do
        if ! command -v "$name"; then
            echo "Skipped, since there is no $name." >&3
            trap 'rm -rf "$scratch"' EXIT
            exit 77
        fi
    done
}

step() {
    echo "$1" >&3
    echo "== $1"
}

# A repository of the sources as they are now, committed or not.
take_snapshot() {
    local git=(git --git-dir=cudagen.git --work-tree="$here/../.." -c user.name=test -c user.email=)
    git init --quiet --bare --initial-branch=main cudagen.git
    "${git[@]}" add --all
    "${git[@]}" commit --quiet --no-verify --no-gpg-sign --message=Snapshot
}

# Installs the sources in $1 under the prefix $2, with the Meson options that follow.
install_from() {
    meson setup "${quick[@]}" --prefix="$scratch/$2" "${@:3}" "$2-build" "$1"
    meson install -C "$2-build"
}

# Enters a new folder $1 that holds the consumer's sources.
new_consumer() {
    cp -R "$here/consumer" "$scratch/$1"
    cd "$scratch/$1"
}

# Builds the program $1 with the command that follows. A second build must change no file, and a
# change to an imported IDL must reach the program.
check_build() {
    "${@:2}"
    test "$("$1")" = 8

    touch "$scratch/before"
    "${@:2}"
    find . -newer "$scratch/before" \( -name consumer -o -name '*.o' -o -name '*_cudagen.[ch]*' \) |
        diff /dev/null -

    sed -i 's/float x, y/double x, y/' types/point.idl
    "${@:2}"
    test "$("$1")" = 16
    find . -name 'path_cudagen.h*' -newer "$scratch/before" | grep .
}

check_cmake() {
    cmake -S . -B build -DCMAKE_PREFIX_PATH="$prefix" "$@"
    check_build build/consumer cmake --build build --parallel
}

# Builds the consumer with one command: the compiler and flags given, then those of the module $1.
check_one_command() {
    local flags
    cudagen -I types path.idl types/point.idl
    eval "flags=($(pkg-config --cflags --libs "$1"))"
    "${@:2}" path_cudagen.c point_cudagen.c "${flags[@]}"
    test "$(./a.out)" = 8
}

# Lets commands find the cudagen under the prefix $1.
use_prefix() {
    prefix=$1
    PATH=$prefix/bin:$PATH
    PKG_CONFIG_PATH=$(dirname "$(find "$prefix" -name cudagen.pc)")
    export PKG_CONFIG_PATH
}

links_shared() {
    readelf --dynamic "$2" | grep "NEEDED.*$1"
}
