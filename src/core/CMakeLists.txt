add_library(wclk_core STATIC
    array.c catalog.c clock.c coverage.c cubin.c file.c histogram.c kernel_code.c map.c parallel.c rank.c status.c
    summary.c sync_lines.c warps.c)
target_link_libraries(wclk_core PUBLIC wclk_private m Threads::Threads)

# Apart, so that the libraries that users link do not need utf8proc.
if(WARPCLOCK_CLI)
    pkg_check_modules(UTF8PROC REQUIRED IMPORTED_TARGET GLOBAL libutf8proc)
    add_library(wclk_text STATIC text.c)
    target_link_libraries(wclk_text PUBLIC wclk_private PkgConfig::UTF8PROC)
endif()
