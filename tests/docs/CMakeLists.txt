set(environment CMAKE=${CMAKE_COMMAND} C_COMPILER=${CMAKE_C_COMPILER}
                INSTALL_SCRIPT=${PROJECT_BINARY_DIR}/tools/warpclock/cmake_install.cmake)
if(WARPCLOCK_HAVE_CUDA)
    list(JOIN CUDAToolkit_INCLUDE_DIRS : cuda_includes)
    list(APPEND environment NVCC=${CMAKE_CUDA_COMPILER} CUDA_INCLUDES=${cuda_includes}
                            CXX_COMPILER=${CMAKE_CXX_COMPILER})
endif()

# A class that needs another program is a test of its own, so that its skip leaves the others passed.
function(wclk_docs_test name tests)
    wclk_python_test(docs_${name} ${tests} ${environment})
endfunction()

wclk_docs_test(man_page_groff test_man_page.Groff)
wclk_docs_test(man_page_mandoc test_man_page.Mandoc)
wclk_docs_test(installed test_man_page.Installed)
wclk_docs_test(completion test_completion.Bash)
wclk_docs_test(completion_with_package test_completion.BashCompletion)
wclk_docs_test(commands test_commands)
wclk_docs_test(pages test_pages)
wclk_docs_test(code_c test_code.C)
wclk_docs_test(code_cuda test_code.Cuda)
wclk_docs_test(code_fortran test_code.Fortran)
