# Makes a library of a folder.

set(folder_table ${CMAKE_CURRENT_LIST_DIR}/folders.txt)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${folder_table})

# The library stepwell_NAME, of all sources under the folder but those that follow its name. It links
# the libraries of the folders that folders.txt allows it.
function(stepwell_folder folder)
  set(root ${PROJECT_SOURCE_DIR}/${folder})
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${root}/*.cpp ${root}/*.h)
  list(TRANSFORM ARGN PREPEND ${root}/)
  list(REMOVE_ITEM sources "" ${ARGN})
  file(STRINGS ${folder_table} row REGEX "^${folder}:")
  string(REGEX MATCHALL "[a-z/]+" libraries "${row}")
  list(TRANSFORM libraries REPLACE "^(core/)?(.+)$" "stepwell_\\2")
  list(POP_FRONT libraries library)
  add_library(${library} STATIC ${sources})
  target_link_libraries(${library} PUBLIC ${libraries})
endfunction()
