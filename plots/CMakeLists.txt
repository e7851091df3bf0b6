add_library(warpfit_plots STATIC plot.c)
embed_files(warpfit_plots gnuplot_scripts ${CMAKE_CURRENT_SOURCE_DIR}/curve.gp)
target_include_directories(warpfit_plots PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(warpfit_plots PUBLIC warpfit_sim)
