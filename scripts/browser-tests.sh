#!/usr/bin/env bash
# Drives target/release/moku's page in headless Chromium. Arguments go to `node`, in place of the tests.
#
#   CHROMIUM=PROGRAM   use this browser; by default the one on PATH, which root on Debian gets installed
set -euo pipefail
cd "$(dirname "$0")/.."

find_chromium() {
    command -v chromium || command -v chromium-browser || command -v google-chrome
}

if [[ -z ${CHROMIUM:-} ]] && ! find_chromium >/dev/null; then
    if [[ $EUID != 0 ]] || ! command -v apt-get >/dev/null; then
        echo "error: the browser tests need Chromium; install it, or name it in CHROMIUM" >&2
        exit 1
    fi
    apt-get update -qq
    DEBIAN_FRONTEND=noninteractive apt-get install -qq --yes --no-install-recommends chromium fonts-dejavu-core >/dev/null
fi
CHROMIUM=${CHROMIUM:-$(find_chromium)}
export CHROMIUM

scripts/node-packages.sh
(($#)) || set -- --test-reporter=spec tests/browser/page.test.js
exec node "$@"
