#!/usr/bin/env bash
# Packs the built programs, the Windows player among them, with the manual and the installer into OUT_DIR.
set -euo pipefail

out=${1:?usage: package.sh OUT_DIR}
root=$(dirname "$0")/..
built=$root/target/release
name=$("$built/moku" --version | tr ' ' -)-$(uname -m)-linux

rm -rf "${out:?}/$name"
mkdir -p "$out/$name/scripts"
cp "$built"/{moku,pbrain-moku,pbrain-moku64.exe} "$root"/{README.md,CONTRIBUTING.md,LICENSE-*,scripts/install.sh} "$out/$name"
"$root/scripts/third-party-licences.sh" >"$out/$name/LICENSE-THIRD-PARTY"
cp "$root/scripts/libtorch.sh" "$out/$name/scripts"
cp -r "$root"/{docs,recipes,cluster} "$out/$name"
tar -czf "$out/$name.tar.gz" -C "$out" "$name"
echo "$out/$name.tar.gz"
