# find_package(warpfit) gives the target warpfit::sim.
include(CMakeFindDependencyMacro)
find_dependency(Threads)
find_dependency(PkgConfig)
pkg_check_modules(INIH REQUIRED IMPORTED_TARGET inih)
include(${CMAKE_CURRENT_LIST_DIR}/warpfit-targets.cmake)
