#!/bin/sh
# compile.sh CHECK: runs one of the functions below. CMakeLists.txt sets NVCC, NVRTC, CC, CXX, INCLUDE and
# HAVE_CUBLAS.
set -eu
here=$(cd "$(dirname "$0")" && pwd)
source=$here/every_macro.cu
host_warnings="-Wall -Wextra -Werror -pedantic"
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

fail() {
    echo "FAIL: $*"
    exit 1
}

require() {
    command -v "$1" >/dev/null || { echo "SKIP: $1 was not found" && exit 77; }
}

# quietly COMMAND...: it must succeed and print nothing, for ptxas has warnings that no flag turns into errors.
quietly() {
    "$@" >output.txt 2>&1 || fail "$*: $(cat output.txt)"
    [ ! -s output.txt ] || fail "$*: expected no warning, got: $(cat output.txt)"
}

nvcc() {
    require "$NVCC"
    quietly "$NVCC" -I"$INCLUDE" -Werror=all-warnings -Xcompiler=-Wall,-Wextra "$@"
}

both_ways() {
    nvcc "$@"
    nvcc -DWCLK_DISABLE "$@"
}

# machine_code NAME NVCC_ARGUMENT...: instructions, registers and memory use, into NAME.sass.
machine_code() {
    name=$1
    shift
    nvcc -arch=sm_90 -cubin "$@" -o code.cubin
    cuobjdump -sass -res-usage code.cubin >"$name.sass"
    grep -q EXIT "$name.sass" || fail "expected machine code in $name.sass, got: $(cat "$name.sass")"
}

# The markers' arguments have effects on memory, so evaluating one would show.
disabling_gives_the_unmarked_machine_code() {
    require cuobjdump
    require nvdisasm
    sed '3,${/WCLK_\|warpclock/d}' "$source" >unmarked.cu
    machine_code unmarked unmarked.cu
    machine_code disabled -DWCLK_DISABLE "$source"
    machine_code enabled "$source"
    diff unmarked.sass disabled.sass || fail "WCLK_DISABLE changed the machine code"
    ! cmp -s unmarked.sass enabled.sass || fail "the markers made no code even when enabled"
}

every_architecture_compiles_both_ways() {
    require "$NVCC"
    for code in $("$NVCC" --list-gpu-code); do
        [ "${code#sm_}" -ge 75 ] || continue
        echo "$code"
        both_ways -arch="$code" -cubin "$source"
    done
}

every_standard_compiles_both_ways() {
    for standard in 14 17 20; do
        both_ways -arch=sm_90 -std=c++$standard -c "$source"
    done
}

every_switch_compiles() {
    require "$NVRTC"
    for switch in -DWCLK_LEAN -DWCLK_HISTOGRAM -DWCLK_FLIGHT; do
        nvcc -arch=sm_75 -std=c++14 "$switch" -c "$source"
        nvcc -arch=sm_90 "$switch" -cubin "$source"
        nvcc -arch=sm_120 -G -rdc=true "$switch" -c "$source"
        quietly "$NVRTC" "$source" switch.ptx -arch=compute_80 -I"$INCLUDE" "$switch"
    done
}

lean_ignores_its_number() {
    nvcc -arch=sm_90 -DWCLK_LEAN -ptx "$source" -o bare.ptx
    nvcc -arch=sm_90 -DWCLK_LEAN=100 -ptx "$source" -o numbered.ptx
    cmp bare.ptx numbered.ptx || fail "the number changed the code"
}

# Otherwise the host would launch a k<__COUNTER__> that the GPU's pass never made.
a_scope_counts_alike_for_the_host_and_the_gpu() {
    printf '%s\n' '#include <warpclock/device.cuh>' 'enum { before = __COUNTER__ };' \
        '__global__ void k() { WCLK_KERNEL(); WCLK_SCOPE("a"); WCLK_SCOPE("b", 1); }' \
        'static_assert(__COUNTER__ == before + 3, "");' >counter.cu
    both_ways -arch=sm_90 -c counter.cu
}

# cuBLAS, which one sample includes, is not in every toolkit.
samples_compile_both_ways() {
    for sample in "$INCLUDE"/../samples/*.cu "$INCLUDE"/../samples/*/*.cu; do
        if [ -n "$HAVE_CUBLAS" ] || ! grep -q '<cublas' "$sample"; then
            both_ways -std=c++17 -arch=compute_90a -ptx "$sample"
        fi
    done
}

a_kernel_keeps_its_short_name() {
    nvcc -arch=sm_90 -cubin "$source" -o code.cubin
    tr '\0' '|' <code.cubin >text
    for name in load "either side"; do
        grep -aq "every_macro.cu|$name|" text || fail "expected '$name' after the file in a description"
    done
}

# names_its_control PTX_FILE: a recorder asks each module for this symbol.
names_its_control() {
    grep -q '\.const .* wclk_control\[' "$1" || fail "expected wclk_control, got: $(grep -m 1 wclk_control "$1")"
}

ewp_keeps_the_controls_name() {
    nvcc -arch=sm_90 -ewp -ptx "$source" -o code.ptx
    names_its_control code.ptx
}

# A distribution's clang is often too old for the toolkit's headers, so this takes the one that tools/lint.sh fetches.
clang_compiles_for_the_gpu() {
    require "$NVCC"
    for clang in "${XDG_CACHE_HOME:-$HOME/.cache}"/warpclock/clang-*/bin/clang++-*; do :; done
    require "$clang"
    toolkit=$(dirname "$(dirname "$(readlink -f "$(command -v "$NVCC")")")")
    for switch in -fno-gpu-rdc -fgpu-rdc -DWCLK_LEAN -DWCLK_HISTOGRAM -DWCLK_FLIGHT -DWCLK_DISABLE; do
        quietly "$clang" -x cuda -O2 -Wall -Wextra --cuda-gpu-arch=sm_90 --cuda-path="$toolkit" \
            -Wno-unknown-cuda-version --target="$(gcc -dumpmachine)" --sysroot=/ \
            --gcc-install-dir="$(dirname "$(gcc -print-libgcc-file-name)")" -isystem "$toolkit/include/cccl" \
            -I"$INCLUDE" "$switch" --cuda-device-only -S "$source" -o code.ptx
        quietly "$toolkit/bin/ptxas" -arch=sm_90 -c code.ptx
        [ "$switch" = -DWCLK_DISABLE ] || names_its_control code.ptx
    done
}

debug_builds_compile_both_ways() {
    both_ways -arch=sm_90 -G -c "$source"
}

half_types_compile_both_ways() {
    both_ways -arch=sm_90 -cubin "$here/half_types.cu"
}

# Before C++17 there are no inline variables, so the header takes another way to a single control symbol.
two_files_link_with_rdc() {
    for standard in 14 17; do
        nvcc -arch=sm_90 -std=c++$standard -rdc=true -shared -Xcompiler=-fPIC "$source" "$here/second_file.cu"
    done
    nvcc -arch=sm_90 -DWCLK_DISABLE -rdc=true -c "$source" "$here/second_file.cu"
}

nvrtc_compiles_both_ways() {
    require "$NVRTC"
    quietly "$NVRTC" "$source" enabled.ptx -arch=compute_75 -I"$INCLUDE"
    quietly "$NVRTC" "$source" disabled.ptx -arch=compute_75 -I"$INCLUDE" -DWCLK_DISABLE
    grep -q '%clock' enabled.ptx || fail "expected a clock read in the enabled PTX"
    ! grep '%clock' disabled.ptx || fail "expected no clock read in the disabled PTX"
}

# evaluates_nothing CXX_ARGUMENT...
evaluates_nothing() {
    require "$CXX"
    # shellcheck disable=SC2086
    quietly "$CXX" $host_warnings "$@" "$here/host_only.cpp" -o host_only
    ./host_only || fail "evaluated arguments: expected 0, got $?"
}

plain_cxx_evaluates_nothing() {
    for standard in 14 20; do
        evaluates_nothing -std=c++$standard -I"$INCLUDE"
        evaluates_nothing -std=c++$standard -I"$INCLUDE" -DWCLK_DISABLE
    done
}

# A project keeps its copy where <warpclock/device.cuh> would be, with none of the other headers.
off_h_works_when_vendored_alone() {
    require "$CXX"
    mkdir -p vendored/warpclock
    cp "$INCLUDE/warpclock/off.h" vendored/warpclock/device.cuh
    INCLUDE=vendored
    evaluates_nothing -I"$INCLUDE"
    nvcc -arch=sm_90 -c "$source"
}

# headers_compile_in_every_standard COMPILER
headers_compile_in_every_standard() {
    require "$1"
    (cd "$INCLUDE" && printf '#include <%s>\n' warpclock/*.h) | grep -v /off.h >all.cpp
    cat "$here/host_only.cpp" >>all.cpp
    for standard in 14 17 20; do
        # shellcheck disable=SC2086
        quietly "$1" -std=c++$standard $host_warnings -I"$INCLUDE" -fsyntax-only all.cpp
    done
}

host_compiler_takes_every_standard() {
    headers_compile_in_every_standard "$CXX"
}

clang_takes_every_standard() {
    headers_compile_in_every_standard clang++
}

each_public_header_compiles_alone() {
    require "$CC"
    require "$CXX"
    for path in "$INCLUDE"/warpclock/*.*; do
        header=warpclock/${path##*/}
        printf '#include <%s>\n#include <%s>\nint alone;\n' "$header" "$header" >alone.c
        # shellcheck disable=SC2086
        quietly "$CXX" -x c++ $host_warnings -I"$INCLUDE" -fsyntax-only alone.c
        # shellcheck disable=SC2086
        case $header in
        */device.cuh | */off.h) nvcc -arch=sm_90 -x cu -c alone.c ;;
        *) quietly "$CC" -std=c11 $host_warnings -I"$INCLUDE" -fsyntax-only alone.c ;;
        esac
    done
}

"$1"
