# framecheck_add_test(NAME name SUBJECT subject [BASE subject] [KNOWN file] [ARGS flag...])
# framecheck_add_test(NAME name CASES file... [SUBJECT subject] [ARGS flag...])
#
# Adds a CTest test that runs `framecheck check`, or `gate` with BASE, or `replay` with CASES. A
# subject is a MODULE or SHARED library target, or anything that the command line takes. The test
# runs in the current source folder, so paths and framecheck.json are found from there.
function(framecheck_add_test)
  cmake_parse_arguments(PARSE_ARGV 0 ARG "" "NAME;SUBJECT;BASE;KNOWN" "CASES;ARGS")
  if(ARG_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "framecheck_add_test: unknown arguments: ${ARG_UNPARSED_ARGUMENTS}")
  endif()
  if(NOT ARG_NAME OR NOT (ARG_SUBJECT OR ARG_CASES) OR (ARG_BASE AND ARG_CASES))
    message(FATAL_ERROR "framecheck_add_test needs NAME, and SUBJECT or CASES; BASE excludes CASES")
  endif()

  foreach(subject ARG_SUBJECT ARG_BASE)
    if(TARGET "${${subject}}")
      set(${subject} "$<TARGET_FILE:${${subject}}>")
    endif()
  endforeach()

  if(ARG_CASES AND ARG_SUBJECT)
    set(words replay ${ARG_CASES} --as "${ARG_SUBJECT}")
  elseif(ARG_CASES)
    set(words replay ${ARG_CASES})
  elseif(ARG_BASE)
    set(words gate "${ARG_BASE}" "${ARG_SUBJECT}")
  else()
    set(words check "${ARG_SUBJECT}")
  endif()
  if(ARG_KNOWN)
    list(APPEND words --known "${ARG_KNOWN}")
  endif()

  add_test(NAME "${ARG_NAME}" COMMAND framecheck::framecheck ${words} ${ARG_ARGS}
           WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}")
  set_tests_properties("${ARG_NAME}" PROPERTIES LABELS framecheck)
  if(ARG_BASE)
    # Other tests would disturb the timing.
    set_tests_properties("${ARG_NAME}" PROPERTIES RUN_SERIAL TRUE)
  endif()
endfunction()
