# Runs the markers' own text with no GPU. It is optimised in every build, and no sanitizer looks into it, as none would
# into a GPU.
add_library(wclk_ptx STATIC blocks.c parse.c run.c)
target_include_directories(wclk_ptx PUBLIC ..)
target_compile_options(wclk_ptx PRIVATE -O2 -fno-sanitize=all)
target_link_libraries(wclk_ptx PUBLIC wclk_private Threads::Threads)

wclk_unit_test(ptx_interpreter interpreter.c LIBRARIES wclk_ptx)
