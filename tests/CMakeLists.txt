pkg_check_modules(CHECK REQUIRED IMPORTED_TARGET check)
find_package(Python3 3.9 REQUIRED COMPONENTS Interpreter)

# wclk_python_test(NAME TESTS [VARIABLE=value...]) runs a unittest module or class of the current folder as the CTest test
# NAME, with the label "host". If any case in it is skipped and none fails, so is the test.
function(wclk_python_test name tests)
    add_test(NAME ${name} COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/run_unittest.py ${tests}
             WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
    set(environment WARPCLOCK=$<TARGET_FILE:warpclock_cli> PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/cli ${ARGN})
    set_tests_properties(${name} PROPERTIES LABELS host SKIP_RETURN_CODE 77 TIMEOUT 300 ENVIRONMENT "${environment}")
endfunction()

add_subdirectory(unit)
add_subdirectory(cli)
add_subdirectory(record)
add_subdirectory(sched)
add_subdirectory(where)
add_subdirectory(explain)
add_subdirectory(rewrite)
add_subdirectory(markers)
add_subdirectory(docs)
add_subdirectory(html)
add_subdirectory(python)
if(WARPCLOCK_HAVE_CUDA)
    add_subdirectory(compile)
    add_subdirectory(identity)
    add_subdirectory(sim)
endif()
if(WARPCLOCK_HAVE_CUDA AND WARPCLOCK_GPU_TESTS)
    wclk_add_gpu_folder(gpu)
else()
    add_test(NAME gpu.all COMMAND sh -c [[
        [ "${WARPCLOCK_REQUIRE_GPU:-0}" = 0 ] && echo "SKIP: this build leaves out the GPU tests" && exit 77
        echo "FAIL: a GPU is required, but no GPU or no CUDA toolkit was found, or WARPCLOCK_GPU_TESTS is off" && exit 1]])
    set_tests_properties(gpu.all PROPERTIES LABELS gpu SKIP_RETURN_CODE 77)
endif()
# A consumer could not link sanitized libraries.
if(NOT WARPCLOCK_SANITIZE AND NOT WARPCLOCK_SANITIZE_THREADS)
    add_subdirectory(package)
endif()
