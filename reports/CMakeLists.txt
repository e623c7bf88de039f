# The style sheet and the script are compiled in, so that a report is one file.
foreach(name style.css filter.js)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS html/${name})
  file(READ html/${name} bytes HEX)
  string(REGEX REPLACE ".." "0x\\0," bytes "${bytes}")
  file(CONFIGURE OUTPUT ${name}.inc CONTENT "${bytes}0\n")
endforeach()

# The page allows only the script with this hash, which it must name in base64.
file(SHA256 "${CMAKE_CURRENT_SOURCE_DIR}/html/filter.js" hash)
string(TOUPPER "${hash}" hash)
execute_process(COMMAND printf "${hash}" COMMAND basenc --base16 --decode COMMAND base64
  OUTPUT_VARIABLE hash OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
set_source_files_properties(html/html.c PROPERTIES COMPILE_DEFINITIONS "FILTER_JS_SHA256=\"${hash}\"")

framecheck_sources(sources * shared/sections)
add_library(framecheck_reports STATIC ${sources})
target_include_directories(framecheck_reports
  PUBLIC "${PROJECT_SOURCE_DIR}" PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")
target_link_libraries(framecheck_reports PUBLIC framecheck_support_checked PkgConfig::JANSSON m)
framecheck_supervisor_only(framecheck_reports)
