# hipRTC's compiling and linking, which are part of the core's library.
add_library(rukh_rtc OBJECT job.cpp program.cpp)
set_target_properties(rukh_rtc PROPERTIES CXX_VISIBILITY_PRESET default)
