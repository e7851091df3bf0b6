file(GLOB sources CONFIGURE_DEPENDS support/*.c config/*.c config/gpgpusim/*.c)
file(GLOB gpus CONFIGURE_DEPENDS config/gpus/*.ini)

add_library(warpfit_sim STATIC ${sources})
embed_files(warpfit_sim builtin_gpus ${gpus})
target_include_directories(warpfit_sim PUBLIC include PRIVATE .)
target_link_libraries(warpfit_sim PUBLIC m PRIVATE PkgConfig::INIH)
