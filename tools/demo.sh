#!/usr/bin/env bash
# Installs what is missing, builds, records the GEMM sample and prints its report.
set -euo pipefail
# shellcheck source=tools/packages.sh
source "$(dirname "$0")/packages.sh"

report_bundled() {
    say "$1, so nothing can be recorded here. This is samples/gemm.wclk, recorded earlier on a real GPU."
    exec build/bin/warpclock report samples/gemm.wclk
}

install_packages "${build_packages[@]}"
configure build -DWARPCLOCK_SAMPLES=ON
build build warpclock_cli
has_cuda build || report_bundled "there is no CUDA toolkit, version 12 or later"

build build warpclock_agent sample_gemm
# Run alone first: a sample exits with 77 when there is no GPU.
status=0
build/samples/gemm >/dev/null || status=$?
((status != 77)) || report_bundled "there is no GPU"

build/bin/warpclock record -o gemm.wclk -- build/samples/gemm
build/bin/warpclock report gemm.wclk
