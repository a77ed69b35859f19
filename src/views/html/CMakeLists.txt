# The scripts run as one, in this order. A part's place in the list is its place on the page.
set(scripts dom.js model.js figures.js colours.js chart.js table.js bars.js
            header.js warnings.js timers.js kernels.js sections.js histogram.js heat.js source.js detail.js sm_map.js
            timeline_data.js timeline_draw.js timeline_input.js timeline.js
            occupancy.js sched.js outliers.js thinned.js main.js)
list(TRANSFORM scripts PREPEND scripts/)

# embed(NAME FILE...) joins the files into the string wclk_page_NAME.
function(embed name)
    set(joined ${CMAKE_CURRENT_BINARY_DIR}/${name})
    add_custom_command(OUTPUT ${joined}.inc
        COMMAND ${CMAKE_COMMAND} -E cat ${ARGN} > ${joined}.txt
        COMMAND ${CMAKE_COMMAND} -DTEXT=${joined}.txt -DBYTES=${joined}.inc -P ${PROJECT_SOURCE_DIR}/cmake/Embed.cmake
        WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
        DEPENDS ${ARGN}
        COMMENT "Embedding the report's ${name}")
    file(CONFIGURE OUTPUT ${joined}.c
         CONTENT "const unsigned char wclk_page_${name}[] = {\n#include \"${name}.inc\"\n};\n")
    target_sources(wclk_views PRIVATE ${joined}.c)
endfunction()

embed(script ${scripts})
embed(style styles/theme.css styles/page.css)
add_custom_target(wclk_html_assets DEPENDS script.inc style.inc)

add_dependencies(wclk_views wclk_html_assets)
