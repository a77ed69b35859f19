set(environment BUILD=${PROJECT_BINARY_DIR} SOURCE=${PROJECT_SOURCE_DIR} LIBDIR=${CMAKE_INSTALL_LIBDIR}
                CMAKE=${CMAKE_COMMAND} CC=${CMAKE_C_COMPILER}
                CUDACXX=$<$<BOOL:${WARPCLOCK_HAVE_CUDA}>:${CMAKE_CUDA_COMPILER}>
                FC=$<$<BOOL:${WARPCLOCK_HAVE_FORTRAN}>:${CMAKE_Fortran_COMPILER}>
                AGENT=$<TARGET_NAME_IF_EXISTS:warpclock_agent> SIM=${PROJECT_BINARY_DIR}/tests/sim)

function(wclk_package_test name script)
    add_test(NAME package.${name} COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/${script} ${ARGN})
    set_tests_properties(package.${name} PROPERTIES LABELS package SKIP_RETURN_CODE 77 TIMEOUT 300
                                                    ENVIRONMENT "${environment}")
endfunction()

foreach(library warpclock warpclock_reader warpclock_arrow warpclock_agent)
    if(TARGET ${library})
        wclk_package_test(${library}_exports_its_list exports.sh $<TARGET_FILE:${library}>
                          ${CMAKE_CURRENT_SOURCE_DIR}/exports/${library}.txt)
    endif()
endforeach()

foreach(check find_package_finds_a_moved_tree pkg_config_finds_a_moved_tree fetch_content_leaves_the_parent_alone
              with_no_cuda_there_is_a_reader_and_no_recorder)
    wclk_package_test(${check} consumers.sh ${check})
endforeach()

foreach(check a_moved_tree_records_and_reports the_tarball_records_and_reports the_deb_records_and_reports)
    wclk_package_test(${check} archives.sh ${check})
endforeach()

wclk_package_test(python_works_in_a_notebook python.sh)

foreach(check the_wheel_records_and_reads pip_installs_from_a_git_url_with_no_toolkit)
    wclk_package_test(${check} pip.sh ${check})
    set_tests_properties(package.${check} PROPERTIES TIMEOUT 900)
endforeach()
