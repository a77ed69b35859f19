# A simulated GPU, on which the real recorder, agent and device headers run. sim.h shows a program for it.
if(NOT TARGET warpclock_agent)
    message(STATUS "warpclock: this CUDA toolkit has no CUPTI, so the tests on a simulated GPU are left out")
    return()
endif()

set(sim_source_dir ${CMAKE_CURRENT_SOURCE_DIR})
set(sim_library_dir ${CMAKE_CURRENT_BINARY_DIR}/lib)
set(sim_program_dir ${CMAKE_CURRENT_BINARY_DIR}/bin)
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)

add_library(sim_headers INTERFACE)
target_include_directories(sim_headers INTERFACE ${sim_source_dir} ${sim_source_dir}/..)
target_include_directories(sim_headers SYSTEM INTERFACE ${CUDAToolkit_INCLUDE_DIRS} ${CUPTI_INCLUDE_DIR})
target_link_libraries(sim_headers INTERFACE wclk_private Threads::Threads)

# No sanitizer looks into the simulator, as none would into a driver or a GPU.
function(add_mock name major folder)
    file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.c)
    add_library(sim_${name} SHARED ${sources})
    target_compile_options(sim_${name} PRIVATE -O1 -fno-sanitize=all -fno-semantic-interposition)
    target_link_libraries(sim_${name} PUBLIC sim_headers PRIVATE ${ARGN})
    set_target_properties(sim_${name} PROPERTIES
        OUTPUT_NAME ${name} SOVERSION ${major} C_VISIBILITY_PRESET default LIBRARY_OUTPUT_DIRECTORY ${sim_library_dir})
endfunction()
add_mock(cuda 1 driver wclk_ptx m ${CMAKE_DL_LIBS})
add_mock(cupti ${CUDAToolkit_VERSION_MAJOR} cupti sim_cuda)

add_library(sim_kernels INTERFACE)
# The device headers have nvcc's pragmas, and join conditions with & so as not to branch.
set(warnings -Wall -Wextra -Wno-unknown-pragmas -Wno-bitwise-instead-of-logical $<$<BOOL:${WARPCLOCK_WERROR}>:-Werror>)
target_compile_options(sim_kernels INTERFACE "$<$<COMPILE_LANGUAGE:CXX>:-fdata-sections;${warnings}>")
target_link_options(sim_kernels INTERFACE LINKER:-T,${sim_source_dir}/kernel/bank.ld)
target_link_libraries(sim_kernels INTERFACE sim_cuda)
set_target_properties(sim_kernels PROPERTIES INTERFACE_LINK_DEPENDS ${sim_source_dir}/kernel/bank.ld)

# All that the tests here need.
add_custom_target(sim_tests)
add_dependencies(sim_tests warpclock_cli warpclock_agent)

function(add_calibration name)
    add_library(sim_${name} MODULE kernel/calibration.cpp)
    target_compile_definitions(sim_${name} PRIVATE ${ARGN})
    target_link_libraries(sim_${name} PRIVATE sim_kernels)
    string(TOUPPER ${name} upper)
    target_compile_definitions(sim_cuda PRIVATE SIM_${upper}="${CMAKE_CURRENT_BINARY_DIR}/libsim_${name}.so")
    add_dependencies(sim_tests sim_${name})
endfunction()
add_calibration(calibration)
add_calibration(lean_calibration WCLK_LEAN)

# wclk_sim_test(NAME SOURCE... [SCRIPT FILE.py] [DEFINITIONS ...] [LIBRARIES ...])
#
# Builds the program NAME, whose kernels are in .cpp files that include sim.h. The script, made of SimTest classes from
# simulated.py, becomes the test sim.NAME. With no script it is only a program for other scripts to run. The target
# sim_NAME builds all that it needs.
function(wclk_sim_test name)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" SCRIPT "DEFINITIONS;LIBRARIES")
    add_executable(sim_${name} ${arg_UNPARSED_ARGUMENTS})
    target_compile_definitions(sim_${name} PRIVATE ${arg_DEFINITIONS})
    # With the mock CUPTI loaded from the start, the agent's own search path cannot lead it to the real one.
    target_link_options(sim_${name} PRIVATE LINKER:--no-as-needed)
    target_link_libraries(sim_${name} PRIVATE ${arg_LIBRARIES} sim_kernels sim_cupti warpclock)
    set_target_properties(sim_${name} PROPERTIES
        OUTPUT_NAME ${name} ENABLE_EXPORTS ON RUNTIME_OUTPUT_DIRECTORY ${sim_program_dir})
    add_dependencies(sim_${name} sim_calibration sim_lean_calibration warpclock_cli warpclock_agent)
    add_dependencies(sim_tests sim_${name})
    if(NOT arg_SCRIPT)
        return()
    endif()
    wclk_python_test(sim.${name} ${arg_SCRIPT} SIM_PROGRAMS=${sim_program_dir}
                     TSAN_OPTIONS=suppressions=${sim_source_dir}/threads.supp)
    set_tests_properties(sim.${name} PROPERTIES LABELS "host;sim" ENVIRONMENT_MODIFICATION
        "LD_LIBRARY_PATH=path_list_prepend:${sim_library_dir};PYTHONPATH=path_list_prepend:${sim_source_dir}")
endfunction()

file(GLOB folders CONFIGURE_DEPENDS */CMakeLists.txt)
list(TRANSFORM folders REPLACE /CMakeLists.txt$ "")
foreach(folder ${folders})
    add_subdirectory(${folder})
endforeach()
