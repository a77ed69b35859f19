wclk_unit_test(arrow arrow.c LIBRARIES warpclock_arrow wclk_format)

# Python could not load sanitized libraries.
if(WARPCLOCK_SANITIZE OR WARPCLOCK_SANITIZE_THREADS)
    return()
endif()

function(wclk_pytest name)
    add_test(NAME python.${name} COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/run.sh ${ARGN}
             WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
    set_tests_properties(python.${name} PROPERTIES LABELS host SKIP_RETURN_CODE 77 TIMEOUT 300 ENVIRONMENT
        "PYTHONPATH=${PROJECT_BINARY_DIR}/python;WARPCLOCK=$<TARGET_FILE:warpclock_cli>;MAKE_RECORDING=$<TARGET_FILE:make_recording>")
endfunction()

wclk_pytest(reading test_tables.py test_failures.py test_parquet.py)

if(TARGET warpclock_agent)
    wclk_pytest(frameworks test_frameworks.py)
    wclk_pytest(recording test_record.py)
    wclk_pytest(earlier_kernels test_earlier_kernels.py)
    set_property(TEST python.recording python.earlier_kernels APPEND PROPERTY ENVIRONMENT
        EXTENSION=$<TARGET_FILE:sim_extension> CUPTI=$<TARGET_SONAME_FILE:sim_cupti>
        TWIN=$<TARGET_FILE:sim_twins_DEFAULT>)
    set_property(TEST python.recording python.earlier_kernels PROPERTY ENVIRONMENT_MODIFICATION
        LD_LIBRARY_PATH=path_list_prepend:$<TARGET_FILE_DIR:sim_cuda>)
endif()
