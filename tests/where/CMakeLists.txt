add_executable(make_snapshots make_snapshots.c)
target_link_libraries(make_snapshots PRIVATE wclk_format)

wclk_python_test(where test_where MAKE_RECORDING=$<TARGET_FILE:make_snapshots>)
