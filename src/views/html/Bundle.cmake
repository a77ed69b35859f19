# cmake -DENTRY=main.js -DBUNDLE=OUT -P Bundle.cmake joins ES modules into one script, because a page that is a single
# file has nowhere to import them from. Each module becomes a function that returns its exports, and runs after those
# that it imports. It takes only `import {a, b} from './name.js';` and `export` before a declaration of one constant,
# function or class. A cycle, or an import that is not exported, fails the build.
cmake_minimum_required(VERSION 3.22)
cmake_path(GET ENTRY PARENT_PATH folder)
set(import "\nimport ({[^}]*}) from '\\./([a-z_]+)\\.js'")
set(export "\nexport ((const|function|class) ([A-Za-z0-9_]+))")

# ARGN is the chain of modules that led here. Sets the global property exports_NAME.
function(add_module name)
    if(name IN_LIST ARGN)
        message(FATAL_ERROR "Modules import each other: ${ARGN};${name}")
    endif()
    get_property(is_added GLOBAL PROPERTY exports_${name} SET)
    if(is_added)
        return()
    endif()
    file(READ "${folder}/${name}.js" text)
    string(PREPEND text "\n")

    string(REGEX MATCHALL "${import}" statements "${text}")
    foreach(statement IN LISTS statements)
        string(REGEX MATCH "${import}" statement "${statement}")
        set(other ${CMAKE_MATCH_2})
        string(REGEX MATCHALL "[A-Za-z0-9_]+" missing "${CMAKE_MATCH_1}")
        add_module(${other} ${ARGN} ${name})
        get_property(exported GLOBAL PROPERTY exports_${other})
        list(REMOVE_ITEM missing ${exported})
        if(missing)
            message(FATAL_ERROR "${name}.js imports ${missing}, which ${other}.js does not export")
        endif()
    endforeach()

    string(REGEX MATCHALL "${export}" exports "${text}")
    list(TRANSFORM exports REPLACE "${export}" "\\3")
    set_property(GLOBAL PROPERTY exports_${name} "${exports}")
    list(JOIN exports ", " exports)
    string(REGEX REPLACE "${import}" "\nconst \\1 = modules.\\2" text "${text}")
    string(REGEX REPLACE "${export}" "\n\\1" text "${text}")
    if(text MATCHES "\n((import|export) [^\n]*)")
        message(FATAL_ERROR "${name}.js: cannot bundle this form: ${CMAKE_MATCH_1}")
    endif()
    file(APPEND "${BUNDLE}" "modules.${name} = (() => {${text}return {${exports}};\n})();\n")
endfunction()

file(WRITE "${BUNDLE}" "'use strict';\nconst modules = {};\n")
cmake_path(GET ENTRY STEM main)
add_module(${main})
