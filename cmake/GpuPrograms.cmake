# The programs that run only on a GPU: samples, tests and benchmarks. The target gpu_programs builds them all.
add_custom_target(gpu_programs)

function(wclk_add_to_gpu_programs folder)
    get_property(targets DIRECTORY ${folder} PROPERTY BUILDSYSTEM_TARGETS)
    foreach(target ${targets})
        # Building a custom target, such as `benchmark`, may run something.
        get_target_property(type ${target} TYPE)
        if(NOT type STREQUAL UTILITY)
            add_dependencies(gpu_programs ${target})
        endif()
    endforeach()
    get_property(subfolders DIRECTORY ${folder} PROPERTY SUBDIRECTORIES)
    foreach(subfolder ${subfolders})
        wclk_add_to_gpu_programs(${subfolder})
    endforeach()
endfunction()

function(wclk_add_gpu_folder folder)
    if(WARPCLOCK_TESTS)
        # A static runtime would be most of each program, and of what tools/pack.sh packs.
        set(CMAKE_CUDA_RUNTIME_LIBRARY Shared)
        list(APPEND CMAKE_BUILD_RPATH ${CUDAToolkit_LIBRARY_DIR})
    endif()
    add_subdirectory(${folder})
    wclk_add_to_gpu_programs(${folder})
endfunction()

# wclk_gpu_command_test(NAME [SERIAL] [SLOW] [TIMEOUT seconds] [ENVIRONMENT NAME=value...] COMMAND command...)
#
# adds the test gpu.NAME, which exits with 77 to be skipped. It runs after gpu.is_usable, and fails if that does.
function(wclk_gpu_command_test name)
    cmake_parse_arguments(PARSE_ARGV 1 arg "SERIAL;SLOW" TIMEOUT "ENVIRONMENT;COMMAND")
    if(NOT WARPCLOCK_GPU_TESTS)
        return()
    endif()
    if(NOT arg_TIMEOUT)
        set(arg_TIMEOUT 90)
    endif()
    # The CUDA driver maps memory where ASan keeps its shadow gap.
    list(APPEND arg_ENVIRONMENT ASAN_OPTIONS=protect_shadow_gap=0)
    add_test(NAME gpu.${name} COMMAND ${arg_COMMAND})
    set_tests_properties(gpu.${name} PROPERTIES LABELS gpu SKIP_RETURN_CODE 77 TIMEOUT ${arg_TIMEOUT}
        RUN_SERIAL ${arg_SERIAL} FIXTURES_REQUIRED gpu ENVIRONMENT "${arg_ENVIRONMENT}")
    if(arg_SLOW)
        set_property(TEST gpu.${name} APPEND PROPERTY LABELS slow)
    endif()
endfunction()
