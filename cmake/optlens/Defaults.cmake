# `optlens build` loads this into the cache of its private tree, after the user's settings and preset. So each of these
# defaults holds only where the user has said nothing.
foreach(name CMAKE_BUILD_TYPE CMAKE_C_COMPILER CMAKE_CXX_COMPILER)
  if(OPTLENS_${name} AND NOT DEFINED CACHE{${name}})
    set(${name} "${OPTLENS_${name}}" CACHE STRING "")
  endif()
endforeach()

set(OPTLENS_PROJECT_INCLUDE "${CMAKE_PROJECT_INCLUDE}" CACHE INTERNAL "")
set(CMAKE_PROJECT_INCLUDE "${CMAKE_CURRENT_LIST_DIR}/Record.cmake" CACHE STRING "" FORCE)
