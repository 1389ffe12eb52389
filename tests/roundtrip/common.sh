# Shared by the scripts in this folder. $1 is cudagen; they work in a folder that is then removed.
# shellcheck shell=bash disable=SC2034
set -euo pipefail

cudagen=$(realpath "$1")
here=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
project=$here/../..
includes=(-I . -I "$here" -I "$project/runtime/include")
strict=(-Wall -Wextra -Wpedantic -Wconversion -Wshadow -Wundef -Wcast-qual -Werror)

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

fail() {
    printf '%s\n' "$@" >&2
    exit 1
}
