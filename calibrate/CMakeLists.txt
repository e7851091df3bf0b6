file(GLOB sources CONFIGURE_DEPENDS *.c tables/*.c import/*.c fit/*.c report/*.c)
add_library(warpfit_calibrate STATIC ${sources})
embed_files(warpfit_calibrate report_files ${CMAKE_CURRENT_SOURCE_DIR}/report/style.css)
target_link_libraries(warpfit_calibrate PUBLIC warpfit_ubench warpfit_plots GSL::gsl ${CSV_LIBRARY})

file(GLOB commands CONFIGURE_DEPENDS cli/*.c)
add_executable(warpfit ${commands})
target_compile_definitions(warpfit PRIVATE WARPFIT_VERSION="${PROJECT_VERSION}")
target_link_libraries(warpfit PRIVATE warpfit_calibrate)
