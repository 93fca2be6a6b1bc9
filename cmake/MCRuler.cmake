# mc_ruler(<target> SOURCES <source>... [LLVM_MCA_FLAGS <flag>...])
#
# Compiles each source a second time, as the target would but with the markers of <mc_ruler.h> live, and leaves
# its assembly and llvm-mca's report in ${PROJECT_BINARY_DIR}/mc_ruler/<target>/. See docs/mc-ruler.md.
include_guard(GLOBAL)
if(CMAKE_VERSION VERSION_LESS 3.20)
  message(FATAL_ERROR "mc_ruler needs CMake 3.20 or later.")
endif()
cmake_policy(VERSION 3.20...3.31)

add_library(mc_ruler INTERFACE)
add_library(mc_ruler::mc_ruler ALIAS mc_ruler)
cmake_path(GET CMAKE_CURRENT_LIST_DIR PARENT_PATH _mc_ruler_root)
target_include_directories(mc_ruler INTERFACE "$<BUILD_INTERFACE:${_mc_ruler_root}/include>")
unset(_mc_ruler_root)

include("${CMAKE_CURRENT_LIST_DIR}/mc_ruler/MeasuredCompile.cmake")

function(mc_ruler target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LLVM_MCA_FLAGS")
  if(NOT TARGET "${target}")
    message(FATAL_ERROR "mc_ruler: ${target} is not a target. Call mc_ruler after the target is defined.")
  endif()
  if(arg_UNPARSED_ARGUMENTS OR NOT arg_SOURCES)
    message(FATAL_ERROR "Usage: mc_ruler(<target> SOURCES <source>... [LLVM_MCA_FLAGS <flag>...])")
  endif()
  get_target_property(aliased "${target}" ALIASED_TARGET)
  if(aliased)
    set(target "${aliased}")
  endif()
  _mc_ruler_find_llvm_mca()

  # Flags may come one to an argument, or several in one string.
  set(flags "")
  foreach(flag IN LISTS arg_LLVM_MCA_FLAGS)
    string(REGEX REPLACE " +-" "\n-" flag "${flag}")
    string(APPEND flags "${flag}\n")
  endforeach()

  foreach(source IN LISTS arg_SOURCES)
    _mc_ruler_place("${target}" "${source}" path stem)
    if(stem)
      _mc_ruler_measure("${target}" "${path}" "${stem}" "${flags}")
    endif()
  endforeach()
endfunction()

# Sets the cache variable MC_RULER_LLVM_MCA to the newest llvm-mca, unless the user has named one.
function(_mc_ruler_find_llvm_mca)
  if(MC_RULER_LLVM_MCA)
    return()
  endif()
  set(names "")
  set(oldest 6)
  find_program(_mc_ruler_plain_mca llvm-mca)
  mark_as_advanced(_mc_ruler_plain_mca)
  if(_mc_ruler_plain_mca)
    execute_process(COMMAND "${_mc_ruler_plain_mca}" --version OUTPUT_VARIABLE about ERROR_QUIET)
    if(about MATCHES "version ([0-9]+)")
      set(oldest "${CMAKE_MATCH_1}")
    endif()
  endif()
  foreach(version RANGE ${oldest} 60)
    list(PREPEND names "llvm-mca-${version}")
  endforeach()
  find_program(MC_RULER_LLVM_MCA NAMES ${names} llvm-mca DOC "The llvm-mca that writes mc_ruler's reports")
  if(NOT MC_RULER_LLVM_MCA)
    message(FATAL_ERROR "mc_ruler: llvm-mca was not found. Install LLVM (Debian: llvm-22), or set MC_RULER_LLVM_MCA.")
  endif()
endfunction()

# Gives a source's absolute path, and the path of its outputs without their extension.
# The second is empty if the source is being measured for this target already.
function(_mc_ruler_place target source path_variable stem_variable)
  cmake_path(ABSOLUTE_PATH source NORMALIZE OUTPUT_VARIABLE path)
  if(NOT EXISTS "${path}")
    cmake_path(ABSOLUTE_PATH source BASE_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}" NORMALIZE OUTPUT_VARIABLE path)
  endif()
  set(base "${CMAKE_CURRENT_SOURCE_DIR}")
  cmake_path(IS_PREFIX CMAKE_CURRENT_BINARY_DIR "${path}" is_generated)
  cmake_path(IS_PREFIX CMAKE_CURRENT_BINARY_DIR "${base}" holds_sources)
  if(is_generated AND NOT holds_sources)
    set(base "${CMAKE_CURRENT_BINARY_DIR}")
  endif()
  cmake_path(RELATIVE_PATH path BASE_DIRECTORY "${base}" OUTPUT_VARIABLE relative)
  string(REPLACE "../" "__/" relative "${relative}")
  set(whole "${PROJECT_BINARY_DIR}/mc_ruler/${target}/${relative}")
  cmake_path(REMOVE_EXTENSION whole LAST_ONLY OUTPUT_VARIABLE stem)

  get_property(sources GLOBAL PROPERTY "MC_RULER_SOURCES_${target}")
  get_property(stems GLOBAL PROPERTY MC_RULER_STEMS)
  if(path IN_LIST sources)
    set(stem "")
  endif()
  # The second of a.c and a.cpp keeps its extension.
  while(stem AND stem IN_LIST stems)
    set(stem "${whole}")
    string(APPEND whole "_")
  endwhile()
  set_property(GLOBAL APPEND PROPERTY "MC_RULER_SOURCES_${target}" "${path}")
  set_property(GLOBAL APPEND PROPERTY MC_RULER_STEMS ${stem})
  set(${path_variable} "${path}" PARENT_SCOPE)
  set(${stem_variable} "${stem}" PARENT_SCOPE)
endfunction()

# The saved assembly is a copy of the compiler's, so an edit of it redoes the report and nothing else.
function(_mc_ruler_measure target source stem flags)
  file(RELATIVE_PATH shown "${PROJECT_BINARY_DIR}" "${stem}")
  string(MD5 digest "${shown}")
  string(SUBSTRING "${digest}" 0 8 digest)
  set(name "mc_ruler_${target}_${digest}")
  _mc_ruler_add_measured_compile("${name}_asm" "${target}" "${source}")

  file(GENERATE OUTPUT "${stem}.flags" CONTENT "${flags}")
  add_custom_command(
    OUTPUT "${stem}.s"
    COMMAND "${CMAKE_COMMAND}" -E copy "$<TARGET_OBJECTS:${name}_asm>" "${stem}.s"
    DEPENDS "${name}_asm" "$<TARGET_OBJECTS:${name}_asm>"
    COMMENT "Saving ${shown}.s"
    VERBATIM)
  add_custom_command(
    OUTPUT "${stem}.mcr"
    COMMAND "${CMAKE_COMMAND}" "-DLLVM_MCA=${MC_RULER_LLVM_MCA}" "-DSTEM=${stem}"
            -P "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/mc_ruler/WriteReport.cmake"
    DEPENDS "${stem}.s" "${stem}.flags"
    COMMENT "Writing ${shown}.mcr"
    VERBATIM)
  add_custom_target("${name}" ALL DEPENDS "${stem}.mcr")
endfunction()
