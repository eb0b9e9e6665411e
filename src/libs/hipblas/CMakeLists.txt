# libhipblas, and what libhipsolver shares with it.
add_library(rukh_face OBJECT face.cpp)
rukh_exempt(rukh_face enum)

rukh_add_face(hipblas 2.3 3 functions.cpp)
