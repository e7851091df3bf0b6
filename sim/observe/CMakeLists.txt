# A library apart from the simulator's, so that programs that use the simulator alone need no zlib.
file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(warpfit_observe STATIC ${sources})
target_include_directories(warpfit_observe PUBLIC include PRIVATE ..)
target_link_libraries(warpfit_observe PUBLIC warpfit_sim PRIVATE PkgConfig::ZLIB)
