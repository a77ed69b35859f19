file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
add_library(wclk_views STATIC ${sources})
target_link_libraries(wclk_views PUBLIC wclk_query wclk_table)

add_subdirectory(html)
