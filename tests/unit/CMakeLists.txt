find_package(GTest CONFIG REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_executable(unit_tests ${sources})
target_link_libraries(unit_tests PRIVATE stepwell_session stepwell_layout GTest::gtest_main)
target_precompile_headers(unit_tests PRIVATE <gtest/gtest.h> <core/workspace/Workspace.h>)
add_dependencies(unit_tests stepwell)

add_test(NAME unit COMMAND unit_tests)
