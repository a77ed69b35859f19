add_executable(make_binned make_binned.c)
target_link_libraries(make_binned PRIVATE wclk_format)

foreach(topic data page)
    wclk_python_test(html_${topic} test_${topic} MAKE_RECORDING=$<TARGET_FILE:make_recording>
                     MAKE_BINNED=$<TARGET_FILE:make_binned>)
endforeach()
wclk_python_test(html_bundle test_bundle CMAKE=${CMAKE_COMMAND})
