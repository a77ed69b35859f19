add_executable(bench_format format.c)
target_link_libraries(bench_format PRIVATE wclk_format)

add_executable(bench_rewrite rewrite.c)
target_link_libraries(bench_rewrite PRIVATE wclk_rewrite)

if(WARPCLOCK_HAVE_CUDA)
    file(GLOB timer_sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/src/capture/timers/*.c)
    add_executable(bench_timers timers.c ${timer_sources})
    target_link_libraries(bench_timers PRIVATE wclk_capture)
endif()
