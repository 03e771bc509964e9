# The downframe program, with its manual page and its completions.

pkg_check_modules(LIBEDIT REQUIRED IMPORTED_TARGET libedit)
file(GLOB cli_sources CONFIGURE_DEPENDS runtime/cli/*.c)
add_executable(downframe ${cli_sources})
target_link_libraries(downframe PRIVATE core PkgConfig::LIBEDIT)

add_executable(downframe_cli_pages tools/cli_pages.c runtime/cli/usage.c)
target_include_directories(downframe_cli_pages PRIVATE .)
set(pages ${PROJECT_BINARY_DIR}/pages)
file(MAKE_DIRECTORY ${pages})
foreach(page man bash zsh fish)
  add_custom_command(OUTPUT ${pages}/${page} COMMAND downframe_cli_pages ${page} > ${pages}/${page}
                     DEPENDS downframe_cli_pages)
endforeach()
add_custom_target(downframe_pages ALL DEPENDS ${pages}/man ${pages}/bash ${pages}/zsh ${pages}/fish)
