add_test(NAME passes
  COMMAND ${STEPWELL_ENV}/bin/lit --verbose --workers 1 --param build=${PROJECT_BINARY_DIR}
    --param environment=${STEPWELL_ENV} ${CMAKE_CURRENT_SOURCE_DIR})
add_test(NAME passes_have_tests
  COMMAND ${STEPWELL_PYTHON} ${CMAKE_CURRENT_SOURCE_DIR}/find_untested.py)
