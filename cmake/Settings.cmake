# Compiler settings and output folders that all targets share.

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_LINKER_TYPE LLD)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(STEPWELL_LIBEXEC_DIR ${PROJECT_BINARY_DIR}/libexec)

# The environment's root is wherever the compiler came from.
cmake_path(GET CMAKE_CXX_COMPILER PARENT_PATH STEPWELL_ENV)
cmake_path(GET STEPWELL_ENV PARENT_PATH STEPWELL_ENV)
list(APPEND CMAKE_PREFIX_PATH ${STEPWELL_ENV})
set(STEPWELL_PYTHON ${STEPWELL_ENV}/bin/python)

# The MLIR libraries are release builds, and NDEBUG changes the layout of their classes.
add_compile_definitions(NDEBUG)
add_compile_options(-O2 -Wall -Wextra -Werror -Wno-missing-designated-field-initializers)
add_compile_options("SHELL:-Xclang -fno-pch-timestamp")
include_directories(${PROJECT_SOURCE_DIR})

# moc needs no header but the one that it is given, and takes a second to read those of protobuf.
set(CMAKE_AUTOMOC_INCLUDE_DIRECTORIES ${PROJECT_SOURCE_DIR})

find_program(CCACHE ccache)
if(CCACHE)
  set(CMAKE_CXX_COMPILER_LAUNCHER ${CCACHE} sloppiness=pch_defines,time_macros)
endif()
