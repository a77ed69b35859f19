# Each target is installed by its own CMakeLists.txt. This adds the headers, the licence and the package files.
install(DIRECTORY include/warpclock TYPE INCLUDE)
install(TARGETS warpclock_device EXPORT warpclock INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(FILES LICENSE DESTINATION ${CMAKE_INSTALL_DATAROOTDIR}/doc/warpclock)

include(CMakePackageConfigHelpers)
set(config_folder ${CMAKE_INSTALL_LIBDIR}/cmake/warpclock)
install(EXPORT warpclock NAMESPACE warpclock:: FILE warpclock-targets.cmake DESTINATION ${config_folder})
configure_package_config_file(cmake/warpclock-config.cmake.in warpclock-config.cmake
                              INSTALL_DESTINATION ${config_folder} PATH_VARS CMAKE_INSTALL_INCLUDEDIR
                              NO_SET_AND_CHECK_MACRO NO_CHECK_REQUIRED_COMPONENTS_MACRO)
# The same promise as the SONAME's.
write_basic_package_version_file(warpclock-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${PROJECT_BINARY_DIR}/warpclock-config.cmake ${PROJECT_BINARY_DIR}/warpclock-config-version.cmake
        DESTINATION ${config_folder})

# The .pc files find everything from their own place, so an installed tree can be moved.
set(pc_folder ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig)
file(RELATIVE_PATH pc_to_include ${pc_folder} ${CMAKE_INSTALL_FULL_INCLUDEDIR})

function(install_pc_file pc_name pc_description)
    configure_file(cmake/warpclock.pc.in ${pc_name}.pc @ONLY)
    install(FILES ${PROJECT_BINARY_DIR}/${pc_name}.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endfunction()

set(pc_cflags "-I\${includedir}")
set(pc_libs "-L\${libdir} -lwarpclock-reader")
install_pc_file(warpclock-reader "Reads warpclock recordings, with no GPU")

# Without a toolkit there is no recorder, and the headers and the reader are all of warpclock.
if(WARPCLOCK_HAVE_CUDA)
    set(pc_libs "-L\${libdir} -lwarpclock")
endif()
install_pc_file(warpclock "${PROJECT_DESCRIPTION}")

if(WARPCLOCK_CLI)
    set(pc_libs "-L\${libdir} -lwarpclock-arrow")
    install_pc_file(warpclock-arrow "Reads warpclock recordings as Arrow tables")
endif()

# The source serves every compiler, so it is installed even where there was none.
if(WARPCLOCK_HAVE_CUDA)
    install(FILES src/fortran/warpclock.f90 DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/warpclock)
    install(FILES cmake/warpclock-fortran.cmake DESTINATION ${config_folder})
endif()
if(WARPCLOCK_HAVE_FORTRAN)
    string(REGEX MATCH "^[0-9]+" compiler_major "${CMAKE_Fortran_COMPILER_VERSION}")
    set(compiler ${CMAKE_Fortran_COMPILER_ID}-${compiler_major})
    install(TARGETS warpclock_fortran)
    install(FILES $<TARGET_PROPERTY:warpclock_fortran,Fortran_MODULE_DIRECTORY>/warpclock.mod
            DESTINATION ${CMAKE_INSTALL_LIBDIR}/warpclock/${compiler})
    set(pc_cflags "-I\${libdir}/warpclock/${compiler}")
    set(pc_libs "-L\${libdir} -lwarpclock-fortran -lwarpclock")
    install_pc_file(warpclock-fortran "The Fortran module of warpclock, for the compiler ${compiler}")
endif()
