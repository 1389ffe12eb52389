#!/usr/bin/env bash
# Gives the program $1 one small graph in many spellings, then files that it must refuse.
set -euo pipefail
pagerank=$(realpath "$1")
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
cd "$folder"

# Runs the program on the text $1, and expects the exit status $2 and the last lines $3.
expect() {
    local status=0 output
    printf '%b' "$1" >edges
    output=$("$pagerank" "${file:-edges}" 2>&1 | sed -E '/^Running| ms$/d; s/( 0\.[0-9]{4})[0-9]*/\1/') ||
        status=$?
    if [[ $status != "$2" || $output != "$3" ]]; then
        printf 'For %s\nexpected %s and:\n%s\nbut got %s and:\n%s\n' "$1" "$2" "$3" "$status" "$output"
        exit 1
    fi
}

# With b the rank that every vertex gets, these are b * (1 + .425 + .85 * 1.425), b * 1.425 and b.
ranks='3 vertices, 3 edges
    vertex  rank
4294967295  0.5208
        20  0.2815
         0  0.1975'
expect '0 20\n0 4294967295\n20 4294967295\n' 0 "$ranks"
expect '# from\tto\r\n0\t20\r\n\r\n0\t4294967295\r\n20\t4294967295' 0 "$ranks"
expect '\xEF\xBB\xBF0,20,\r,,\r0, 4294967295\r20;4294967295\r' 0 "$ranks"
expect '  20   4294967295 # last\n 0 ,\t020  \n"0","4294967295"\n\n' 0 "$ranks"

bad='expected two vertex ids from 0 to 4294967295, or a # comment, but found'
for line in 'from,to' '7' '1 2 0.5' '1,,2' '-1 2' '1 2.5' '1.5' '1 4294967296' '1 2x' \
    '"1 2' '#N/A,2'; do
    expect "# a comment\r\n1 2\r\n$line\r\n" 1 "error: edges:3: $bad '$line'"
done
expect '# nothing\n' 1 'error: edges: no edges'
expect '\xFF\xFE1\x00 \x002\x00' 1 'error: edges: not plain text; unpack it, or save it as UTF-8'
file=missing expect '' 1 'error: missing: No such file or directory'
file=. expect '' 1 'error: .: Is a directory'
