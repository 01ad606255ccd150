# Tests are slow to optimize and gain nothing from it.
add_compile_options(-O0)

add_subdirectory(tool)
add_subdirectory(unit)
add_subdirectory(passes)
add_subdirectory(gui)
add_subdirectory(bench)
add_subdirectory(fuzz)

file(GLOB e2e_tests CONFIGURE_DEPENDS e2e/test_*.py)
foreach(test ${e2e_tests})
  cmake_path(GET test STEM name)
  add_test(NAME e2e.${name} COMMAND ${STEPWELL_PYTHON} -B ${test} -v)
  set_tests_properties(e2e.${name} PROPERTIES ENVIRONMENT STEPWELL=$<TARGET_FILE:stepwell>)
endforeach()
