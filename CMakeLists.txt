# For FetchContent and add_subdirectory: provides include(MCRuler) and the target mc_ruler::mc_ruler.
# It builds nothing. See docs/mc-ruler.md.
cmake_minimum_required(VERSION 3.20...3.31)
project(mc_ruler LANGUAGES NONE)

set(module_folder "${CMAKE_CURRENT_SOURCE_DIR}/cmake")
include("${module_folder}/MCRuler.cmake")

get_directory_property(parent PARENT_DIRECTORY)
if(parent)
  set(CMAKE_MODULE_PATH ${CMAKE_MODULE_PATH} "${module_folder}" PARENT_SCOPE)
endif()

# A project that fetches this inside a function, or in a sibling folder, sees only the cache.
set(cached_path $CACHE{CMAKE_MODULE_PATH})
if(NOT module_folder IN_LIST cached_path)
  set(CMAKE_MODULE_PATH ${cached_path} "${module_folder}" CACHE STRING "Where include() looks for modules" FORCE)
endif()
