# Sets FRAMECHECK_ARCHITECTURE to the name of the folder in harness/platform that is built.
if(CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|amd64|AMD64)$")
  set(FRAMECHECK_ARCHITECTURE x86_64)
elseif(CMAKE_SYSTEM_PROCESSOR MATCHES "^(aarch64|arm64)$")
  set(FRAMECHECK_ARCHITECTURE aarch64)
  # Only the kinds that are about signatures have them, whatever the compiler's default. A PLT
  # has no unwind table here, which stepping would report of each kind that calls libc.
  set(FRAMECHECK_FRAME_FLAGS -mbranch-protection=none -fno-plt)
else()
  message(FATAL_ERROR "framecheck runs on x86-64 and AArch64, not on ${CMAKE_SYSTEM_PROCESSOR}")
endif()
