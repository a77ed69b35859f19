#!/usr/bin/env bash
# pack.sh FOLDER [BUILD]: builds the GPU tests and the benchmarks, and packs them into FOLDER, which can be copied to
# another machine. BUILD is a build folder to make or reuse; the default is the checkout's `build`.
#
#   FOLDER/run [CTEST_ARGUMENT...]   runs the tests, and fails if there is no GPU
#   FOLDER/benchmark                 prints the tables of overhead
#   source FOLDER/env.sh             lets bash run `warpclock` and the programs in FOLDER/build
#
# That machine needs ctest, Python, a CUDA toolkit of the same major version, and C and C++ libraries no older than here.
set -euo pipefail
if (($# < 1 || $# > 2)) || [[ $1 == -* ]]; then
    echo "usage: tools/pack.sh FOLDER [BUILD]" >&2
    exit 2
fi
pack=$(realpath --canonicalize-missing "$1")
build=$(realpath --canonicalize-missing "${2:-$(dirname "$0")/../build}")
# shellcheck source=tools/packages.sh
source "$(dirname "$0")/packages.sh"

test_folders=(samples tests/gpu)
# The system's own libraries, the driver, and the toolkit's.
unpacked_libraries='^(ld-linux.*|lib(c|m|mvec|dl|rt|util|pthread|gcc_s|stdc\+\+|cuda|cudart|cupti|cublas.*|nv.*))\.so'

# copy FROM TO PATH... [TAR_OPTION...]
copy() {
    mkdir -p "$2"
    tar --create --directory "$1" --exclude=__pycache__ "${@:3}" | tar --extract --directory "$2"
}

copy_programs() {
    local file
    copy "$build" "$pack/build" --exclude={CMakeFiles,Makefile,cmake_install.cmake,Testing,work,'*.a','*.mod'} \
        bin lib tools/bench "${test_folders[@]}"
    while IFS= read -r -d '' file; do
        ! cmp --silent --bytes=4 "$file" <(printf '\177ELF') || programs+=("$file")
    done < <(find "$pack/build" -type f -executable -print0)
    strip "${programs[@]}"
}

# The build's package is made of links. Those to its sources become files, and the others lead into the pack.
copy_python_package() {
    copy "$build" "$pack/build" --dereference --anchored --exclude=python/warpclock/{bin,lib,include} python
    ln --symbolic --relative "$pack"/build/{bin,lib} "$pack/include" "$pack/build/python/warpclock"
}

copy_libraries() {
    local name arrow path
    mkdir "$pack/libraries"
    ldd "${programs[@]}" | sed 's/ (0x[0-9a-f]*)$//' | sort --unique | while read -r name arrow path; do
        [[ $arrow == '=>' && $path != "$pack"/* && ! $name =~ $unpacked_libraries ]] || continue
        [[ -f $path ]] || { say "$name was not found, so it cannot be packed" && exit 1; }
        cp --dereference "$path" "$pack/libraries/$name"
    done
}

# CMake writes whole paths into the lists of tests. They become paths from the pack's top, which `run` exports.
# shellcheck disable=SC2016 # ctest expands the variable
relocate_tests() {
    local file text source_dir build_dir
    source_dir=$(sed -n 's/^warpclock_SOURCE_DIR:STATIC=//p' "$build/CMakeCache.txt")
    build_dir=$(sed -n 's/^warpclock_BINARY_DIR:STATIC=//p' "$build/CMakeCache.txt")
    while IFS= read -r -d '' file; do
        text=$(<"$file")
        text=${text//"$build_dir/"/'$ENV{WARPCLOCK_PACK}/build/'}
        printf '%s\n' "${text//"$source_dir/"/'$ENV{WARPCLOCK_PACK}/'}" >"$file"
    done < <(find "$pack/build" -name CTestTestfile.cmake -print0)
    printf 'subdirs(%s)\n' "${test_folders[@]}" >"$pack/build/CTestTestfile.cmake"
}

if [[ -e $pack && ! -e $pack/.warpclock-pack && -n $(ls -A "$pack") ]]; then
    say "$pack holds something other than an earlier pack. Name a new or an empty folder."
    exit 2
fi
install_packages "${test_packages[@]}"
command -v "clang++-${clang_version%%.*}" >/dev/null || fetch_cuda_clang ||
    say "clang $clang_version could not be fetched, so the tests of its CUDA mode will be skipped"
configure "$build" -DWARPCLOCK_TESTS=ON -DWARPCLOCK_CUDA=ON -DWARPCLOCK_SAMPLES=ON -DWARPCLOCK_GPU_TESTS=ON
has_cuda "$build" || { say "there is no CUDA toolkit, version 12 or later, to build the GPU tests with" && exit 1; }
build "$build" gpu_programs

rm -rf "$pack"
mkdir -p "$pack"
touch "$pack/.warpclock-pack"
programs=()
copy . "$pack" include tools/bench "${test_folders[@]}"
copy tools/pack "$pack" run benchmark env.sh
copy_programs
copy_python_package
copy_libraries
relocate_tests
say "packed $(du --summarize --apparent-size --block-size=M "$pack" | cut -f 1) into $pack"
