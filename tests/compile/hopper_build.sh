#!/bin/sh
# hopper_build.sh NVCC SOURCE_ROOT: markers add no spill and no C75xx remark to the Hopper GEMM. Needs no GPU.
set -eu
nvcc=$1 root=$2
command -v "$nvcc" >/dev/null || nvcc=nvcc
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# compile NAME FLAG...: prints the stack frame and the spill bytes of each instance of the GEMM.
compile() {
    log=$work/$1.log cubin=$work/$1.cubin
    shift
    "$nvcc" -std=c++17 -gencode=arch=compute_90a,code=sm_90a -Xptxas=-v -cubin -I"$root/include" "$@" \
        "$root/samples/hopper_gemm/main.cu" -o "$cubin" >"$log" 2>&1 || { cat "$log" >&2 && exit 1; }
    sed -n '/Function properties for .*gemm/{n;p;}' "$log"
}

compile plain -DWCLK_DISABLE >"$work/plain.txt"
compile marked >"$work/marked.txt"
echo "without markers:" && cat "$work/plain.txt"
echo "with markers:" && cat "$work/marked.txt"

fail() {
    echo "FAIL: $*"
    exit 1
}
grep -q 'spill' "$work/plain.txt" || fail "ptxas reported on no GEMM"
! cmp -s "$work/plain.cubin" "$work/marked.cubin" || fail "the markers left no trace in the code"
! grep -E 'C75[0-9]{2}|Performance Loss' "$work/plain.log" "$work/marked.log" || fail "ptxas gave up on something"
cmp -s "$work/plain.txt" "$work/marked.txt" || fail "the markers changed the stack frame or the spills"
