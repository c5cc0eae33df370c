pkg_check_modules(libcmark REQUIRED IMPORTED_TARGET GLOBAL libcmark)
pkg_check_modules(libmd REQUIRED IMPORTED_TARGET GLOBAL libmd)
target_link_libraries(jscan PRIVATE PkgConfig::libcmark PkgConfig::libmd)


# The HTML report's page, style and script are compiled in.
foreach(kind IN ITEMS html css js)
  file(READ html/report.${kind} ${kind})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS html/report.${kind})
endforeach()
configure_file(html_assets.hpp.in html_assets.hpp @ONLY)
set_property(SOURCE html.cpp TARGET_DIRECTORY jscan APPEND PROPERTY INCLUDE_DIRECTORIES ${CMAKE_CURRENT_BINARY_DIR}/..)
