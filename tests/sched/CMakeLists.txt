wclk_unit_test(sched_bias bias.c LIBRARIES wclk_views)

foreach(topic measures verb)
    wclk_python_test(sched_${topic} test_${topic} MAKE_RECORDING=$<TARGET_FILE:make_recording>)
endforeach()
