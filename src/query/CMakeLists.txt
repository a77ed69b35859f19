file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(wclk_query STATIC ${sources})
target_link_libraries(wclk_query PUBLIC wclk_format wclk_import)
