file(GLOB sources CONFIGURE_DEPENDS *.c tables/*.c import/*.c measure/*.c fit/*.c power/*.c report/*.c)
add_library(warpfit_calibrate STATIC ${sources})
embed_files(warpfit_calibrate report_files ${CMAKE_CURRENT_SOURCE_DIR}/report/style.css)
target_link_libraries(warpfit_calibrate PUBLIC warpfit_ubench warpfit_plots GSL::gsl PkgConfig::JANSSON PkgConfig::ZLIB ${CSV_LIBRARY})
