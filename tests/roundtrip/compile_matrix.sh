#!/usr/bin/env bash
# Compiles the code generated from this folder's descriptions with one family of compilers: as C and
# as C++, each file alone, and all in one unit that includes every header twice.
# Usage: compile_matrix.sh CUDAGEN gcc|clang|PATH/nvcc
# shellcheck source=tests/roundtrip/common.sh
source "$(dirname "$0")/common.sh"
family=$2
command -v "$family" >/dev/null || exit 77

names=(imported attributes declarations existing expressions extents parameters unions)
cpp_names=("${names[@]}" classes)
for name in "${names[@]}" names; do "$cudagen" "$here/$name.idl"; done
for name in "${cpp_names[@]}"; do "$cudagen" --lang=c++ "$here/$name.idl"; done

printf '#include "%s_cudagen.h"\n' "${names[@]}" "${names[@]}" >unity.c
printf '#include "%s_cudagen.c"\n' "${names[@]}" >>unity.c
printf '#include "%s_cudagen.hpp"\n' "${cpp_names[@]}" "${cpp_names[@]}" >unity.cpp
# Templates are compiled only when something uses them.
cat >>unity.cpp <<'END'
bool send(PPolynomial<3> **a, Stencil<2, 3> **b, Account **c, curve_set **d)
{
    return PPolynomial_to_device(a, *a, 1) || Stencil_to_device(b, *b, 1) ||
           Account_to_device(c, *c, 1) || curve_set_to_device(d, *d, 1, 5);
}
END

set -x
if [[ $family == *nvcc ]]; then
    # -Wpedantic and -Wundef object to the code that nvcc itself hands to the host compiler.
    nvcc=("$family" "${includes[@]}" -std=c++17 -Werror=all-warnings -x cu -c
        '-Xcompiler=-Wall,-Wextra,-Wconversion,-Wshadow,-Wcast-qual,-Werror')
    "${nvcc[@]}" unity.c
    "${nvcc[@]}" unity.cpp
    exit
fi

[[ $family == gcc ]] && cpp_compiler=g++ || cpp_compiler=clang++
c=("$family" -std=c11 "${includes[@]}" "${strict[@]}" -Wstrict-prototypes -Wmissing-prototypes)
cpp=("$cpp_compiler" -x c++ -std=c++17 "${includes[@]}" "${strict[@]}")
"${c[@]}" -fsyntax-only ./*_cudagen.c
# Some warnings come from the optimizer.
"${c[@]}" -O2 -c unity.c
"${cpp[@]}" -fsyntax-only unity.c unity.cpp names_cudagen.c
