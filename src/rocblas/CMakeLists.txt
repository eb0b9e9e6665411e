# librocblas: exported names over the core in src/linalg.
add_library(rocblas SHARED auxiliary.cpp beta.cpp memory.cpp transfer.cpp ${RUKH_GENERATED}/rocblas/exports.cpp)
target_include_directories(rocblas PUBLIC ${RUKH_GENERATED}/include)
target_link_libraries(rocblas PUBLIC amdhip64 PRIVATE rukh_linalg)
target_link_options(rocblas PRIVATE LINKER:--no-undefined)
set_target_properties(rocblas PROPERTIES VERSION 4.3 SOVERSION 4)
rukh_ship(rocblas)
