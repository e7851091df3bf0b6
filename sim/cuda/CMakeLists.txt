# Readers of ELF files and fat binaries, which know nothing of the runtime.
file(GLOB binary_sources CONFIGURE_DEPENDS binary/*.c)
add_library(warpfit_binary STATIC ${binary_sources})
target_include_directories(warpfit_binary PUBLIC include PRIVATE ..)
target_link_libraries(warpfit_binary PUBLIC warpfit_sim PRIVATE PkgConfig::ZSTD PkgConfig::LZ4)

file(GLOB sources CONFIGURE_DEPENDS *.c)
list(FILTER sources EXCLUDE REGEX "/versioned\\.c$")
add_library(cudart_common OBJECT ${sources})
target_include_directories(cudart_common PUBLIC ..)
target_link_libraries(cudart_common PUBLIC warpfit_binary Threads::Threads ${CMAKE_DL_LIBS})

# The folder is beside the warpfit program, and on no search path.
foreach(major 12 13)
  set(exports ${CMAKE_CURRENT_BINARY_DIR}/exports${major}.map)
  configure_file(abi/exports.map.in ${exports} @ONLY)
  add_library(cudart${major} SHARED versioned.c)
  target_compile_definitions(cudart${major} PRIVATE CUDART_MAJOR=${major})
  target_link_libraries(cudart${major} PRIVATE cudart_common)
  target_link_options(cudart${major} PRIVATE LINKER:--version-script=${exports},-Bsymbolic,-z,nodelete)
  set_target_properties(cudart${major} PROPERTIES OUTPUT_NAME cudart SUFFIX .so.${major} LINK_DEPENDS ${exports}
                        LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/cudart)
endforeach()
