# Runs after each project() of `optlens build`'s private tree, and puts the recorder before every compile and link.
if(CMAKE_VERSION VERSION_LESS 3.19)
  message(FATAL_ERROR "optlens needs CMake 3.19 or later.")
endif()

foreach(_optlens_script IN LISTS OPTLENS_PROJECT_INCLUDE)
  include("${_optlens_script}")
endforeach()

# CMake scans all C++20 for modules, which a clang that was installed without its scanner cannot do.
if(CMAKE_CXX_COMPILER_ID STREQUAL "Clang" AND NOT CMAKE_CXX_COMPILER_CLANG_SCAN_DEPS)
  set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
endif()

# Only the compiler's own archiver is sure to read its objects under LTO, which optlens may be trying out.
foreach(_optlens_language C CXX)
  if(CMAKE_AR MATCHES "[/-]ar$" AND CMAKE_${_optlens_language}_COMPILER_AR AND CMAKE_${_optlens_language}_COMPILER_RANLIB)
    set(CMAKE_AR "${CMAKE_${_optlens_language}_COMPILER_AR}")
    set(CMAKE_RANLIB "${CMAKE_${_optlens_language}_COMPILER_RANLIB}")
  endif()
endforeach()

if(NOT COMMAND _optlens_record)
  # A target's launcher comes before any that the project sets for a folder or for all.
  function(_optlens_record folder)
    get_property(targets DIRECTORY "${folder}" PROPERTY BUILDSYSTEM_TARGETS)
    set_property(DIRECTORY "${folder}" PROPERTY RULE_LAUNCH_COMPILE optlens-record)
    set_property(DIRECTORY "${folder}" PROPERTY RULE_LAUNCH_LINK optlens-record)
    set_property(TARGET ${targets} PROPERTY RULE_LAUNCH_COMPILE optlens-record)
    set_property(TARGET ${targets} PROPERTY RULE_LAUNCH_LINK optlens-record)
    get_property(subfolders DIRECTORY "${folder}" PROPERTY SUBDIRECTORIES)
    foreach(subfolder IN LISTS subfolders)
      _optlens_record("${subfolder}")
    endforeach()
  endfunction()
  cmake_language(DEFER DIRECTORY "${CMAKE_SOURCE_DIR}" CALL _optlens_record "${CMAKE_SOURCE_DIR}")
endif()
