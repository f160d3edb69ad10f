# find_package(hip)
get_filename_component(hip_ROOT_DIR "${CMAKE_CURRENT_LIST_DIR}/../../.." ABSOLUTE)
set(HIP_PLATFORM amd)
set(HIP_INCLUDE_DIR "${hip_ROOT_DIR}/include")
set(HIP_INCLUDE_DIRS "${HIP_INCLUDE_DIR}")
set(HIP_HIPCC_EXECUTABLE "${hip_ROOT_DIR}/bin/hipcc")
set(HIP_LIBRARIES hip::host)

get_filename_component(_heddle_runtime "${hip_ROOT_DIR}/../libheddle-hip.so" ABSOLUTE)
foreach(name hip::amdhip64 hip::host hip::device hip-lang::host hip-lang::device hiprtc::hiprtc)
  if(NOT TARGET ${name})
    add_library(${name} INTERFACE IMPORTED)
    set_target_properties(${name} PROPERTIES
      INTERFACE_INCLUDE_DIRECTORIES "${HIP_INCLUDE_DIR}"
      INTERFACE_COMPILE_DEFINITIONS __HIP_PLATFORM_AMD__=1
      INTERFACE_LINK_LIBRARIES "${_heddle_runtime}")
  endif()
endforeach()
unset(_heddle_runtime)
