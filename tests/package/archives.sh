#!/usr/bin/env bash
# archives.sh CHECK: runs one of the functions below. CMakeLists.txt sets the variables in capitals; AGENT is empty
# where the build has none.
# shellcheck source=tests/package/steps.sh
source "$(dirname "$0")/steps.sh"

pack() {
    "${CMAKE%cmake}cpack" --config "$BUILD/CPackConfig.cmake" -G "$1" -B "$work/packed"
}

# check_tree PREFIX
check_tree() {
    local warpclock=$1/bin/warpclock
    prints 'load tile .* 16,384' "$warpclock" report "$SOURCE/samples/gemm.wclk"
    ls "$1"/{include/warpclock/device.cuh,share/doc/warpclock/LICENSE,share/man/man1/warpclock.1} \
        "$1/$LIBDIR"/{libwarpclock-reader.so.0,cmake/warpclock/warpclock-config.cmake,pkgconfig/warpclock.pc}
    if [[ -z $AGENT ]]; then
        ! "$warpclock" record -- true 2>refusal.txt || fail "record succeeded with no agent"
        prints 'reads recordings but cannot make them' cat refusal.txt
        return
    fi
    prints "^$1/$LIBDIR/warpclock/libwarpclock-agent.so$" "$warpclock" record -- printenv CUDA_INJECTION64_PATH
    # It is the agent that looks for a GPU, so this shows that it loads.
    prints "$no_gpu" env CUDA_VISIBLE_DEVICES= "$warpclock" record -- true
    prints '6,000 spans of 3 launches' env LD_LIBRARY_PATH="$SIM/lib" \
        "$warpclock" record -o simulated.wclk -- "$SIM/bin/spans" three_launches
    prints 'step .* 6,000' "$warpclock" report simulated.wclk
}

a_moved_tree_records_and_reports() {
    install_moved "$BUILD"
    check_tree "$work/moved"
}

the_tarball_records_and_reports() {
    pack TGZ
    tar -xf packed/warpclock-*.tar.gz
    check_tree "$work"/warpclock-*
}

the_deb_records_and_reports() {
    command -v dpkg-shlibdeps >/dev/null || skip "dpkg-shlibdeps was not found"
    pack DEB
    dpkg-deb --field packed/warpclock_*.deb Depends Pre-Depends Recommends >depends.txt
    for library in libc6 libcsv libjansson libutf8proc libzstd; do
        prints "$library" cat depends.txt
    done
    lacks 'cuda|cupti|nvidia|fortran|check' depends.txt
    dpkg-deb --extract packed/warpclock_*.deb root
    check_tree "$work/root/usr"
}

"$1"
