#!/usr/bin/env bash
# Compiles the examples in docs/language.md and docs/cpp.md. Usage: docs.sh CUDAGEN
#
# A fenced block whose first line is a comment holding a file name becomes that file, and any other
# `idl` block a file of its own. A `text` block that opens with "$ cudagen" holds what that prints.
# shellcheck source=tests/roundtrip/common.sh
source "$(dirname "$0")/common.sh"
page=$project/docs/language.md

awk '
    /^```./ { kind = substr($0, 4); opening = NR; file = ""; next }
    /^```$/ { kind = ""; next }
    kind == "" { next }
    NR == opening + 1 {
        if (/^\/\/ [a-z_]+\.[a-z]+$/) file = $2
        else if (kind == "idl") file = "line_" NR ".idl"
        else if (/^\$ cudagen /) file = $3 ".printed"
        else { print FILENAME ":" NR ": this example would go untested"; exit 1 }
    }
    { print > file }
' "$page" "$project/docs/cpp.md"

for printed in *.printed; do
    idl=${printed%.printed}
    { echo "\$ cudagen $idl" && ! "$cudagen" "$idl" 2>&1; } | diff "$printed" -
    rm "$idl"
done

# The rows of the table of extents: a declaration, and the field that it must become.
# shellcheck disable=SC2016
sed -nE 's/^\| `([^`]+;)` \| `([^`]+;)` \|.*/\1|\2/p' "$page" >rows
[[ -s rows ]] || fail "the table of extents was not found"
row=0
while IFS='|' read -r declaration field; do
    row=$((row + 1))
    echo "item < int index; > row < int n, rows, cols, *len[n]; $declaration >" >"row_$row.idl"
    "$cudagen" "row_$row.idl"
    grep -qF "$field" "row_${row}_cudagen.h" || fail "$declaration does not become $field"
done <rows

for idl in *.idl; do
    if grep -q '\.hpp"' "$idl"; then "$cudagen" --lang=c++ "$idl"; else "$cudagen" "$idl"; fi
done
for comment in 'This comment appears in the header' 'So does this one'; do
    grep -qF "$comment" ./*_cudagen.h || fail "the header lacks the comment: $comment"
done
gcc -std=c11 "${includes[@]}" "${strict[@]}" -fsyntax-only ./*.c
g++ -std=c++17 "${includes[@]}" "${strict[@]}" -fsyntax-only ./*.cpp
