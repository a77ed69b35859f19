# What differs when pip builds the tree. pyproject.toml has the rest.

target_compile_options(wclk_private INTERFACE "SHELL:-include \"${PROJECT_SOURCE_DIR}/src/python/old_glibc.h\"")

# A wheel holds no links. So each library is one file, under its SONAME, and a linker script leads -l to it.
foreach(target warpclock warpclock_reader warpclock_arrow)
    if(TARGET ${target})
        set_property(TARGET ${target} PROPERTY VERSION)
        install(CODE "
            set(link \"\${CMAKE_INSTALL_PREFIX}/${CMAKE_INSTALL_LIBDIR}/$<TARGET_LINKER_FILE_NAME:${target}>\")
            file(REMOVE \"\${link}\")
            file(WRITE \"\${link}\" \"INPUT($<TARGET_SONAME_FILE_NAME:${target}>)\\n\")")
    endif()
endforeach()

# From warpclock/lib/warpclock to where NVIDIA's wheels put CUPTI 13 and 12. A wheel for other machines names no folder
# of the one that built it.
set(WARPCLOCK_BUNDLED_LICENSES "" CACHE PATH "For a wheel for other machines: the licences of what it will carry")
if(TARGET warpclock_agent)
    get_property(cupti_folders TARGET warpclock_agent PROPERTY INSTALL_RPATH)
    if(WARPCLOCK_BUNDLED_LICENSES)
        list(FILTER cupti_folders INCLUDE REGEX ^/usr/local/cuda/)
    endif()
    set_property(TARGET warpclock_agent PROPERTY INSTALL_RPATH
        $ORIGIN/../../../nvidia/cu13/lib $ORIGIN/../../../nvidia/cuda_cupti/lib ${cupti_folders})
endif()

if(WARPCLOCK_BUNDLED_LICENSES)
    install(DIRECTORY ${WARPCLOCK_BUNDLED_LICENSES}/ DESTINATION ${SKBUILD_METADATA_DIR}/licenses)
endif()
