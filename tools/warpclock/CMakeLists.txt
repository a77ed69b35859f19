file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
add_executable(warpclock_cli ${sources})
target_include_directories(warpclock_cli PRIVATE .)
file(RELATIVE_PATH bin_to_lib ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
target_compile_definitions(warpclock_cli PRIVATE WCLK_AGENT_FROM_BIN="${bin_to_lib}/warpclock/libwarpclock-agent.so")
target_link_libraries(warpclock_cli PRIVATE ${CMAKE_DL_LIBS} wclk_views wclk_rewrite)
set_target_properties(warpclock_cli PROPERTIES OUTPUT_NAME warpclock RUNTIME_OUTPUT_DIRECTORY ${WARPCLOCK_BIN_DIR})
install(TARGETS warpclock_cli)

set(script ${CMAKE_CURRENT_SOURCE_DIR}/completion.bash)
add_custom_command(OUTPUT completion.inc
    COMMAND ${CMAKE_COMMAND} -DTEXT=${script} -DBYTES=completion.inc -P ${PROJECT_SOURCE_DIR}/cmake/Embed.cmake
    DEPENDS ${script} VERBATIM)
file(CONFIGURE OUTPUT completion_script.c
     CONTENT "const unsigned char cli_completion_script[] = {\n#include \"completion.inc\"\n};\n")
target_sources(warpclock_cli PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/completion_script.c completion.inc)

# SOURCE_DATE_EPOCH fixes it, for a build that can be reproduced.
string(TIMESTAMP date %Y-%m-%d UTC)
set_source_files_properties(man_page.c PROPERTIES COMPILE_DEFINITIONS WCLK_DATE="${date}")

# The program writes both, so it has to run where it is built.
if(NOT CMAKE_CROSSCOMPILING OR CMAKE_CROSSCOMPILING_EMULATOR)
    add_custom_command(TARGET warpclock_cli POST_BUILD
        COMMAND warpclock_cli --man > warpclock.1
        COMMAND warpclock_cli --bash-completion > warpclock.bash
        BYPRODUCTS warpclock.1 warpclock.bash VERBATIM)
    install(FILES ${CMAKE_CURRENT_BINARY_DIR}/warpclock.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
    install(FILES ${CMAKE_CURRENT_BINARY_DIR}/warpclock.bash RENAME warpclock
            DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
endif()
