# An opt program with a dialect that the engines lack. It stands for a user's own compiler.
add_executable(abacus-opt AbacusOpt.cpp)
target_link_libraries(abacus-opt PRIVATE mlir_upstream)
set_target_properties(abacus-opt PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
