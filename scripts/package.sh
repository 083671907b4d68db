#!/usr/bin/env bash
# Packs the built programs, the Windows player among them, with the manual into OUT_DIR.
set -euo pipefail

out=${1:?usage: package.sh OUT_DIR}
root=$(dirname "$0")/..
built=$root/target/release
name=$("$built/moku" --version | tr ' ' -)-$(uname -m)-linux

rm -rf "${out:?}/$name"
mkdir -p "$out/$name"
cp "$built"/{moku,pbrain-moku,pbrain-moku64.exe} "$root"/{README.md,LICENSE-MIT,LICENSE-APACHE} "$out/$name"
cp -r "$root/docs" "$out/$name"
tar -czf "$out/$name.tar.gz" -C "$out" "$name"
echo "$out/$name.tar.gz"
