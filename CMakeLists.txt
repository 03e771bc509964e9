cmake_minimum_required(VERSION 3.21)
project(downframe VERSION 0.1.0 LANGUAGES C
        DESCRIPTION "Runs pandas scripts inside the database that holds their tables")

option(DOWNFRAME_WITH_DUCKDB "Build the DuckDB driver" ON)
option(DOWNFRAME_WITH_POSTGRES "Build the PostgreSQL driver" ON)
option(DOWNFRAME_WITH_HTTP "Build the drivers that speak HTTP" ON)
option(DOWNFRAME_WITH_ODBC "Build the ODBC driver, for MariaDB, MySQL, SQLite and others" ON)
option(DOWNFRAME_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
option(DOWNFRAME_WERROR "Treat warnings as errors" ${PROJECT_IS_TOP_LEVEL})

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Optimized CACHE STRING "Optimized (-O2), or one of CMake's build types" FORCE)
endif()
set(CMAKE_C_FLAGS_OPTIMIZED -O2)
set(CMAKE_C_STANDARD 17)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
add_compile_options(-Wall -Wextra -Wshadow -Wno-missing-field-initializers -fno-semantic-interposition
                    $<$<BOOL:${DOWNFRAME_WERROR}>:-Werror>)
add_compile_definitions(_GNU_SOURCE DOWNFRAME_VERSION="${PROJECT_VERSION}")
if(DOWNFRAME_SANITIZE)
  add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_link_options(-fsanitize=address,undefined)
endif()

include(GNUInstallDirs)
find_package(PkgConfig REQUIRED)
find_package(FLEX REQUIRED)
find_package(BISON REQUIRED)
find_package(Threads REQUIRED)
pkg_check_modules(BASE_LIBS REQUIRED IMPORTED_TARGET jansson libpcre2-8 icu-uc icu-i18n zlib libcrypto>=3)

# What all of the project's own code is compiled against and linked with.
add_library(downframe_dependencies INTERFACE)
target_include_directories(downframe_dependencies INTERFACE . runtime/include ${PROJECT_BINARY_DIR})

file(GLOB_RECURSE sources CONFIGURE_DEPENDS compiler/*.c dialects/*.c runtime/*.c)
list(FILTER sources EXCLUDE REGEX "/runtime/cli/")
if(DOWNFRAME_WITH_DUCKDB)
  include(cmake/DuckDB.cmake)
  target_compile_definitions(downframe_dependencies INTERFACE DOWNFRAME_WITH_DUCKDB)
  target_include_directories(downframe_dependencies SYSTEM INTERFACE ${DUCKDB_INCLUDE_DIR})
  target_link_libraries(downframe_dependencies INTERFACE ${DUCKDB_LIBRARY})
else()
  list(FILTER sources EXCLUDE REGEX "/runtime/drivers/duckdb")
endif()
# After DuckDB, so that the loader finds its 30,000 symbols in the first library that it tries.
target_link_libraries(downframe_dependencies INTERFACE PkgConfig::BASE_LIBS Threads::Threads m)
if(DOWNFRAME_WITH_POSTGRES)
  pkg_check_modules(LIBPQ REQUIRED IMPORTED_TARGET libpq)
  target_compile_definitions(downframe_dependencies INTERFACE DOWNFRAME_WITH_POSTGRES)
  target_link_libraries(downframe_dependencies INTERFACE PkgConfig::LIBPQ)
else()
  list(FILTER sources EXCLUDE REGEX "/runtime/drivers/postgres(_binary|_claim|_connect|_copy)?[.]c")
endif()
if(DOWNFRAME_WITH_ODBC)
  pkg_check_modules(ODBC REQUIRED IMPORTED_TARGET odbc)
  target_compile_definitions(downframe_dependencies INTERFACE DOWNFRAME_WITH_ODBC)
  target_link_libraries(downframe_dependencies INTERFACE PkgConfig::ODBC)
else()
  list(FILTER sources EXCLUDE REGEX "/runtime/drivers/odbc/")
endif()
if(DOWNFRAME_WITH_HTTP)
  pkg_check_modules(HTTP_LIBS REQUIRED IMPORTED_TARGET libcurl>=7.85 libcrypto)
  target_compile_definitions(downframe_dependencies INTERFACE DOWNFRAME_WITH_HTTP)
  target_link_libraries(downframe_dependencies INTERFACE PkgConfig::HTTP_LIBS)
else()
  list(FILTER sources EXCLUDE REGEX "/runtime/drivers/(http|trino|bigquery)")
endif()

bison_target(grammar compiler/syntax/grammar.y ${PROJECT_BINARY_DIR}/grammar.c
             DEFINES_FILE ${PROJECT_BINARY_DIR}/grammar.h COMPILE_FLAGS "-Wall -Werror")
flex_target(scanner compiler/syntax/scanner.l ${PROJECT_BINARY_DIR}/scanner.c)
add_flex_bison_dependency(scanner grammar)

add_custom_target(downframe_generated DEPENDS ${BISON_grammar_OUTPUTS} ${FLEX_scanner_OUTPUTS})

add_library(downframe_objects OBJECT ${sources} ${BISON_grammar_OUTPUTS} ${FLEX_scanner_OUTPUTS})
add_dependencies(downframe_objects downframe_generated)
target_link_libraries(downframe_objects PUBLIC downframe_dependencies)

# At -O2, GCC vectorises no loop whose length it does not know.
file(GLOB_RECURSE columnar_sources runtime/local/*.c)
set_source_files_properties(${columnar_sources} PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Optimized>:-O3>)

include(cmake/Libraries.cmake)

# Inside another project, only the libraries are built.
if(PROJECT_IS_TOP_LEVEL)
  # Every internal function, for the unit tests.
  add_library(core STATIC EXCLUDE_FROM_ALL $<TARGET_OBJECTS:downframe_objects>)
  target_link_libraries(core PUBLIC downframe_dependencies)

  include(cmake/Command.cmake)
  include(cmake/Install.cmake)
  include(cmake/Tests.cmake)
  add_executable(embed examples/embed.c)
  target_link_libraries(embed PRIVATE downframe::downframe)
endif()
