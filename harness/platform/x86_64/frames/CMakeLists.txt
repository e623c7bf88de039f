# Added by fixtures/native, whose flags these frames share.
file(GLOB sources CONFIGURE_DEPENDS *.c *.S)
target_sources(framecheck_native_frames PRIVATE ${sources})

framecheck_module(framecheck_frames_former frames/former modules/replaceable.S)
framecheck_module(framecheck_frames_successor frames/successor modules/replaceable.S)
target_compile_definitions(framecheck_frames_former PRIVATE FORMER)
set_target_properties(framecheck_frames_former framecheck_frames_successor PROPERTIES
  LINKER_LANGUAGE C)

framecheck_module(framecheck_frames_registered frames/registered modules/registered.S)
set_target_properties(framecheck_frames_registered PROPERTIES LINKER_LANGUAGE C)

# The assembler reads the survey as a symbol for each rule.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS rules/survey.txt)
file(STRINGS rules/survey.txt surveyed REGEX "^[A-Za-z]")
list(TRANSFORM surveyed REPLACE "^([^ ]+) .*" ".set .Lsurveyed_\\1, 1\n")
list(JOIN surveyed "" surveyed)
file(CONFIGURE OUTPUT surveyed.inc CONTENT "${surveyed}")

file(GLOB rule_sources CONFIGURE_DEPENDS rules/*)
function(add_rules_library name)
  set(library "${FRAMECHECK_RESOURCES}/frames/${name}.so")
  add_custom_command(OUTPUT "${library}" DEPENDS ${rule_sources} VERBATIM
    WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}/rules"
    COMMAND "${CMAKE_COMMAND}" -E make_directory "${FRAMECHECK_RESOURCES}/frames"
    COMMAND "${CMAKE_C_COMPILER}" ${ARGN} "-I${CMAKE_CURRENT_BINARY_DIR}" -shared -nostdlib
      -fuse-ld=bfd -Wl,-T,rules.ld,--build-id=none rules.S -o "${library}"
    COMMAND "${CMAKE_OBJCOPY}" --rename-section .frames=.eh_frame
      --rename-section .frames_index=.eh_frame_hdr "${library}")
  add_custom_target(framecheck_frames_${name} ALL DEPENDS "${library}")
  add_dependencies(framecheck_native_frames framecheck_frames_${name})
endfunction()
add_rules_library(rules -DIS_REAL=1)
add_rules_library(legal-rules -DIS_REAL=0)
add_rules_library(no-index -DNO_INDEX)
