# The calibration kernels ship as machine code for each major architecture, since a driver cannot compile the PTX of a
# newer toolkit than its own. Later GPUs take the PTX.
set(WARPCLOCK_CALIBRATION_NVCC "" CACHE FILEPATH "An nvcc like the one that builds the kernels, if the toolkit's is not")
set(calibration_nvcc ${WARPCLOCK_CALIBRATION_NVCC} ${CUDAToolkit_NVCC_EXECUTABLE})
list(GET calibration_nvcc 0 calibration_nvcc)
set(calibration_targets -gencode=arch=compute_80,code=compute_80)
execute_process(COMMAND ${calibration_nvcc} --list-gpu-code OUTPUT_VARIABLE known_gpus)
string(REGEX MATCHALL "sm_(75|[89]0|1[0-9]0)" known_gpus "${known_gpus}")
foreach(gpu ${known_gpus})
    string(REPLACE sm_ compute_ virtual ${gpu})
    list(APPEND calibration_targets -gencode=arch=${virtual},code=${gpu})
endforeach()
file(GLOB_RECURSE device_headers ${PROJECT_SOURCE_DIR}/include/warpclock/*)
function(embed_calibration name)
    set(fatbin ${CMAKE_CURRENT_BINARY_DIR}/${name}.fatbin)
    add_custom_command(OUTPUT ${fatbin}.inc
        COMMAND ${calibration_nvcc} -fatbin -no-compress ${calibration_targets} ${ARGN}
                -I${PROJECT_SOURCE_DIR}/include
                -I${PROJECT_SOURCE_DIR}/src ${CMAKE_CURRENT_SOURCE_DIR}/calibration.cu -o ${fatbin}
        COMMAND ${CMAKE_COMMAND} -DTEXT=${fatbin} -DBYTES=${fatbin}.inc -P ${PROJECT_SOURCE_DIR}/cmake/Embed.cmake
        DEPENDS calibration.cu calibration.h ${device_headers}
        COMMENT "Compiling ${name}.fatbin")
    file(CONFIGURE OUTPUT ${fatbin}.c
         CONTENT "_Alignas(8) const unsigned char wclk_${name}_image[] = {\n#include \"${name}.fatbin.inc\"\n};\n")
    target_sources(wclk_capture PRIVATE ${fatbin}.c ${fatbin}.inc)
endfunction()

file(GLOB sources CONFIGURE_DEPENDS *.c)
list(FILTER sources EXCLUDE REGEX "/(api|early_units|standalone|units)[.]c$")
add_library(wclk_capture STATIC ${sources})
embed_calibration(calibration)
embed_calibration(lean_calibration -DWCLK_LEAN)
target_include_directories(wclk_capture SYSTEM PUBLIC ${CUDAToolkit_INCLUDE_DIRS})
target_link_libraries(wclk_capture PUBLIC wclk_ring wclk_format ${CMAKE_DL_LIBS})

file(GLOB timer_sources CONFIGURE_DEPENDS timers/*.c)
add_library(warpclock SHARED api.c early_units.c standalone.c units.c ${timer_sources})
add_library(warpclock::warpclock ALIAS warpclock)
target_link_libraries(warpclock PRIVATE wclk_capture wclk_reader_api INTERFACE warpclock_device)
# nodelete: instrumented libraries call into it as they unload.
target_link_options(warpclock PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/warpclock.map LINKER:-z,nodelete)
set_target_properties(warpclock PROPERTIES
    VERSION ${PROJECT_VERSION}
    SOVERSION ${PROJECT_VERSION_MAJOR}
    LIBRARY_OUTPUT_DIRECTORY ${WARPCLOCK_LIB_DIR}
    LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/warpclock.map)
install(TARGETS warpclock EXPORT warpclock)
