# find_package(framecheck) gives the program, framecheck::framecheck; the include path of
# framecheck.h, framecheck::header; and framecheck_add_test.
include("${CMAKE_CURRENT_LIST_DIR}/framecheckTargets.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/framecheckAddTest.cmake")
