# shellcheck shell=bash
# What the other scripts share: installing missing Debian or Ubuntu packages, and building. Source it.

cd "$(dirname "${BASH_SOURCE[0]}")/.." || exit

cache=${XDG_CACHE_HOME:-$HOME/.cache}/warpclock
clang_version=22.1.0
cuda_clang=$cache/clang-$clang_version
build_packages=(build-essential cmake ninja-build pkg-config libzstd-dev libjansson-dev libcsv-dev libutf8proc-dev)
# shellcheck disable=SC2034 # the scripts that source this one use it
test_packages=("${build_packages[@]}" check libsubunit-dev python3 jq)

say() {
    printf 'warpclock: %s\n' "$*" >&2
}

is_installed() {
    [[ $(dpkg-query --show --showformat='${db:Status-Status}\n' "$1" 2>/dev/null) =~ (^|$'\n')installed ]]
}

# Uses the network and sudo only if something is missing.
install_packages() {
    local package missing=() as_root=(env DEBIAN_FRONTEND=noninteractive)
    if ! command -v apt-get >/dev/null; then
        say "this is not Debian or Ubuntu, so install your system's equivalents of these yourself: $*"
        return
    fi
    for package in "$@"; do
        is_installed "$package" || missing+=("$package")
    done
    ((${#missing[@]})) || return 0
    if ((EUID != 0)); then
        if ! command -v sudo >/dev/null; then
            say "packages are missing and there is no sudo. As root, run: apt-get install ${missing[*]}"
            return 1
        fi
        as_root=(sudo "${as_root[@]}")
    fi
    say "installing ${missing[*]}"
    "${as_root[@]}" apt-get update -qq >&2
    "${as_root[@]}" apt-get install -qq --yes --no-install-recommends "${missing[@]}" >&2
}

# A distribution's clang is often too old for the CUDA toolkit's headers, so micromamba fetches one into $cuda_clang.
fetch_cuda_clang() {
    [[ -x $cuda_clang/bin/clang-tidy ]] || micromamba create --quiet --yes --prefix "$cuda_clang" --channel conda-forge \
        "clang-tools=$clang_version" "clang-${clang_version%%.*}=$clang_version"
}

# configure FOLDER CMAKE_OPTION...: a folder that exists keeps its generator.
configure() {
    CMAKE_GENERATOR=${CMAKE_GENERATOR:-Ninja} cmake -S . -B "$@" >&2
}

# build FOLDER [TARGET...]
build() {
    cmake --build "$1" --parallel "$(nproc)" ${2:+--target "${@:2}"} >&2
}

# has_cuda FOLDER: whether that build found a toolkit.
has_cuda() {
    grep -q /warpclock.dir/ "$1/compile_commands.json"
}

# python_environment FOLDER PACKAGE...: a virtual environment that has them. It is made again if the list has changed.
python_environment() {
    [[ -x $1/bin/python && $(cat "$1/packages.txt" 2>/dev/null) == "${*:2}" ]] && return
    python3 -m pip --version &>/dev/null || install_packages python3-pip || return
    # A pip of its own would take longer to install than the packages.
    python3 -m venv --clear --without-pip "$1" &&
        python3 -m pip --python "$1/bin/python" install --quiet --disable-pip-version-check --no-compile "${@:2}" >&2 &&
        echo "${*:2}" >"$1/packages.txt"
}

# The oldest toolkit that CI builds with, and the wheel's.
cuda12=$cache/cuda-12.4
fetch_cuda12() {
    [[ -x $cuda12/bin/nvcc ]] ||
        micromamba create --quiet --yes --prefix "$cuda12" --channel conda-forge cuda-version=12.4 cuda-nvcc-impl \
            cuda-cudart-static cuda-cupti-dev cuda-nvtx-dev
}
