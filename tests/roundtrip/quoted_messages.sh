#!/usr/bin/env bash
# Checks that the runtime has each message that docs/recipes.md quotes in the first column of a table.
set -euo pipefail
project=$(dirname "$0")/../..

# Adjacent string literals are joined, as the compiler joins them.
sources=$(cat "$project"/runtime/*/* | sed -zE 's/"[[:space:]]+"//g')
# shellcheck disable=SC2016
quotes=$(sed -n '/^## Run-time errors/,$p' "$project/docs/recipes.md" | grep '^| `' |
    cut -d '|' -f 2 | grep -o '`[^`]*`' | tr -d '`')

status=0
while IFS= read -r quote; do
    # The ellipsis stands for a printf conversion.
    pattern=$(sed 's/[][*.^$\\]/\\&/g; s/…/%[^ ,]*\\( PRI[a-z0-9]* "\\)\\?/g' <<<"$quote")
    if ! grep -q -- "$pattern" <<<"$sources"; then
        echo "the runtime has no message with: $quote"
        status=1
    fi
done <<<"$quotes"
exit "$status"
