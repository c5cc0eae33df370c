# The reader of rule pages and models serves both the library, for rule packs, and the compiler of the built-in ones.
find_path(TOMLPLUSPLUS_INCLUDE_DIR toml++/toml.h REQUIRED)
file(GLOB pack_sources CONFIGURE_DEPENDS pack/*.cpp)
add_library(jscan_pack OBJECT ${pack_sources})
target_include_directories(jscan_pack PUBLIC .. ../include)
target_include_directories(jscan_pack SYSTEM PRIVATE ${TOMLPLUSPLUS_INCLUDE_DIR})

add_executable(jscan_catalog_compiler compiler/index.cpp compiler/main.cpp compiler/tables.cpp
  ../support/strings.cpp ../support/text_file.cpp)
target_link_libraries(jscan_catalog_compiler PRIVATE jscan_pack fmt::fmt)

set(rules ${PROJECT_SOURCE_DIR}/rules)
file(GLOB_RECURSE inputs CONFIGURE_DEPENDS ${rules}/*.md ${rules}/*.toml ${rules}/*.tsv)
file(CONFIGURE OUTPUT inputs.txt CONTENT "@inputs@" @ONLY) # Changes when a file is removed.

set(tables rule_table.cpp model_table.cpp summary_table.cpp)
list(TRANSFORM tables PREPEND ${CMAKE_CURRENT_BINARY_DIR}/)
add_custom_command(
  OUTPUT tables.stamp
  BYPRODUCTS ${tables} rules.md
  COMMAND jscan_catalog_compiler ${rules} ${CMAKE_CURRENT_BINARY_DIR}
  COMMAND ${CMAKE_COMMAND} -E touch tables.stamp
  DEPENDS jscan_catalog_compiler ${inputs} ${CMAKE_CURRENT_BINARY_DIR}/inputs.txt
  COMMENT "Compiling the rules and models"
  VERBATIM)

add_library(jscan_tables OBJECT ${tables} tables.stamp)
target_include_directories(jscan_tables PRIVATE .. ../include)
target_sources(jscan PRIVATE $<TARGET_OBJECTS:jscan_pack> $<TARGET_OBJECTS:jscan_tables>)
