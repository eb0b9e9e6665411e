find_program(RUKH_LLVM_CONFIG llvm-config-22 REQUIRED)
execute_process(COMMAND ${RUKH_LLVM_CONFIG} --prefix
  OUTPUT_VARIABLE llvm OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
set(RUKH_LLVM_BIN ${llvm}/bin CACHE INTERNAL "")
find_library(RUKH_LLVM_LIBRARY LLVM-22 HINTS ${llvm}/lib REQUIRED)
find_file(RUKH_OCML ocml.bc PATHS /usr/lib/x86_64-linux-gnu/amdgcn/bitcode REQUIRED)

add_library(rukh_llvm INTERFACE)
target_include_directories(rukh_llvm SYSTEM INTERFACE ${llvm}/include)
target_link_libraries(rukh_llvm INTERFACE ${RUKH_LLVM_LIBRARY})
# LLVM tells analyses apart by the addresses of inline variables, which must be the library's own.
target_compile_options(rukh_llvm INTERFACE -O1 -fvisibility=default)

# Parsing LLVM's headers takes longer than compiling any of these files, so each folder is compiled as one unit, in
# which no two files can have the same private name. The target rukh_compiler_files compiles them one by one. Nothing
# needs it, but lint and editors take their commands from it.
add_library(rukh_compiler_files OBJECT EXCLUDE_FROM_ALL)
target_link_libraries(rukh_compiler_files PRIVATE rukh_llvm)
function(rukh_compiler_folders target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
  foreach(folder IN LISTS ARGN)
    file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp)
    list(FILTER sources EXCLUDE REGEX "_plugin.cpp$")
    set_source_files_properties(${sources} PROPERTIES UNITY_GROUP ${folder})
    target_sources(${target} PRIVATE ${sources})
    target_sources(rukh_compiler_files PRIVATE ${sources})
  endforeach()
endfunction()

# What the build itself needs, to prepare the device library.
add_library(rukh_lower STATIC)
rukh_compiler_folders(rukh_lower support lower)
target_link_libraries(rukh_lower PUBLIC rukh_llvm)

add_library(rukh_compiler STATIC passes.cpp)
rukh_compiler_folders(rukh_compiler gcn lock_step check matrix vector cpu nvptx)
target_link_libraries(rukh_compiler PUBLIC rukh_lower)

add_subdirectory(devicelib)

# Clang loads one in each of its passes.
foreach(plugin host_plugin device_plugin)
  add_library(${plugin} MODULE driver/${plugin}.cpp)
  target_link_libraries(${plugin} PRIVATE rukh_llvm)
  set_target_properties(${plugin} PROPERTIES PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${RUKH_PREFIX}/lib/rukh)
endforeach()

add_executable(hipcc)
rukh_compiler_folders(hipcc driver)
target_link_libraries(hipcc PRIVATE rukh_compiler)
foreach(target hipcc rukh_compiler_files)
  target_compile_definitions(${target} PRIVATE RUKH_VERSION="${PROJECT_VERSION}" RUKH_LLVM_BIN="${RUKH_LLVM_BIN}"
    RUKH_CLANG_RESOURCES="${llvm}/lib/clang/22")
endforeach()
# Linking again when the bitcode changes also rebuilds whatever hipcc compiled.
set_target_properties(hipcc PROPERTIES LINK_DEPENDS "${RUKH_BITCODE}")
add_dependencies(hipcc host_plugin device_plugin rukh_bitcode rukh_headers)
rukh_ship(hipcc)
rukh_ship_in_both_roots(hipcc)
add_dependencies(hipcc_7 hipcc)
rukh_link_in_rocm_7(lib/rukh lib/librukh_builtins.a)

# The driver under Clang's names, where ROCm keeps them.
foreach(root ${RUKH_ROOT_6} ${RUKH_ROOT_7})
  file(MAKE_DIRECTORY ${root}/bin ${root}/lib/llvm/bin)
  file(CREATE_LINK lib/llvm ${root}/llvm SYMBOLIC)
  file(CREATE_LINK ${llvm}/bin/clang-cpp ${root}/lib/llvm/bin/clang-cpp SYMBOLIC)
  foreach(name clang clang++)
    file(CREATE_LINK hipcc ${root}/bin/amd${name} SYMBOLIC)
    file(CREATE_LINK ../../../bin/hipcc ${root}/lib/llvm/bin/${name} SYMBOLIC)
    file(CREATE_LINK ../../../bin/hipcc ${root}/lib/llvm/bin/amd${name} SYMBOLIC)
  endforeach()
endforeach()

add_executable(rukh-opt EXCLUDE_FROM_ALL tools/rukh_opt.cpp)
target_link_libraries(rukh-opt PRIVATE rukh_compiler)
target_compile_definitions(rukh-opt PRIVATE RUKH_BITCODE_FOLDER="${RUKH_PREFIX}/lib/rukh")
add_dependencies(rukh-opt rukh_bitcode)
