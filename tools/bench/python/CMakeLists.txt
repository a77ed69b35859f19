add_custom_target(bench_python
    COMMAND ${CMAKE_COMMAND} -E env PYTHONPATH=${PROJECT_BINARY_DIR}/python
            python3 -B ${CMAKE_CURRENT_SOURCE_DIR}/spans.py $<TARGET_FILE:bench_report_input>
    DEPENDS warpclock_arrow bench_report_input
    USES_TERMINAL)
