# The style sheet is compiled in, so that a report is one file and needs nothing beside it.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS html/style.css)
file(READ html/style.css style HEX)
string(REGEX REPLACE ".." "0x\\0," style "${style}")
file(CONFIGURE OUTPUT html_style.inc CONTENT "${style}0\n")

framecheck_sources(sources * shared/sections)
add_library(framecheck_reports STATIC ${sources})
target_include_directories(framecheck_reports
  PUBLIC "${PROJECT_SOURCE_DIR}" PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")
target_link_libraries(framecheck_reports PUBLIC framecheck_support_checked PkgConfig::JANSSON m)
framecheck_sanitize(framecheck_reports)
