add_library(wclk_core STATIC array.c catalog.c clock.c file.c histogram.c map.c rank.c status.c summary.c sync_lines.c)
target_link_libraries(wclk_core PUBLIC wclk_private m)
