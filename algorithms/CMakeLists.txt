# The built-in subjects. Each is built as a user's plug-in is, and is one row in its family's folder.

# add_subject(NAME SUMMARY [HEADLINE] [FAULTY_MODEL] [UNAVAILABLE reason] [SOURCE name]
#             [SYMBOL function] [FLAGS ...] [LIBRARIES ...])
# The source is the file named after the subject, or after SOURCE, ending in .c or .cc. SYMBOL names
# a function like backtrace(3) in one of the libraries, to be called with no adapter.
function(add_subject name summary)
  cmake_parse_arguments(PARSE_ARGV 2 ARG "HEADLINE;FAULTY_MODEL" "UNAVAILABLE;SOURCE;SYMBOL"
    "FLAGS;LIBRARIES")
  if(NOT ARG_SOURCE)
    set(ARG_SOURCE "${name}")
  endif()
  get_filename_component(family "${name}" DIRECTORY)
  set(row "{.name = \"${name}\", .family = \"${family}\", .summary = \"${summary}\"")
  if(ARG_HEADLINE)
    string(APPEND row ", .headline = true")
  endif()
  if(ARG_FAULTY_MODEL)
    string(APPEND row ", .faulty_model = true")
  endif()
  if(ARG_SYMBOL)
    string(APPEND row ", .kind = \"symbol\", .symbol = \"${ARG_SYMBOL}\", .symbol_is_borrowed = true")
  else()
    string(APPEND row ", .kind = \"plugin\"")
  endif()
  if(ARG_UNAVAILABLE)
    string(APPEND row ", .unavailable = \"${ARG_UNAVAILABLE}\"")
  else()
    string(MAKE_C_IDENTIFIER "framecheck_${name}" target)
    set(stem "${PROJECT_SOURCE_DIR}/algorithms/${ARG_SOURCE}")
    file(GLOB source "${stem}.c" "${stem}.cc")
    framecheck_module(${target} "subjects/${name}" ${source})
    target_compile_options(${target} PRIVATE -fno-optimize-sibling-calls ${ARG_FLAGS})
    target_link_libraries(${target} PRIVATE ${ARG_LIBRARIES})
  endif()
  set_property(GLOBAL APPEND_STRING PROPERTY FRAMECHECK_SUBJECT_ROWS "${row}},\n")
endfunction()

add_subdirectory(vm)
add_subdirectory(native)

get_property(rows GLOBAL PROPERTY FRAMECHECK_SUBJECT_ROWS)
file(CONFIGURE OUTPUT "${PROJECT_BINARY_DIR}/generated/built_in_subjects.inc" CONTENT "${rows}" @ONLY)
