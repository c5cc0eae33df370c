# A project of its own, because all of it needs clang and the sanitizers. `run` configures it.
cmake_minimum_required(VERSION 3.25)
project(jscan_fuzzers LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_EXTENSIONS OFF)
add_compile_options(-O1 -gline-tables-only -fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all)
add_compile_definitions(_GLIBCXX_ASSERTIONS) # Catches a view's overrun that stays inside the input.
add_link_options(-fsanitize=fuzzer-no-link,address,undefined)

cmake_path(SET root NORMALIZE ${CMAKE_CURRENT_SOURCE_DIR}/../../)
add_subdirectory(${root} jscan EXCLUDE_FROM_ALL)

# A layer by itself builds in a fraction of the library's time.
find_package(pugixml REQUIRED)
file(GLOB sources CONFIGURE_DEPENDS ${root}lib/archive/*.cpp)
add_library(archive_layer STATIC ${sources} ${root}lib/support/arena.cpp ${root}lib/support/text.cpp
  ${root}lib/support/strings.cpp ../support/exercise_input.cpp ../support/zip_builder.cpp)
target_include_directories(archive_layer PUBLIC .. ${root}lib ${root}lib/include)
target_link_libraries(archive_layer PRIVATE PkgConfig::libzip PkgConfig::libdeflate pugixml::pugixml)

file(GLOB sources CONFIGURE_DEPENDS ${root}lib/classfile/*.cpp)
add_library(classfile_layer STATIC ${sources} ${root}lib/support/arena.cpp ${root}lib/support/text.cpp
  ../support/parse_class.cpp)
target_include_directories(classfile_layer PUBLIC .. ${root}lib ${root}lib/include)

file(GLOB fuzzers CONFIGURE_DEPENDS *_fuzzer.cpp)
foreach(source IN LISTS fuzzers)
  cmake_path(GET source STEM name)
  add_executable(${name} ${source})
  target_include_directories(${name} PRIVATE .. ${root}lib)
  target_link_options(${name} PRIVATE -fsanitize=fuzzer)
  if(name MATCHES "^(archive|jimage)_")
    target_link_libraries(${name} PRIVATE archive_layer)
  elseif(name MATCHES "^class_")
    target_link_libraries(${name} PRIVATE classfile_layer)
  else()
    target_sources(${name} PRIVATE ../support/parse_class.cpp ../support/scan_class.cpp)
    target_link_libraries(${name} PRIVATE jscan)
  endif()
endforeach()
