# The measured compile is an object library whose one "object" is assembly. CMake then does what it does for any
# source: it picks the compiler and the flags, and follows the headers.

function(_mc_ruler_add_measured_compile name target source)
  add_library("${name}" OBJECT EXCLUDE_FROM_ALL "${source}")
  set_target_properties("${name}" PROPERTIES EXPORT_COMPILE_COMMANDS OFF UNITY_BUILD OFF AUTOMOC OFF AUTOUIC OFF)
  # The target's generated sources and headers come first.
  add_dependencies("${name}" "${target}")
  # The project may go on changing the target after this call.
  cmake_language(EVAL CODE "cmake_language(DEFER DIRECTORY [==[${CMAKE_SOURCE_DIR}]==]
    CALL _mc_ruler_mirror [==[${name}]==] [==[${target}]==] [==[${source}]==])")
endfunction()

function(_mc_ruler_mirror name target source)
  get_target_property(type "${target}" TYPE)
  set(prefix "")
  if(type STREQUAL "INTERFACE_LIBRARY")
    set(prefix INTERFACE_)
  else()
    _mc_ruler_copy_settings("${name}" "${target}")
  endif()
  # As generator expressions, these include what the target takes from its dependencies.
  foreach(property COMPILE_DEFINITIONS COMPILE_FEATURES COMPILE_OPTIONS INCLUDE_DIRECTORIES)
    set_property(TARGET "${name}" PROPERTY ${property} "$<TARGET_PROPERTY:${target},${prefix}${property}>")
  endforeach()
  _mc_ruler_copy_folder_settings("${name}" "${target}" "${source}")

  if(type MATCHES "^(SHARED|MODULE)_LIBRARY$")
    get_target_property(symbol "${target}" DEFINE_SYMBOL)
    if(symbol STREQUAL "symbol-NOTFOUND")
      string(MAKE_C_IDENTIFIER "${target}_EXPORTS" symbol)
    endif()
    target_compile_definitions("${name}" PRIVATE ${symbol})
  endif()
  target_compile_definitions("${name}" PRIVATE MC_RULER_ENABLED)
  target_include_directories("${name}" PRIVATE "$<TARGET_PROPERTY:mc_ruler,INTERFACE_INCLUDE_DIRECTORIES>")

  # Warnings and remarks are the real compile's business. llvm-mca trips over DWARF 5 and GCC's location views.
  _mc_ruler_write_prelude("${name}" "$<TARGET_PROPERTY:${target},${prefix}PRECOMPILE_HEADERS>" prelude)
  set(is_gcc "$<OR:$<COMPILE_LANG_AND_ID:C,GNU>,$<COMPILE_LANG_AND_ID:CXX,GNU>>")
  target_compile_options("${name}" PRIVATE
    "SHELL:-S -w -fno-lto -fno-save-optimization-record -gno-split-dwarf -gdwarf-4"
    "SHELL:$<IF:${is_gcc},-g1 -gno-variable-location-views,-gline-tables-only>"
    "SHELL:-include \"${prelude}\"")
endfunction()

function(_mc_ruler_copy_settings name target)
  set(properties COMPILE_FLAGS POSITION_INDEPENDENT_CODE VISIBILITY_INLINES_HIDDEN OSX_ARCHITECTURES)
  foreach(language C CXX)
    list(APPEND properties ${language}_STANDARD ${language}_STANDARD_REQUIRED ${language}_EXTENSIONS
         ${language}_VISIBILITY_PRESET)
    set_property(TARGET "${name}" PROPERTY ${language}_CLANG_TIDY)
  endforeach()
  foreach(property IN LISTS properties)
    get_property(value TARGET "${target}" PROPERTY ${property})
    set_property(TARGET "${name}" PROPERTY ${property} ${value})
  endforeach()
endfunction()

# Some settings belong to the folder that defines the target, which need not be the one that measures it.
function(_mc_ruler_copy_folder_settings name target source)
  get_target_property(theirs "${target}" SOURCE_DIR)
  get_target_property(ours "${name}" SOURCE_DIR)
  if(theirs STREQUAL ours)
    return()
  endif()
  get_property(definitions DIRECTORY "${theirs}" PROPERTY COMPILE_DEFINITIONS)
  set_property(TARGET "${name}" APPEND PROPERTY COMPILE_DEFINITIONS ${definitions})
  string(TOUPPER "${CMAKE_BUILD_TYPE}" configuration)
  set(options "")
  foreach(language C CXX)
    get_directory_property(flags DIRECTORY "${theirs}" DEFINITION CMAKE_${language}_FLAGS)
    get_directory_property(further DIRECTORY "${theirs}" DEFINITION CMAKE_${language}_FLAGS_${configuration})
    string(REPLACE ">" "$<ANGLE-R>" flags "${flags} ${further}")
    list(APPEND options "$<$<COMPILE_LANGUAGE:${language}>:SHELL:${flags}>")
  endforeach()
  target_compile_options("${name}" BEFORE PRIVATE ${options})
  foreach(property COMPILE_DEFINITIONS COMPILE_OPTIONS INCLUDE_DIRECTORIES COMPILE_FLAGS)
    get_property(value SOURCE "${source}" TARGET_DIRECTORY "${target}" PROPERTY ${property})
    if(property STREQUAL "COMPILE_FLAGS")
      set_property(TARGET "${name}" APPEND_STRING PROPERTY ${property} " ${value}")
    else()
      set_property(TARGET "${name}" APPEND PROPERTY ${property} ${value})
    endif()
  endforeach()
endfunction()

# A header to include first. It stands in for the precompiled headers, and has the compiler itself say whether
# it optimizes, wherever the flag came from.
function(_mc_ruler_write_prelude name headers path_variable)
  set(path "${CMAKE_BINARY_DIR}/CMakeFiles/mc_ruler/${name}-$<COMPILE_LANGUAGE>-$<CONFIG>.h")
  set(delimited "$<FILTER:${headers},INCLUDE,^[<\"]>")
  set(bare "$<FILTER:${headers},EXCLUDE,^([<\"]|$)>")
  file(GENERATE OUTPUT "${path}" CONTENT "#ifndef __OPTIMIZE__
__asm__(\"# mc_ruler: not optimized\");
#endif
$<$<BOOL:${delimited}>:#include $<JOIN:${delimited},\n#include >>
$<$<BOOL:${bare}>:#include \"$<JOIN:${bare},\"\n#include \">\">
")
  set(${path_variable} "${path}" PARENT_SCOPE)
endfunction()
