#!/usr/bin/env bash
# Prints the licences of the crates that are linked into the Linux and Windows programs.
set -euo pipefail
cd "$(dirname "$0")/.."

sources=$(mktemp -d)
trap 'rm -rf "$sources"' EXIT
cargo vendor --locked --quiet --versioned-dirs "$sources" >/dev/null

echo "Moku's programs contain these crates, whose sources are on crates.io."
cargo tree --locked --edges normal,no-proc-macro --prefix none --no-dedupe --format '{p} {l}, {r}' \
    --target "$(uname -m)-unknown-linux-gnu" --target x86_64-pc-windows-gnu | sort -u |
    while read -r name version terms; do
        crate=$sources/$name-${version#v}
        # Moku's own crates are not vendored.
        [[ -d $crate ]] || continue
        printf '\n==== %s %s: %s\n' "$name" "$version" "$terms"
        find "$crate" -type f \( -iname 'licen[cs]e*' -o -iname 'copying*' -o -iname 'notice*' \) -print0 |
            sort -z | xargs -0 --no-run-if-empty awk 'FNR == 1 { print "" } 1'
    done
