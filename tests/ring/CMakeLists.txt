# The decoder, with no GPU: on images that a GPU wrote, and on a model of the device's writer.
add_library(wclk_ring_model STATIC decoded.c model.c program.c)
target_include_directories(wclk_ring_model PUBLIC . ../unit)
target_link_libraries(wclk_ring_model PUBLIC wclk_ring PkgConfig::CHECK m)

wclk_unit_test(ring_modelled modelled.c LIBRARIES wclk_ring_model)
wclk_unit_test(ring_live live.c LIBRARIES wclk_ring_model)
wclk_unit_test(ring_followed followed.c LIBRARIES wclk_ring_model)
wclk_unit_test(ring_bins bins.c LIBRARIES wclk_ring_model)
wclk_unit_test(ring_board board.c LIBRARIES wclk_ring_model)
wclk_unit_test(kernel_name kernel_name.c LIBRARIES wclk_ring)
wclk_unit_test(sort sort.c LIBRARIES wclk_ring)

wclk_unit_test(ring_captured captured.c image.c LIBRARIES wclk_ring_model PkgConfig::ZSTD)
target_include_directories(test_ring_captured PRIVATE ../gpu)
target_compile_definitions(test_ring_captured PRIVATE IMAGES_FOLDER="${CMAKE_CURRENT_SOURCE_DIR}/images")
