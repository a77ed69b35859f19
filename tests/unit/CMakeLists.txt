add_library(wclk_test_main STATIC main.c)
target_include_directories(wclk_test_main PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(wclk_test_main PUBLIC wclk_core PkgConfig::CHECK)

# wclk_unit_test(NAME SOURCE... [LIBRARIES TARGET...]) builds test_NAME and runs it as the CTest test NAME, with the
# label "host". One of the sources lists its tests with WCLK_TESTS, from unit.h.
function(wclk_unit_test name)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "" LIBRARIES)
    add_executable(test_${name} ${arg_UNPARSED_ARGUMENTS})
    target_link_libraries(test_${name} PRIVATE ${arg_LIBRARIES} wclk_test_main)
    add_test(NAME ${name} COMMAND test_${name})
    set_tests_properties(${name} PROPERTIES LABELS host)
endfunction()

add_library(wclk_synthetic STATIC synthetic.c)
target_link_libraries(wclk_synthetic PUBLIC wclk_format PkgConfig::CHECK)
target_include_directories(wclk_synthetic PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})

wclk_unit_test(histogram histogram.c)
wclk_unit_test(catalog catalog.c)
wclk_unit_test(coverage coverage.c)
wclk_unit_test(file file.c)
wclk_unit_test(parallel parallel.c)
wclk_unit_test(summary_table summary_table.c LIBRARIES wclk_format)
wclk_unit_test(recording recording.c LIBRARIES wclk_synthetic wclk_reader_api)
wclk_unit_test(bad_recording bad_recording.c LIBRARIES wclk_synthetic)

include(headers.cmake)

add_subdirectory(../ptx ../ptx)
add_subdirectory(../ring ../ring)
add_subdirectory(fuzz)
