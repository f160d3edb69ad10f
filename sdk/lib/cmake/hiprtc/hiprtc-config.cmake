# find_package(hiprtc)
include("${CMAKE_CURRENT_LIST_DIR}/../hip/hip-config.cmake")
