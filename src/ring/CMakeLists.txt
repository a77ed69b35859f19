file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
add_library(wclk_ring STATIC ${sources})
target_link_libraries(wclk_ring PUBLIC wclk_core)

# GCC would fold neighbouring tests into one, in twice the instructions of their branches, which are well predicted. The
# second option is for clang's tools, which read GCC's commands.
if(CMAKE_C_COMPILER_ID STREQUAL GNU)
    set_property(SOURCE emit.c skim.c PROPERTY COMPILE_OPTIONS --param=logical-op-non-short-circuit=0
                                               -Wno-unused-command-line-argument)
endif()
