# The link kit: all that an engine links a model's object file with. It lies in lib/stepwell.
set(kit ${PROJECT_BINARY_DIR}/lib/stepwell)
file(MAKE_DIRECTORY ${kit})

file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(stepwell_runtime STATIC ${sources})
set_target_properties(stepwell_runtime PROPERTIES C_STANDARD 17 C_VISIBILITY_PRESET hidden
  ARCHIVE_OUTPUT_DIRECTORY ${kit})
target_compile_definitions(stepwell_runtime PRIVATE _GNU_SOURCE)
# The runtime must get as far as saying which instructions a CPU lacks.
target_compile_options(stepwell_runtime PRIVATE -march=x86-64)

set(sysroot ${STEPWELL_ENV}/x86_64-conda-linux-gnu/sysroot)
foreach(part Scrt1.o crti.o crtn.o)
  configure_file(${sysroot}/usr/lib64/${part} ${kit}/${part} COPYONLY)
endforeach()
# LLVM calls these for conversions that the CPU lacks, such as to bfloat16.
configure_file(${STEPWELL_ENV}/lib/clang/21/lib/linux/libclang_rt.builtins-x86_64.a
  ${kit}/libbuiltins.a COPYONLY)

foreach(library libc.so libm.so)
  add_custom_command(OUTPUT ${kit}/${library}
    COMMAND ${STEPWELL_PYTHON} ${CMAKE_CURRENT_SOURCE_DIR}/make_stub.py ${STEPWELL_ENV}/bin
      ${sysroot}/lib64/${library}.6 ${kit}/${library}
    DEPENDS make_stub.py)
endforeach()
add_custom_target(stepwell_link_kit DEPENDS ${kit}/libc.so ${kit}/libm.so stepwell_runtime)
