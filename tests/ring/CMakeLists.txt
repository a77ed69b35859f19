# The ring protocol, with no GPU: the markers' own text in an interpreter, and the real decoder beside it.
add_library(wclk_ring_rig STATIC audit.c decoded.c drain.c gpu.c program.c)
target_include_directories(wclk_ring_rig PUBLIC . ../unit)
target_compile_options(wclk_ring_rig PRIVATE -O2)
target_link_libraries(wclk_ring_rig PUBLIC wclk_ring wclk_ptx PkgConfig::CHECK m)

add_library(wclk_ring_trial STATIC trial.c)
target_link_libraries(wclk_ring_trial PUBLIC wclk_ring_rig)

foreach(name random_programs scenes repeats times bins snapshot)
    wclk_unit_test(ring_${name} ${name}.c LIBRARIES wclk_ring_trial)
endforeach()
wclk_unit_test(kernel_name kernel_name.c LIBRARIES wclk_ring)
wclk_unit_test(sort sort.c LIBRARIES wclk_ring)
