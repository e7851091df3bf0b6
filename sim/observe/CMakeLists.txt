file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(warpfit_observe STATIC ${sources})
target_include_directories(warpfit_observe PUBLIC ..)
target_link_libraries(warpfit_observe PUBLIC warpfit_sim PkgConfig::ZLIB)
