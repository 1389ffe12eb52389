#!/usr/bin/env bash
# Pairs a sender with receivers that were built differently.
# Usage: builds.sh CUDAGEN RUN-RANKS CC CXX [FLAG]..., with pkg-config set up to find cudagen_mpi
set -euo pipefail

here=$(cd "$(dirname "$0")" && pwd)
cudagen=$(realpath "$1") run_ranks=$(realpath "$2") cc=$3 cxx=$4
shift 4
read -ra flags <<<"$* $(pkg-config --cflags --libs cudagen_mpi)"
strict=(-Wall -Wextra -Wpedantic -Wconversion -Wshadow -Werror)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# build NAME LANGUAGE SED-SCRIPT [COMPILER-FLAG]...
build() {
    local folder=$work/$1 language=$2 compile=("$cc" -std=c11)
    mkdir "$folder"
    sed "$3" "$here/library.idl" >"$folder/library.idl"
    shift 3
    "$cudagen" --mpi --lang="$language" -o "$folder" "$folder/library.idl"
    [[ $language == c ]] || compile=("$cxx" -std=c++17)
    "${compile[@]}" "${strict[@]}" "$@" -I"$folder" \
        -I"$here" -o "$folder/rank" -x "$language" "$here/library.c" -x none "${flags[@]}"
}

# expect RECEIVER MESSAGE: both ranks print it.
expect() {
    local output
    output=$("$run_ranks" 1 "$work/sender/rank" : -n 1 "$work/$1/rank")
    if [[ $(grep -oF "$2" <<<"$output" | wc -l) != 2 ]]; then
        printf '%s: expected "%s" twice in:\n%s\n' "$1" "$2" "$output" >&2
        exit 1
    fi
}

build sender c ''
build respelt c++ 's|//.*||; s/\<length\> /int /; s/\[n\]/[ (n) ]/; s/^unrelated <.*/unrelated < char c; >/'
build extent c 's/\[n\]/[n - 1]/'
build constant c '' -DWIDTH=3
build offsets c '' -DSWAPPED

# This rank's calls see another layout than its own descriptors do.
mkdir "$work/mixed"
"$cc" -c -DSWAPPED -I"$work/sender" -I"$here" -o "$work/mixed/descriptors.o" \
    "$work/sender/library_cudagen.c" "${flags[@]}"
"$cc" -DLINKS_DESCRIPTORS -I"$work/sender" -I"$here" -o "$work/mixed/rank" "$here/library.c" \
    "$work/mixed/descriptors.o" "${flags[@]}"

expect mixed 'book has two layouts'
expect respelt 'last value: 6'
expect extent 'page is not described as on the sender'
expect constant 'page has other sizes, offsets or constants'
expect offsets 'book has other sizes, offsets or constants'

# Messages compile for every part of the language.
cd "$work"
whole=$here/../roundtrip
descriptions=("$whole"/{imported,attributes,declarations,existing,expressions,extents,parameters,unions}.idl)
read -ra flags <<<"-fsyntax-only -I. $(pkg-config --cflags cudagen_mpi)"
"$cudagen" --mpi "${descriptions[@]}"
"$cudagen" --mpi --lang=c++ "${descriptions[@]}" "$whole/classes.idl"
printf '#include "%s"\n' ./*_mpi.h >all.c
printf '#include "%s"\n' ./*_mpi.hpp >all.cpp
echo 'bool send(Stencil<2, 3> *s) { return Stencil_mpi_send(s, 1, 0, 0, MPI_COMM_WORLD); }' >>all.cpp
"$cc" -std=c11 "${strict[@]}" "${flags[@]}" -I"$whole" all.c
"$cxx" -std=c++17 "${strict[@]}" "${flags[@]}" -I"$whole" -x c++ all.c all.cpp
