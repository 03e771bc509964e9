# libdownframe, shared and static. Each exports downframe_* and nothing else.

set(exports ${CMAKE_CURRENT_LIST_DIR}/exports.map)
add_library(downframe_shared SHARED $<TARGET_OBJECTS:downframe_objects>)
target_link_options(downframe_shared PRIVATE LINKER:--version-script=${exports})
set_target_properties(downframe_shared PROPERTIES LINK_DEPENDS ${exports} EXPORT_NAME downframe
                      VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})

# An archive has no export list, so the objects are first joined into one whose other symbols are local.
add_custom_command(
  OUTPUT libdownframe.o
  COMMAND ${CMAKE_LINKER} -r -o libdownframe.o $<TARGET_OBJECTS:downframe_objects>
  COMMAND ${CMAKE_OBJCOPY} --wildcard --keep-global-symbol=downframe_* libdownframe.o
  DEPENDS downframe_objects $<TARGET_OBJECTS:downframe_objects>
  COMMENT "Joining the objects of libdownframe.a"
  COMMAND_EXPAND_LISTS VERBATIM)
add_library(downframe_static STATIC ${PROJECT_BINARY_DIR}/libdownframe.o)
set_target_properties(downframe_static PROPERTIES LINKER_LANGUAGE C EXPORT_NAME static)

foreach(library downframe_shared downframe_static)
  set_target_properties(${library} PROPERTIES OUTPUT_NAME downframe)
  target_include_directories(${library} INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/runtime/include>)
  target_link_libraries(${library} PRIVATE $<BUILD_INTERFACE:downframe_dependencies>)
endforeach()
add_library(downframe::downframe ALIAS downframe_shared)
add_library(downframe::static ALIAS downframe_static)
