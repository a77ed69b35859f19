#!/usr/bin/env bash
# test.sh [--all] [--require-gpu] [CTEST_ARGUMENT...]: installs what is missing, builds once and runs the tests. The
# programs that need a GPU are built only where there is one.
#
#   --all          also builds those programs, runs the tests of packages and of every compiler setting, and runs the
#                  host tests again under ASan and UBSan, with the fuzzers, and under ThreadSanitizer
#   --require-gpu  fails, rather than skips, where there is no GPU or its driver is too old
set -euo pipefail
# shellcheck source=tools/packages.sh
source "$(dirname "$0")/packages.sh"

all=false
ctest_arguments=()
for argument in "$@"; do
    case $argument in
    --all) all=true ;;
    --require-gpu) export WARPCLOCK_REQUIRE_GPU=1 ;;
    *) ctest_arguments+=("$argument") ;;
    esac
done

has_gpu() {
    [[ -e /dev/nvidiactl ]] || nvidia-smi --list-gpus &>/dev/null
}

# run_tests FOLDER CTEST_ARGUMENT...: ctest names the tests that it skipped, and this adds why.
run_tests() {
    "${launcher[@]}" ctest --test-dir "$@" --output-on-failure --parallel "$(nproc)" "${ctest_arguments[@]}"
    grep --no-messages '^SKIP: ' "$1/Testing/Temporary/LastTest.log" | sort --unique || true
}

test_plain() {
    local gpu_programs=OFF selection=(--label-exclude 'compile|package|fuzz')
    if $all || has_gpu; then
        gpu_programs=ON
    fi
    if $all; then
        selection=(--label-exclude fuzz)
    fi
    # Side by side with the build, since it mostly waits for the network.
    export WARPCLOCK_PYTHON=$cache/pytest/bin/python
    python_environment "$cache/pytest" pytest==9.2.0 pyarrow==27.0.0 &
    configure build -DWARPCLOCK_TESTS=ON -DWARPCLOCK_SAMPLES=$gpu_programs -DWARPCLOCK_GPU_TESTS=$gpu_programs
    build build
    wait $!
    run_tests build "${selection[@]}"
}

test_addresses() {
    # Some releases ship libFuzzer and the sanitizers' runtimes apart from clang.
    [[ -d $(clang --print-runtime-dir) || -d $(clang --print-resource-dir)/lib/linux ]] ||
        install_packages libclang-rt-dev
    configure build-sanitize -DWARPCLOCK_TESTS=ON -DWARPCLOCK_SANITIZE=ON -DWARPCLOCK_CUDA=OFF -DCMAKE_C_COMPILER=clang
    build build-sanitize
    run_tests build-sanitize --label-exclude gpu
}

# GCC's runtime, because clang's leaves symbols undefined in a shared library, which the agent forbids. It cannot start
# where addresses are randomised widely, so that is turned off if the system allows it.
test_threads() {
    local launcher=(setarch -R) probe=build/thread_sanitizer_probe
    setarch -R true 2>/dev/null || launcher=()
    if ! grep -q /tests/sim/ build/compile_commands.json; then
        say "SKIP: ThreadSanitizer runs on the simulated GPU, which needs a CUDA toolkit with CUPTI"
    elif ! gcc -fsanitize=thread -x c -o "$probe" - <<<'int main(void) {}' || ! "${launcher[@]}" "$probe"; then
        say "SKIP: ThreadSanitizer cannot run on this system"
    else
        configure build-threads -DWARPCLOCK_TESTS=ON -DWARPCLOCK_SANITIZE_THREADS=ON -DWARPCLOCK_SAMPLES=OFF \
            -DWARPCLOCK_GPU_TESTS=OFF -DCMAKE_C_COMPILER=gcc -DCMAKE_CXX_COMPILER=g++
        build build-threads sim_tests
        run_tests build-threads --label-regex sim
    fi
}

launcher=()
install_packages "${test_packages[@]}"
if $all; then
    install_packages clang
fi
test_plain
if $all; then
    test_addresses
    test_threads
fi
