# Readers of ELF files and fat binaries, which know nothing of the runtime.
file(GLOB binary_sources CONFIGURE_DEPENDS binary/*.c)
add_library(warpfit_binary STATIC ${binary_sources})
target_include_directories(warpfit_binary PUBLIC include PRIVATE ..)
target_link_libraries(warpfit_binary PUBLIC warpfit_sim PRIVATE PkgConfig::ZSTD PkgConfig::LZ4)

file(GLOB sources CONFIGURE_DEPENDS *.c)
list(FILTER sources EXCLUDE REGEX "/versioned\\.c$")
add_library(cudart_common OBJECT ${sources})
target_include_directories(cudart_common PUBLIC ..)
target_link_libraries(cudart_common PUBLIC warpfit_binary warpfit_observe Threads::Threads ${CMAKE_DL_LIBS})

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

# As much of libcuda as `warpfit measure` calls.
file(GLOB driver_sources CONFIGURE_DEPENDS driver/*.c)
add_library(cuda_driver SHARED ${driver_sources})
target_link_libraries(cuda_driver PRIVATE cudart_common)
set(exports ${CMAKE_CURRENT_SOURCE_DIR}/driver/exports.map)
target_link_options(cuda_driver PRIVATE LINKER:--version-script=${exports},-Bsymbolic,-z,nodelete)
if(NOT WARPFIT_SANITIZE) # whose runtime clang leaves to the program
  target_link_options(cuda_driver PRIVATE LINKER:--no-undefined)
endif()
set_target_properties(cuda_driver PROPERTIES OUTPUT_NAME cuda SUFFIX .so.1 LINK_DEPENDS ${exports}
                      LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/cudart)
