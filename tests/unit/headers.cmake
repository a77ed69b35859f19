# No identifier means two things: the test compiles every internal header in one file.
file(GLOB_RECURSE headers CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/src/*.h ${PROJECT_SOURCE_DIR}/tools/warpclock/*.h
     ${PROJECT_SOURCE_DIR}/include/warpclock/detail/*.h)
set(folders ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/src ${PROJECT_SOURCE_DIR}/tools/warpclock
    ${WCLK_ZSTD_INCLUDE_DIRS} ${JANSSON_INCLUDE_DIRS} ${CSV_INCLUDE_DIR})
if(WARPCLOCK_HAVE_CUDA AND CUPTI_INCLUDE_DIR)
    list(APPEND folders ${CUDAToolkit_INCLUDE_DIRS} ${CUPTI_INCLUDE_DIR})
else()
    list(FILTER headers EXCLUDE REGEX "/src/(agent|capture|recorder)/")
endif()
list(TRANSFORM folders PREPEND -I)
list(TRANSFORM headers PREPEND -include)
add_test(NAME headers_compile_together
    COMMAND ${CMAKE_C_COMPILER} -std=c11 -D_GNU_SOURCE -Werror -fsyntax-only ${folders} ${headers} -x c /dev/null)
set_tests_properties(headers_compile_together PROPERTIES LABELS host)
