file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(warpclock_arrow SHARED ${sources})
add_library(warpclock::arrow ALIAS warpclock_arrow)
target_link_libraries(warpclock_arrow PRIVATE wclk_views ${CMAKE_DL_LIBS})
target_include_directories(warpclock_arrow INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_link_options(warpclock_arrow PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/arrow.map)
set_target_properties(warpclock_arrow PROPERTIES
    OUTPUT_NAME warpclock-arrow
    EXPORT_NAME arrow
    VERSION ${PROJECT_VERSION}
    SOVERSION ${PROJECT_VERSION_MAJOR}
    LIBRARY_OUTPUT_DIRECTORY ${WARPCLOCK_LIB_DIR}
    LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/arrow.map)
install(TARGETS warpclock_arrow EXPORT warpclock INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
