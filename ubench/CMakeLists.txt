file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(warpfit_ubench STATIC ${sources})
target_include_directories(warpfit_ubench PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(warpfit_ubench PUBLIC warpfit_sim warpfit_binary OpenMP::OpenMP_C ${CMAKE_DL_LIBS})
