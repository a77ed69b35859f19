pkg_check_modules(JANSSON REQUIRED IMPORTED_TARGET GLOBAL jansson>=2.13)
# libcsv ships no pkg-config file.
find_path(CSV_INCLUDE_DIR csv.h REQUIRED)
find_library(CSV_LIBRARY csv REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(wclk_table STATIC ${sources})
target_include_directories(wclk_table PUBLIC ${CSV_INCLUDE_DIR})
target_link_libraries(wclk_table PUBLIC wclk_core PkgConfig::JANSSON PkgConfig::UTF8PROC ${CSV_LIBRARY})
