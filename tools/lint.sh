#!/usr/bin/env bash
# Checks all code, or the files given (from the top of the checkout), and reports every tool's findings before it
# fails. CUDA files need a CUDA toolkit. micromamba fetches a clang-tidy that can parse its headers, and Biome.
set -euo pipefail
# shellcheck source=tools/packages.sh
source "$(dirname "$0")/packages.sh"

cuda_tidy=$cuda_clang/bin/clang-tidy
python_tools=(ruff==0.17.8 mypy==2.5.0)
python_bin=$cache/${python_tools[0]//=/}-${python_tools[1]//=/}/bin
biome_version=2.4.10
database=build-lint
failed=()

if (($#)); then
    files=("$@")
else
    mapfile -t files < <(git ls-files --cached --others --exclude-standard)
fi

# check LABEL PATTERN COMMAND...: runs the command on the files that match, if there are any.
check() {
    local matching
    mapfile -t matching < <(printf '%s\n' "${files[@]}" | grep -E "$2")
    ((${#matching[@]})) || return 0
    say "$1: ${#matching[@]} files"
    "${@:3}" "${matching[@]}" || failed+=("$1")
}

make_database() {
    configure "$database" -DWARPCLOCK_TESTS=ON --log-level=WARNING
}

# A header is checked through the files that include it.
tidy_c() {
    make_database && printf '%s\0' "$@" | xargs -0 -n 4 -P "$(nproc)" clang-tidy --quiet -p "$database"
}

# run_cuda_tidy FILE CHECKS OPTION...: clang cannot read nvcc's options, so only a file's definitions come from the
# database. The device pass is the one in which the markers exist, and it parses host code too.
run_cuda_tidy() {
    local definitions
    mapfile -t definitions < <(jq --raw-output --arg file "$PWD/$1" 'first(.[] | select(.file == $file)).command' \
        "$database/compile_commands.json" | xargs -n 1 printf '%s\n' | grep -E '^-D' | grep -vx -e -DNDEBUG)
    "$cuda_tidy" --quiet --checks="$2" "$1" -- -x cuda -std=c++17 --cuda-device-only --cuda-gpu-arch=sm_90a \
        --cuda-path="$toolkit" -Wno-unknown-cuda-version --target="$(gcc -dumpmachine)" --sysroot=/ \
        --gcc-install-dir="$(dirname "$(gcc -print-libgcc-file-name)")" -isystem "$toolkit/include/cccl" \
        -Iinclude -Isrc -Itests/gpu -Isamples -Itools/bench/gpu "${definitions[@]}" "${@:3}"
}

# The analyzer would spend each kernel's whole budget of paths inside the same markers, for seconds a kernel. So it
# follows them to its full depth in the library and, in every mode, in the file that uses them all. Any other file is
# checked twice: with its markers and a small budget, then without them and with the full one.
tidy_cuda_file() {
    local mode status=0
    case $1 in
    src/*) run_cuda_tidy "$1" '' || status=1 ;;
    tests/compile/every_macro.cu)
        for mode in '' -DWCLK_LEAN -DWCLK_HISTOGRAM -DWCLK_FLIGHT; do
            run_cuda_tidy "$1" '' ${mode:+"$mode"} || status=1
        done
        ;;
    *)
        run_cuda_tidy "$1" '' -Xclang -analyzer-config -Xclang max-nodes=1000 || status=1
        run_cuda_tidy "$1" "-*,$path_checks" -DWCLK_DISABLE || status=1
        ;;
    esac
    return "$status"
}

tidy_cuda() {
    make_database || return
    if ! has_cuda "$database"; then
        say "CUDA files cannot be checked without a CUDA toolkit"
        return 1
    fi
    fetch_cuda_clang || return
    toolkit=$(sed -n 's|^CUDAToolkit_BIN_DIR:[A-Z]*=\(.*\)/bin$|\1|p' "$database/CMakeCache.txt")
    path_checks=$("$cuda_tidy" --list-checks | grep -o 'clang-analyzer-.*' | grep -v deadcode | paste -sd ,)
    export toolkit cuda_tidy database path_checks
    export -f tidy_cuda_file run_cuda_tidy
    printf '%s\0' "$@" | xargs -0 -n 1 -P "$(nproc)" bash -c 'tidy_cuda_file "$@"' tidy
}

python_tool() {
    if [[ ! -x $python_bin/$1 ]]; then
        install_packages python3-venv && python3 -m venv "${python_bin%/bin}" &&
            "$python_bin/pip" install --quiet "${python_tools[@]}" || return
    fi
    "$python_bin/$1" "${@:2}"
}

biome() {
    local prefix=$cache/biome-$biome_version
    [[ -x $prefix/bin/biome ]] ||
        micromamba create --quiet --yes --prefix "$prefix" --channel conda-forge "biome=$biome_version" || return
    "$prefix/bin/biome" check --error-on-warnings "$@"
}

install_packages "${test_packages[@]}" git clang-format clang-tidy shellcheck
check clang-format '\.(c|h|cu|cuh|cpp)$' clang-format --dry-run --Werror
check shellcheck '\.(ba)?sh$|^(\.ci|tools/pack)/' shellcheck --external-sources
check ruff '\.py$' python_tool ruff check --no-cache --line-length 120
MYPYPATH=src/python check mypy '^(samples|tools)/.*\.py$' python_tool mypy --cache-dir=/dev/null --disallow-untyped-defs \
    --ignore-missing-imports
check "mypy, the package" '^src/python/.*\.py$' python_tool mypy --cache-dir=/dev/null --strict \
    --ignore-missing-imports
check biome '\.(js|css)$' biome
check "clang-tidy, C" '\.c$' tidy_c
check "clang-tidy, C++" '^tests/sim/.*\.cpp$' tidy_c
check "clang-tidy, CUDA" '\.cu$' tidy_cuda

if ((${#failed[@]})); then
    printf 'warpclock: findings from %s\n' "${failed[@]}" >&2
    exit 1
fi
