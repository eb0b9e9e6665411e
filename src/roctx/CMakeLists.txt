add_library(roctx64 SHARED roctx.cpp)
target_link_libraries(roctx64 PRIVATE amdhip64)
set_target_properties(roctx64 PROPERTIES SOVERSION 4)
rukh_ship(roctx64)
