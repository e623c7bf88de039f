# cpack runs this. The package depends on what the program and its worker link. What only a built-in
# subject links is recommended, as that subject is merely unavailable without it.
set(resources "${CPACK_FRAMECHECK_RESOURCES}")
file(GLOB needed "${resources}/*.so" "${resources}/framecheck-*")
file(GLOB_RECURSE optional "${resources}/subjects/*.so" "${resources}/tools/*")

# dpkg-shlibdeps wants to stand in a source package.
set(scratch "${CMAKE_CURRENT_LIST_DIR}/shlibdeps")
file(WRITE "${scratch}/debian/control" "")
execute_process(WORKING_DIRECTORY "${scratch}" OUTPUT_VARIABLE found RESULT_VARIABLE failed
  ERROR_VARIABLE complaints
  COMMAND dpkg-shlibdeps -O --ignore-missing-info
          -dDepends "${CPACK_FRAMECHECK_PROGRAM}" ${needed} -dRecommends ${optional})
if(failed OR NOT found MATCHES "shlibs:Depends=([^\n]+)")
  message(FATAL_ERROR "dpkg-shlibdeps, which is in dpkg-dev, failed: ${failed}\n${complaints}")
endif()
set(CPACK_DEBIAN_PACKAGE_DEPENDS "${CMAKE_MATCH_1}")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "${CPACK_FRAMECHECK_RECOMMENDS}")
if(found MATCHES "shlibs:Recommends=([^\n]+)")
  string(APPEND CPACK_DEBIAN_PACKAGE_RECOMMENDS ", ${CMAKE_MATCH_1}")
endif()
