pkg_check_modules(CUNIT REQUIRED IMPORTED_TARGET cunit)

add_library(test_support STATIC support/check.c)
target_include_directories(test_support PUBLIC support ${PROJECT_SOURCE_DIR}/sim)
target_link_libraries(test_support PUBLIC warpfit_sim PkgConfig::CUNIT)
target_compile_definitions(test_support PUBLIC SOURCE_DIR="${PROJECT_SOURCE_DIR}")

# Each FOLDER/NAME_test.c is a program, and the CTest test FOLDER/NAME.
file(GLOB_RECURSE test_sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *_test.c)
foreach(source IN LISTS test_sources)
  string(REPLACE "_test.c" "" name ${source})
  string(REPLACE "/" "_" program "test_${name}")
  add_executable(${program} ${source})
  target_link_libraries(${program} PRIVATE test_support)
  set_target_properties(${program} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  add_test(NAME ${name} COMMAND ${program})
  set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77)
endforeach()
