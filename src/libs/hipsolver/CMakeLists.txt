rukh_add_face(hipsolver 0.3 1 functions.cpp jacobi.cpp job.cpp)
