# A row `KIND(name, ...)` of a .def file is the policy in FOLDER/name.h. This writes FOLDER/all_policies.h, which
# includes each, so that a new policy needs only its file and its row.
function(include_policies table folder)
  set(table ${CMAKE_CURRENT_SOURCE_DIR}/include/warpfit/${table})
  file(STRINGS ${table} rows REGEX "^[A-Z]+\\(")
  set(includes "")
  foreach(row IN LISTS rows)
    if(row MATCHES "^[A-Z]+\\( *([A-Za-z0-9_]+) *,")
      string(APPEND includes "#include \"${folder}/${CMAKE_MATCH_1}.h\"\n")
    endif()
  endforeach()
  file(CONFIGURE OUTPUT generated/${folder}/all_policies.h CONTENT "${includes}" @ONLY)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${table})
endfunction()

include_policies(schedulers.def sm/schedulers)
include_policies(replacement.def memory/replacement)
include_policies(prefetchers.def memory/prefetch)
include_directories(${CMAKE_CURRENT_BINARY_DIR}/generated)
