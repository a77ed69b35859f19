file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(wclk_import STATIC ${sources})
target_include_directories(wclk_import PRIVATE ${CSV_INCLUDE_DIR})
target_link_libraries(wclk_import PUBLIC wclk_format wclk_text PRIVATE PkgConfig::JANSSON ${CSV_LIBRARY})
