# The libraries of the kinds that only AArch64 has. Included by fixtures/native.
function(add_protected_library name protection)
  framecheck_module(framecheck_frames_${name} frames/${name} modules/library.c)
  target_compile_options(framecheck_frames_${name} PRIVATE -mbranch-protection=${protection})
endfunction()
add_protected_library(a-key pac-ret)
add_protected_library(b-key pac-ret+b-key)
# Pages are guarded only if every object is marked for it, which start-up files may not be.
add_protected_library(bti bti)
target_link_options(framecheck_frames_bti PRIVATE -nostdlib)

framecheck_module(framecheck_frames_sve frames/sve "${machine_frames}/modules/sve.c")
target_compile_options(framecheck_frames_sve PRIVATE -march=armv8.2-a+sve)

# qemu-user never hands out an address twice unless it is asked for.
foreach(name former successor)
  target_link_options(framecheck_frames_${name} PRIVATE
    -fuse-ld=bfd LINKER:-Ttext-segment=0x1000000000)
endforeach()
