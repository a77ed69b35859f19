pkg_check_modules(WCLK_ZSTD REQUIRED IMPORTED_TARGET libzstd)

file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(wclk_rewrite STATIC ${sources})
target_link_libraries(wclk_rewrite PUBLIC wclk_core PkgConfig::WCLK_ZSTD)
