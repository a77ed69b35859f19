find_path(CUPTI_INCLUDE_DIR cupti.h HINTS ${CUDAToolkit_INCLUDE_DIRS} ${CUDAToolkit_LIBRARY_ROOT}/extras/CUPTI/include
    ${CUDAToolkit_BIN_DIR}/../extras/CUPTI/include)
find_library(CUPTI_LIBRARY cupti HINTS ${CUDAToolkit_LIBRARY_DIR} ${CUDAToolkit_BIN_DIR}/../extras/CUPTI/lib64)
if(NOT CUPTI_INCLUDE_DIR OR NOT CUPTI_LIBRARY)
    message(WARNING "warpclock: this CUDA toolkit has no CUPTI, so `record` is left out. The host API still works.")
    return()
endif()
get_filename_component(cupti_folder ${CUPTI_LIBRARY} DIRECTORY)
# Where it was at build time, then where NVIDIA's installers put it.
set(cupti_folders ${cupti_folder} /usr/local/cuda/lib64 /usr/local/cuda/extras/CUPTI/lib64)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
add_library(warpclock_agent MODULE ${sources})
target_include_directories(warpclock_agent SYSTEM PRIVATE ${CUPTI_INCLUDE_DIR})
target_compile_definitions(warpclock_agent PRIVATE
    WCLK_TOOLKIT="${CUDAToolkit_VERSION}" WCLK_CUPTI_LIBRARY="libcupti.so.${CUDAToolkit_VERSION_MAJOR}")
target_link_libraries(warpclock_agent PRIVATE wclk_capture wclk_rewrite)
target_link_options(warpclock_agent PRIVATE
    LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/agent.map LINKER:-z,nodelete LINKER:--no-undefined)
set_target_properties(warpclock_agent PROPERTIES
    OUTPUT_NAME warpclock-agent
    LIBRARY_OUTPUT_DIRECTORY ${WARPCLOCK_LIB_DIR}/warpclock
    BUILD_WITH_INSTALL_RPATH ON
    INSTALL_RPATH "${cupti_folders}")
install(TARGETS warpclock_agent DESTINATION ${CMAKE_INSTALL_LIBDIR}/warpclock)
