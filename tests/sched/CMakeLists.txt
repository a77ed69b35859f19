find_package(Python3 3.9 REQUIRED COMPONENTS Interpreter)

wclk_unit_test(sched_bias bias.c LIBRARIES wclk_views)

set(environment PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/cli WARPCLOCK=$<TARGET_FILE:warpclock_cli>
                MAKE_RECORDING=$<TARGET_FILE:make_recording>)
foreach(topic measures verb)
    add_test(NAME sched_${topic} COMMAND Python3::Interpreter -B -m unittest test_${topic}
             WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
    set_tests_properties(sched_${topic} PROPERTIES LABELS host ENVIRONMENT "${environment}")
endforeach()
