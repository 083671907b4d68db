#!/usr/bin/env bash
# Builds moku for the libtorch that scripts/libtorch.sh chooses, and packs it with the manual and the installer into
# OUT_DIR. The package holds no libtorch. Further arguments are files to add, such as the Windows player.
set -euo pipefail
cd "$(dirname "$0")/.."

out=${1:?usage: package.sh OUT_DIR [FILE...]}
description=$(scripts/libtorch.sh --describe)
read -r torch _ <<<"$description"
# The usual programs stay as they are, and what does not depend on libtorch is not compiled again.
CARGO_BUILD_BUILD_DIR=$PWD/target CARGO_TARGET_DIR=$PWD/target/package scripts/cargo.sh build --release --locked
built=target/package/release
name=$("$built/moku" --version | tr ' ' -)${TORCH_VERSION:+-torch$torch}-$(uname -m)-linux

package=$out/$name
rm -rf "${out:?}/$name"
install -D scripts/libtorch.sh "$package/scripts/libtorch.sh"
install scripts/launcher.sh "$package/moku"
install "$built/moku" "$package/moku-bin"
echo "$torch" >"$package/torch-version"
cp -r "$built/pbrain-moku" README.md CHANGELOG.md CONTRIBUTING.md LICENSE-* scripts/install.sh docs recipes cluster "${@:2}" "$package"
scripts/third-party-licences.sh >"$package/LICENSE-THIRD-PARTY"
tar -czf "$package.tar.gz" --exclude __pycache__ -C "$out" "$name"
echo "$package.tar.gz"
