# hipRTC. As in ROCm 6, libamdhip64 exports it too.
add_library(rukh_rtc OBJECT ../api/hiprtc.cpp job.cpp program.cpp)

add_library(hiprtc SHARED)
target_link_libraries(hiprtc PRIVATE rukh_rtc amdhip64)
target_link_options(hiprtc PRIVATE LINKER:-z,defs)
set_target_properties(hiprtc PROPERTIES SOVERSION 6)
rukh_ship(hiprtc)
