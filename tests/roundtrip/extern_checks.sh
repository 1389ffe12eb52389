#!/usr/bin/env bash
# A description that disagrees with the user's own definition must stop the build, and say why.
# Usage: extern_checks.sh CUDAGEN COMPILER
# shellcheck source=tests/roundtrip/common.sh
source "$(dirname "$0")/common.sh"

# Compiles the description $2 against the definitions $1, with no warning flags to help.
build() {
    printf '#include <cudagen.h>\n%s\n' "$1" >own.h
    printf '#include "own.h"\n%s\n' "$2" >own.idl
    "$cudagen" --lang="$language" own.idl || fail "cudagen refused: $2"
    if [[ $language == c ]]; then
        LC_ALL=C "$compiler" "${includes[@]}" -fsyntax-only own_cudagen.c 2>errors
    else
        printf '#include "own_cudagen.hpp"\n%s\n' "${use:-}" >own.cpp
        LC_ALL=C "$compiler" "${includes[@]}" -std=c++17 -fsyntax-only own.cpp 2>errors
    fi
}

accepts() {
    build "$1" "$2" || fail "$compiler refused: $1 $2" "$(cat errors)"
}

# The same as `accepts` but for the result: an error must match the pattern $3.
stops() {
    ! build "$1" "$2" || fail "$compiler accepted: $1 $2"
    grep -qE "error.*($3)" errors || fail "$compiler did not say '$3' for: $1 $2" "$(cat errors)"
}

check_structs() {
    local idl='extern struct s < char c; int n; float *x[n]; >'
    accepts 'struct s { char c; int n; float *x; };' "$idl"
    stops 'struct s { char c; int n; float *x; double *more; };' "$idl" "$forgotten"
    stops 'struct s { void *more; char c; int n; float *x; };' "$idl" 's\.c does not come first'
    stops 'struct s { char c, in_padding; int n; float *x; };' "$idl" "$forgotten"
    stops 'struct s { char c; unsigned in_padding : 1; int n; float *x; };' "$idl" "$forgotten"
    stops 'struct s { float *x; char c, in_tail_padding; };' \
        'extern struct s < float *x[c]; char c; >' "$forgotten"
    stops 'struct s { char c; int count; float *x; };' "$idl" "no member named 'n'"
    stops 'struct s { int n; char c; float *x; };' "$idl" 'keep the order'
    stops 'struct s { char c; unsigned n; float *x; };' "$idl" 's\.n'
    stops 'struct s { char c; int n; double *x; };' "$idl" 's\.x'
    stops 'struct s { char c; int n; float **x; };' "$idl" 's\.x'
    stops 'struct s { char c; int n; float x[2]; };' "$idl" 's\.x'
    stops 'struct s { float a[4]; };' 'extern struct s < float a[3]; >' 's\.a'

    idl='extern struct s < int n; ... @host; >'
    accepts 'struct s { char c; int n; float *x; };' "$idl"
    stops 'struct s { char c; long n; float *x; };' "$idl" 's\.n'

    idl='extern scalar real; s < real value; >'
    accepts 'typedef double real[2];' "$idl"
    stops 'typedef double *real;' "$idl" real
    stops 'typedef double *real[2];' "$idl" real
    stops 'typedef struct { char *text; } real;' "$idl" real
    stops 'typedef long double real;' "$idl" real

    stops 'struct s { union { long id; char *texts[2]; } u; };' \
        'extern struct s < union < long id; > u; >' "$forgotten"
}

check_classes() {
    local idl='extern S < char c; int n; >' use='auto send(S **d) { return S_to_device(d, *d, 1); }'
    accepts 'class S { CUDAGEN_FRIEND; char c; int n; public: S(); ~S(); };' "$idl"
    accepts 'class S { char c; int n; };' "$idl"
    stops 'class S { int n; char c; };' "$idl" 'keep the order'
    stops 'class S { CUDAGEN_FRIEND; char c, in_padding; int n; public: S(); };' "$idl" "$forgotten"
    accepts 'struct S { char c; int n; virtual ~S(); };' "$idl"
    stops 'struct S { long more; char c; int n; virtual ~S(); };' "$idl" 'S\.c does not come first'
    stops 'struct B { int *p; }; struct S : B { char c; int n; };' "$idl" 'S\.c does not come first'

    local holder=$'#include <vector>\nstruct S { int n; std::vector<int> v; };'
    accepts "$holder" 'extern S < int n; std::vector<int> v @host; >'
    stops "$holder" 'extern S < int n; int *v[n]; >' 'S\.v is not of the type'
    stops "$holder"' using ints = std::vector<int>;' \
        'extern scalar ints; extern S < int n; ints v; >' 'ints'

    idl='extern template(int N) T < float a[N]; >'
    use='auto send(T<2> **d) { return T_to_device(d, *d, 1); }'
    accepts 'template <int N> struct T { float a[N]; };' "$idl"
    stops 'template <int N> struct T { float a[N + 1]; };' "$idl" 'T\.a'
}

# In C++, a structured binding finds a field that fits in padding.
forgotten='does not list|decomposes into|names? provided'
compiler=$2
command -v "$compiler" >/dev/null || exit 77
if [[ $compiler == *++ ]]; then
    language=c++
    check_classes
else
    language=c
fi
check_structs
