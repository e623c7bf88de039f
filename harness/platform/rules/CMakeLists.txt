# The libraries of generated unwind rules. Added by fixtures/native.
set(own_rules "${machine_frames}/rules")

# The assembler reads the survey as a symbol for each rule.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${own_rules}/survey.txt")
file(STRINGS "${own_rules}/survey.txt" surveyed REGEX "^[A-Za-z]")
list(TRANSFORM surveyed REPLACE "^([^ ]+) .*" ".set .Lsurveyed_\\1, 1\n")
list(JOIN surveyed "" surveyed)
file(CONFIGURE OUTPUT surveyed.inc CONTENT "${surveyed}")

file(GLOB rule_sources CONFIGURE_DEPENDS * "${own_rules}/*")
function(add_rules_library name)
  set(library "${FRAMECHECK_RESOURCES}/frames/${name}.so")
  set(names "${FRAMECHECK_RESOURCES}/frames/${name}.txt")
  add_custom_command(OUTPUT "${library}" "${names}" DEPENDS ${rule_sources} VERBATIM
    WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}"
    COMMAND "${CMAKE_COMMAND}" -E make_directory "${FRAMECHECK_RESOURCES}/frames"
    COMMAND "${CMAKE_C_COMPILER}" ${ARGN} "-I${CMAKE_CURRENT_BINARY_DIR}" "-I${own_rules}"
      -shared -nostdlib -fuse-ld=bfd -Wl,-T,rules.ld,--build-id=none rules.S -o "${library}"
    COMMAND "${CMAKE_OBJCOPY}" --rename-section .frames=.eh_frame
      --rename-section .frames_index=.eh_frame_hdr "--dump-section=.names=${names}" "${library}")
  add_custom_target(framecheck_frames_${name} ALL DEPENDS "${library}")
  add_dependencies(framecheck_native_frames framecheck_frames_${name})
endfunction()
add_rules_library(rules -DIS_REAL=1)
add_rules_library(legal-rules -DIS_REAL=0)
add_rules_library(no-index -DNO_INDEX)
