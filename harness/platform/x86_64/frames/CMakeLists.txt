# Added by fixtures/native, whose flags these frames share.
file(GLOB sources CONFIGURE_DEPENDS *.c *.S)
target_sources(framecheck_native_frames PRIVATE ${sources})

framecheck_module(framecheck_frames_former frames/former modules/replaceable.S)
framecheck_module(framecheck_frames_successor frames/successor modules/replaceable.S)
target_compile_definitions(framecheck_frames_former PRIVATE FORMER)
set_target_properties(framecheck_frames_former framecheck_frames_successor PROPERTIES
  LINKER_LANGUAGE C)
