# libdownframe, shared and static. Each exports downframe_* and nothing else.

set(exports ${CMAKE_CURRENT_LIST_DIR}/exports.map)
add_library(downframe_shared SHARED $<TARGET_OBJECTS:objects>)
target_link_options(downframe_shared PRIVATE LINKER:--version-script=${exports})
set_target_properties(downframe_shared PROPERTIES LINK_DEPENDS ${exports} INSTALL_RPATH_USE_LINK_PATH ON
                      VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})

# An archive has no export list, so the objects are first joined into one whose other symbols are local.
add_custom_command(
  OUTPUT libdownframe.o
  COMMAND ${CMAKE_LINKER} -r -o libdownframe.o $<TARGET_OBJECTS:objects>
  COMMAND ${CMAKE_OBJCOPY} --wildcard --keep-global-symbol=downframe_* libdownframe.o
  DEPENDS objects $<TARGET_OBJECTS:objects>
  COMMENT "Joining the objects of libdownframe.a"
  COMMAND_EXPAND_LISTS VERBATIM)
add_library(downframe_static STATIC ${PROJECT_BINARY_DIR}/libdownframe.o)
set_target_properties(downframe_static PROPERTIES LINKER_LANGUAGE C)

foreach(library downframe_shared downframe_static)
  set_target_properties(${library} PROPERTIES OUTPUT_NAME downframe)
  target_include_directories(${library} INTERFACE ${PROJECT_SOURCE_DIR}/runtime/include)
  target_link_libraries(${library} PRIVATE dependencies)
  install(TARGETS ${library})
endforeach()
install(FILES runtime/include/downframe.h TYPE INCLUDE)
