file(GLOB sources CONFIGURE_DEPENDS *.cpp *.h)
add_executable(gui_tests ${sources})
set_target_properties(gui_tests PROPERTIES AUTOMOC ON)
target_link_libraries(gui_tests PRIVATE stepwell_window Qt6::Test)
target_precompile_headers(gui_tests PRIVATE <QtTest/QTest> <app/window/MainWindow.h>)

set_source_files_properties(DesktopTest.cpp PROPERTIES
  COMPILE_DEFINITIONS STEPWELL_WORKSPACES="${PROJECT_SOURCE_DIR}/tests/fixtures/version1")

set_source_files_properties(OwnToolsTest.cpp PROPERTIES
  COMPILE_DEFINITIONS STEPWELL_ABACUS="${PROJECT_BINARY_DIR}/tests/abacus-opt")

add_dependencies(gui_tests stepwell abacus-opt)

add_test(NAME gui COMMAND gui_tests)
set_tests_properties(gui PROPERTIES ENVIRONMENT QT_QPA_PLATFORM=offscreen)
