file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
list(REMOVE_ITEM sources ${CMAKE_CURRENT_SOURCE_DIR}/opt/Main.cpp)
stepwell_engine_objects(tensorflow_objects mlir_tensorflow ${sources})
stepwell_pass_declarations(state_pass_declarations ${CMAKE_CURRENT_SOURCE_DIR}/passes State)
add_dependencies(tensorflow_objects state_pass_declarations)
set_source_files_properties(PassRegistration.cpp PROPERTIES
  COMPILE_OPTIONS -fno-access-control SKIP_PRECOMPILE_HEADERS ON)

# See hidden/README.md.
set(table ${CMAKE_CURRENT_BINARY_DIR}/HiddenSymbols.inc)
add_custom_command(OUTPUT ${table}
  DEPENDS hidden/find_hidden.py tensorflow_objects $<TARGET_OBJECTS:tensorflow_objects>
  COMMAND ${STEPWELL_PYTHON} ${CMAKE_CURRENT_SOURCE_DIR}/hidden/find_hidden.py
          --nm ${STEPWELL_ENV}/bin/llvm-nm --libraries ${STEPWELL_TENSORFLOW_LIBRARIES}
          --objects $<TARGET_OBJECTS:tensorflow_objects> --output ${table}
  COMMAND_EXPAND_LISTS)
add_library(stepwell-tensorflow-hidden SHARED hidden/Hidden.c ${table})
target_include_directories(stepwell-tensorflow-hidden PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(stepwell-tensorflow-hidden PRIVATE ${STEPWELL_TENSORFLOW_LIBRARIES})

add_executable(stepwell-engine-tensorflow)
target_link_libraries(stepwell-engine-tensorflow PRIVATE
  tensorflow_objects stepwell-tensorflow-hidden)
stepwell_engine_catalogue(stepwell-engine-tensorflow)
set_target_properties(stepwell-engine-tensorflow stepwell-tensorflow-hidden PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${STEPWELL_LIBEXEC_DIR} LIBRARY_OUTPUT_DIRECTORY ${STEPWELL_LIBEXEC_DIR})

# For tests only. It has the engine's objects, but for the one with `main`.
add_executable(stepwell-tf-opt opt/Main.cpp
  "$<FILTER:$<TARGET_OBJECTS:tensorflow_objects>,EXCLUDE,/common/Main[.]cpp>")
add_dependencies(stepwell-tf-opt entry_pass_declarations)
target_link_libraries(stepwell-tf-opt PRIVATE
  stepwell_engine_process mlir_tensorflow stepwell-tensorflow-hidden)
