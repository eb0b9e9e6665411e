# librocsolver: exported names over librukh_linalg.
add_library(rocsolver SHARED auxiliary.cpp ${RUKH_GENERATED}/rocsolver/exports.cpp)
target_include_directories(rocsolver PUBLIC ${RUKH_GENERATED}/include)
target_link_libraries(rocsolver PUBLIC rocblas PRIVATE rukh_linalg)
target_link_options(rocsolver PRIVATE LINKER:--no-undefined)
set_target_properties(rocsolver PROPERTIES VERSION 0.3 SOVERSION 0)
rukh_exempt(rocsolver enum)
rukh_ship(rocsolver)
