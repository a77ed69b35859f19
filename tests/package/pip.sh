#!/usr/bin/env bash
# pip.sh CHECK: runs one of the functions below. Each installs into a fresh environment, as a user would.
# shellcheck source=tests/package/steps.sh
source "$(dirname "$0")/steps.sh"
unset PYTHONPATH

# pip_install PIP_ARGUMENT...: sets `site` to the folder of the environment's packages.
pip_install() {
    python3 -m venv --without-pip environment
    python3 -m pip --python environment/bin/python install --quiet --disable-pip-version-check --no-compile \
        pyarrow==27.0.0 "$@"
    PATH=$work/environment/bin:$PATH
    site=$(python -c 'import sysconfig; print(sysconfig.get_path("platlib"))')
}

check_reading() {
    cp "$SOURCE/samples/gemm.wclk" .
    prints "^$work/environment/bin/warpclock$" command -v warpclock
    prints 'load tile .* 16,384' warpclock report gemm.wclk
    prints '^\[16384\]$' python -c 'import warpclock
print(warpclock.load("gemm.wclk").sections(section="load tile")["count"].to_pylist())'
    prints "$(python -c 'import warpclock; print(warpclock.__version__)')" warpclock --version
    ls "$(python -c 'import warpclock; print(warpclock.include_dir())')/warpclock/device.cuh" "$site/warpclock/py.typed"

    # shellcheck disable=SC2046 # several options
    "$CC" "$SOURCE/tests/package/consumer/read.c" -o read \
        $(PKG_CONFIG_PATH=$site/warpclock/lib/pkgconfig pkg-config --cflags --libs warpclock-reader)
    prints '^49152 spans$' env LD_LIBRARY_PATH="$site/warpclock/lib" ./read gemm.wclk
}

the_wheel_records_and_reads() {
    command -v micromamba >/dev/null || skip "micromamba was not found"
    [[ $(uname -m) == x86_64 ]] || skip "tools/wheel.sh builds for x86-64 alone"
    "$SOURCE/tools/wheel.sh" dist
    pip_install dist/warpclock-*-py3-none-*manylinux_2_17_x86_64*.whl
    check_reading

    ls "$site"/warpclock-*.dist-info/licenses/{LICENSE,zstd,jansson,libutf8proc,libcsv/LGPL-2.1}
    prints "libcsv.* => $site/.*warpclock.libs/" ldd "$site/warpclock/bin/warpclock"
    readelf --dynamic "$site"/warpclock/{bin/*,lib/*.so.0,lib/warpclock/*.so} >dynamic.txt
    lacks 'PATH.*(cuda-12|wheel-libraries)' dynamic.txt
    nm --dynamic --defined-only --just-symbols "$site/warpclock/lib/libwarpclock.so.0" >symbols.txt
    lacks ZSTD symbols.txt
    # With an assembler before 12.8, the floor would be 6 cycles above that of a twin.
    strings "$site"/warpclock/lib/{libwarpclock.so.0,warpclock/*.so} >strings.txt
    prints "release 12[.]8" cat strings.txt
    lacks "release 12[.][0-6]" strings.txt

    prints "$no_gpu" env CUDA_VISIBLE_DEVICES= warpclock record -- true
    [[ -n $AGENT ]] || skip "recording on the simulated GPU needs a CUDA toolkit with CUPTI"
    # Where PyTorch's wheels put CUPTI. The driver alone is on the library path.
    mkdir driver
    ln -s "$SIM/lib/libcuda.so.1" driver
    for cupti in cuda_cupti/lib/libcupti.so.12 cu13/lib/libcupti.so.13; do
        rm -rf "$site/nvidia"
        install -D "$SIM/lib/libcupti.so" "$site/nvidia/$cupti"
        LD_LIBRARY_PATH=$work/driver LD_DEBUG=libs warpclock doctor >doctor.txt 2>&1 || true
        prints "calling init: .*/nvidia/$cupti" cat doctor.txt
    done
    prints '6,000 spans of 3 launches' env LD_LIBRARY_PATH="$work/driver" \
        warpclock record -o simulated.wclk -- "$SIM/bin/spans" three_launches
    prints 'step .* 6,000' warpclock report simulated.wclk
    prints '^\[20\]$' env LD_LIBRARY_PATH="$work/driver" python -c 'import ctypes, sys, warpclock
with warpclock.record() as run:
    ctypes.CDLL(sys.argv[1]).launch(5)
print(run.sections()["count"].to_pylist())' "$SIM/python/libsim_extension.so"
}

# From a repository of the files as they are now, committed or not. Nothing is timed, so nothing is optimised.
pip_installs_from_a_git_url_with_no_toolkit() {
    git -C "$SOURCE" rev-parse 2>/dev/null || skip "the source is not a git checkout"
    git init --quiet repository
    git -C repository --work-tree="$SOURCE" add --all
    git -C repository -c user.name=test -c user.email=test commit --quiet --message=Test
    CMAKE_ARGS='-DCMAKE_DISABLE_FIND_PACKAGE_CUDAToolkit=ON -DCMAKE_C_FLAGS_RELEASE=' \
        pip_install "git+file://$work/repository"
    check_reading
    ! warpclock record -- true 2>refusal.txt || fail "record succeeded with no agent"
    prints 'reads recordings but cannot make them' cat refusal.txt
    ! python -c 'import warpclock; warpclock.record().__enter__()' 2>refusal.txt || fail "record() succeeded"
    prints 'reads recordings but cannot make them' cat refusal.txt
}

"$1"
