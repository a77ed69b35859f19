#!/usr/bin/env bash
# wheel.sh [FOLDER]: builds the wheel for other machines into FOLDER, or `dist`. micromamba fetches what it is built with:
# glibc 2.17, libraries made for that, and CUDA 12.4, whose code the drivers of CUDA 12 and 13 both run.
set -euo pipefail
if (($# > 1)) || [[ ${1:-} == -* ]]; then
    echo "usage: tools/wheel.sh [FOLDER]" >&2
    exit 2
fi
destination=$(realpath --canonicalize-missing "${1:-$(dirname "$0")/../dist}")
# shellcheck source=tools/packages.sh
source "$(dirname "$0")/packages.sh"

libraries=$cache/wheel-libraries
tools=$cache/wheel-tools
calibration=$cache/cuda-12.8
sysroot=$libraries/x86_64-conda-linux-gnu/sysroot
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

fetch_libraries() {
    local package
    [[ ! -d $libraries/licenses ]] || return 0
    micromamba create --quiet --yes --prefix "$libraries" --channel conda-forge sysroot_linux-64=2.17 \
        zstd-static=1.5.7 jansson=2.15.0 libutf8proc=2.11.3
    # zstd is linked in and hidden: Python loads libwarpclock globally, where it would take the place of another's.
    rm "$libraries"/lib/libzstd.so*
    for package in zstd-static jansson libutf8proc; do
        cp -r "$(jq --raw-output .extracted_package_dir "$libraries/conda-meta/$package"-*.json)/info/licenses" \
            "$work/${package%-static}"
    done
    mkdir "$work/licenses" && mv "$work"/{zstd,jansson,libutf8proc} "$work/licenses" && mv "$work/licenses" "$libraries"
}

# The floor is the assembler's too: up to CUDA 12.6, ptxas makes a clock read stall 6 cycles longer. Triton, PyTorch's
# toolkits and the drivers that compile twins have a later one.
fetch_calibration_compiler() {
    [[ -x $calibration/bin/nvcc ]] ||
        micromamba create --quiet --yes --prefix "$calibration" --channel conda-forge cuda-version=12.8 cuda-nvcc-impl
}

# The system's libcsv asks nothing new of glibc. It is under the LGPL, so it stays a library that can be replaced.
add_libcsv() {
    mkdir "$work/include" "$work/licenses/libcsv"
    cp /usr/include/csv.h "$work/include"
    cp /usr/share/doc/libcsv3/copyright /usr/share/common-licenses/LGPL-2.1 "$work/licenses/libcsv"
    dpkg-query --show --showformat='Unchanged, from the source package ${source:Package} ${source:Version} of ' libcsv3 |
        cat - <(sed -n 's/^PRETTY_NAME="\(.*\)"/\1./p' /etc/os-release) >"$work/licenses/libcsv/SOURCE"
}

[[ $(uname -m) == x86_64 ]] || { say "this builds for x86-64 alone. Elsewhere, use: pip wheel ." && exit 1; }
install_packages "${build_packages[@]}" jq
python_environment "$tools" build==1.6.1 scikit-build-core==1.2.1 auditwheel==6.8.2 patchelf==0.19.3.0
fetch_cuda12
fetch_calibration_compiler
fetch_libraries
cp -r "$libraries/licenses" "$work"
add_libcsv

# Without -B and -L, gcc would take the system's start files and libraries first. Five files hold a copy of zstd, and
# each uses little of it.
CC=gcc CFLAGS="--sysroot=$sysroot -B$sysroot/usr/lib64" \
    LDFLAGS="-L$sysroot/usr/lib64 -L$sysroot/lib64 -pthread -Wl,--gc-sections" \
    PKG_CONFIG_LIBDIR=$libraries/lib/pkgconfig PKG_CONFIG_PATH='' LD_LIBRARY_PATH=$libraries/lib \
    "$tools/bin/python" -m build --wheel --no-isolation --outdir "$work/built" \
    -Ccmake.define.{CUDAToolkit_ROOT="$cuda12",WARPCLOCK_BUNDLED_LICENSES="$work/licenses",WARPCLOCK_WERROR=ON} \
    -Ccmake.define.WARPCLOCK_CALIBRATION_NVCC="$calibration/bin/nvcc" \
    -Ccmake.define.{CSV_INCLUDE_DIR="$work/include",CSV_LIBRARY="$(realpath "$(gcc -print-file-name=libcsv.so)")"} >&2
PATH=$tools/bin:$PATH LD_LIBRARY_PATH=$libraries/lib auditwheel repair --plat manylinux_2_17_x86_64 --only-plat \
    --wheel-dir "$destination" "$work"/built/*.whl >&2
