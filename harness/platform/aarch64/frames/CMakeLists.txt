# Added by fixtures/native, whose flags these frames share.
file(GLOB sources CONFIGURE_DEPENDS *.c *.S)
target_sources(framecheck_native_frames PRIVATE ${sources})
