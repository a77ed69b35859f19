file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(wclk_import STATIC ${sources})
target_include_directories(wclk_import PRIVATE ${PROJECT_SOURCE_DIR}/tools/warpclock)
target_link_libraries(wclk_import PUBLIC wclk_format wclk_table)
