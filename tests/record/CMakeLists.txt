file(RELATIVE_PATH bin_to_lib ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
foreach(topic OlderFile Endings LatePrograms Looking Kills Ranks)
    string(TOLOWER ${topic} name)
    wclk_python_test(record_${name} test_record.${topic} MAKE_RECORDING=$<TARGET_FILE:make_recording>
                     BIN_TO_LIB=${bin_to_lib})
endforeach()
