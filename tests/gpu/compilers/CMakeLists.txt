# Compilers and modes that name a module's symbols in other ways than plain nvcc.
set(sources ${CMAKE_CURRENT_SOURCE_DIR}/program.cu ${CMAKE_CURRENT_SOURCE_DIR}/second_file.cu)

function(compiler_test name program)
    wclk_gpu_command_test(compiler_${name} COMMAND sh ${CMAKE_CURRENT_SOURCE_DIR}/records.sh
        ENVIRONMENT PROGRAM=${program} WARPCLOCK=${WARPCLOCK_BIN_DIR}/warpclock
                    WORK=${PROJECT_BINARY_DIR}/tests/gpu/work/compiler_${name})
endfunction()

# -ewp takes the whole program as one file.
list(TRANSFORM sources REPLACE .+ "#include \"\\0\"\n" OUTPUT_VARIABLE includes)
list(JOIN includes "" includes)
file(CONFIGURE OUTPUT whole_program.cu CONTENT "${includes}")
add_executable(gpu_ewp ${CMAKE_CURRENT_BINARY_DIR}/whole_program.cu)
target_compile_options(gpu_ewp PRIVATE -ewp)
set_target_properties(gpu_ewp PROPERTIES CUDA_RESOLVE_DEVICE_SYMBOLS ON)
target_link_libraries(gpu_ewp PRIVATE warpclock)
add_dependencies(gpu_programs gpu_ewp)
compiler_test(ewp $<TARGET_FILE:gpu_ewp>)

# A distribution's clang is often too old for the toolkit's headers. tools/packages.sh fetches one that is not.
file(GLOB fetched $ENV{XDG_CACHE_HOME}/warpclock/clang-*/bin $ENV{HOME}/.cache/warpclock/clang-*/bin)
find_program(WARPCLOCK_CUDA_CLANG clang++-22 HINTS ${fetched} DOC "A clang++ that knows this CUDA toolkit")
# clang includes this header in every CUDA file, and a minimal toolkit leaves it out.
find_file(WARPCLOCK_CURAND_HEADER curand_mtgp32_kernel.h HINTS ${CUDAToolkit_INCLUDE_DIRS})
mark_as_advanced(WARPCLOCK_CURAND_HEADER)
if(NOT WARPCLOCK_CUDA_CLANG OR NOT WARPCLOCK_CURAND_HEADER)
    compiler_test(clang "")
    compiler_test(clang_rdc "")
    return()
endif()

execute_process(COMMAND gcc -dumpmachine OUTPUT_VARIABLE machine OUTPUT_STRIP_TRAILING_WHITESPACE)
execute_process(COMMAND gcc -print-libgcc-file-name OUTPUT_VARIABLE libgcc)
cmake_path(GET libgcc PARENT_PATH gcc_folder)
cmake_path(GET CUDAToolkit_BIN_DIR PARENT_PATH toolkit)
file(GLOB_RECURSE device_headers CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/include/warpclock/*)

# clang_test(NAME OPTION...)
function(clang_test name)
    set(objects "")
    foreach(source ${sources})
        cmake_path(GET source STEM stem)
        list(APPEND objects ${name}_${stem}.o)
        add_custom_command(OUTPUT ${name}_${stem}.o DEPENDS ${source} ${device_headers}
            COMMAND ${WARPCLOCK_CUDA_CLANG} -O2 -fPIC ${ARGN} --cuda-path=${toolkit} -Wno-unknown-cuda-version
                    --target=${machine} --sysroot=/ --gcc-install-dir=${gcc_folder} -isystem ${toolkit}/include/cccl
                    -I${PROJECT_SOURCE_DIR}/include -c ${source} -o ${name}_${stem}.o)
    endforeach()
    add_executable(gpu_${name} ${objects})
    set_target_properties(gpu_${name} PROPERTIES LINKER_LANGUAGE CXX)
    target_link_libraries(gpu_${name} PRIVATE warpclock CUDA::cudart)
    add_dependencies(gpu_programs gpu_${name})
    compiler_test(${name} $<TARGET_FILE:gpu_${name}>)
endfunction()

clang_test(clang --cuda-gpu-arch=sm_75 --cuda-include-ptx=all)

# nvcc links the device code, since clang's own linker needs more of LLVM than the compiler does.
clang_test(clang_rdc --cuda-gpu-arch=sm_90 -fgpu-rdc --no-offload-new-driver)
set_target_properties(gpu_clang_rdc PROPERTIES LINKER_LANGUAGE CUDA CUDA_RESOLVE_DEVICE_SYMBOLS ON
                                               CUDA_ARCHITECTURES 90-real)
