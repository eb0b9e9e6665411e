# Language level, warnings and tools for everything that the host compiler builds.

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

set(RUKH_WARNINGS -Wall -Wextra -Werror)
add_compile_options(${RUKH_WARNINGS} -march=x86-64-v2 -ffile-prefix-map=${PROJECT_SOURCE_DIR}/=)
add_compile_definitions(__HIP_PLATFORM_AMD__)
add_link_options(-fuse-ld=lld)
include_directories(${PROJECT_SOURCE_DIR}/src ${PROJECT_SOURCE_DIR}/include)

find_program(RUKH_CCACHE ccache)
if(RUKH_CCACHE)
  set(CMAKE_C_COMPILER_LAUNCHER ${RUKH_CCACHE})
  set(CMAKE_CXX_COMPILER_LAUNCHER ${RUKH_CCACHE})
endif()

find_package(Threads REQUIRED)
