#!/usr/bin/env bash
# cross_compile.sh BUILD_FOLDER: compiles the host code for aarch64, with the options of a build that has been
# configured. Nothing is linked or run, so this machine's headers serve for CUDA and the libraries.
set -euo pipefail
# shellcheck source=tools/packages.sh
source "$(dirname "$0")/packages.sh"

install_packages gcc-aarch64-linux-gnu libc6-dev-arm64-cross jq
jq --exit-status --raw-output --arg top "$PWD" '.[]
    | select(.file | ltrimstr($top) | test("^/(src|tools/warpclock)/.*[.]c$"))
    | .command | sub("^[^ ]+"; "aarch64-linux-gnu-gcc -O0 -S") | sub(" -o [^ ]+"; " -o /dev/null")' \
    "$1/compile_commands.json" | xargs --delimiter='\n' -n 1 -P "$(nproc)" sh -c
