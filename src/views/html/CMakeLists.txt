file(GLOB scripts CONFIGURE_DEPENDS scripts/*.js)
set(styles styles/theme.css styles/page.css)

# embed(NAME INPUTS COMMAND...) runs a command that writes NAME.txt, and makes that the string wclk_page_NAME.
function(embed name inputs)
    set(joined ${CMAKE_CURRENT_BINARY_DIR}/${name})
    add_custom_command(OUTPUT ${joined}.inc
        COMMAND ${CMAKE_COMMAND} ${ARGN}
        COMMAND ${CMAKE_COMMAND} -DTEXT=${joined}.txt -DBYTES=${joined}.inc -P ${PROJECT_SOURCE_DIR}/cmake/Embed.cmake
        WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
        DEPENDS ${inputs}
        COMMENT "Embedding the report's ${name}")
    file(CONFIGURE OUTPUT ${joined}.c
         CONTENT "const unsigned char wclk_page_${name}[] = {\n#include \"${name}.inc\"\n};\n")
    target_sources(wclk_views PRIVATE ${joined}.c)
endfunction()

embed(script "${scripts};Bundle.cmake" -DENTRY=scripts/main.js -DBUNDLE=${CMAKE_CURRENT_BINARY_DIR}/script.txt -P Bundle.cmake)
embed(style "${styles}" -E cat ${styles} > ${CMAKE_CURRENT_BINARY_DIR}/style.txt)
add_custom_target(wclk_html_assets DEPENDS script.inc style.inc)

add_dependencies(wclk_views wclk_html_assets)
