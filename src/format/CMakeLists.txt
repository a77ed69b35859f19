pkg_check_modules(WCLK_ZSTD REQUIRED IMPORTED_TARGET libzstd)

add_library(wclk_format STATIC
    append.c block_read.c block_write.c builds.c capture_filter.c columns.c cursor.c header.c input.c load.c merge.c
    recording.c rows.c summaries.c summary_table.c warnings.c writer.c)
target_link_libraries(wclk_format PUBLIC wclk_core PkgConfig::WCLK_ZSTD)

# Objects rather than an archive, so that each shared library that links them exports them.
add_library(wclk_reader_api OBJECT reader.c)
target_link_libraries(wclk_reader_api PUBLIC wclk_format)

add_library(warpclock_reader SHARED)
add_library(warpclock::reader ALIAS warpclock_reader)
target_link_libraries(warpclock_reader PRIVATE wclk_reader_api)
target_include_directories(warpclock_reader INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_link_options(warpclock_reader PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/reader.map)
set_target_properties(warpclock_reader PROPERTIES
    OUTPUT_NAME warpclock-reader
    EXPORT_NAME reader
    VERSION ${PROJECT_VERSION}
    SOVERSION ${PROJECT_VERSION_MAJOR}
    LIBRARY_OUTPUT_DIRECTORY ${WARPCLOCK_LIB_DIR}
    LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/reader.map)
install(TARGETS warpclock_reader EXPORT warpclock INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
