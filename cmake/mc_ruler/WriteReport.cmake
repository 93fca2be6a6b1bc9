# cmake -DLLVM_MCA=<program> -DSTEM=<path> -P WriteReport.cmake
# Runs llvm-mca on STEM.s with the flags in STEM.flags, and writes STEM.mcr.
cmake_minimum_required(VERSION 3.20...3.31)

file(STRINGS "${STEM}.s" unoptimized REGEX "mc_ruler: not optimized" LIMIT_COUNT 1)
if(unoptimized)
  message("${STEM}.s: warning: mc_ruler is measuring unoptimized code. Configure with -DCMAKE_BUILD_TYPE=Release.")
endif()

file(REMOVE "${STEM}.mcr")
file(STRINGS "${STEM}.flags" flags ENCODING UTF-8)
execute_process(
  COMMAND "${LLVM_MCA}" ${flags} "${STEM}.s"
  OUTPUT_VARIABLE report
  ERROR_VARIABLE errors
  RESULT_VARIABLE status)
string(STRIP "${errors}" errors)

if(status EQUAL 0)
  if(errors)
    message("${errors}")
  endif()
elseif(errors MATCHES "error: [^\n]*(no assembly instructions|region|unsupported instruction)")
  # The optimizer moved or copied a marker. That is no reason to stop the project's build.
  set(report "llvm-mca could not analyze ${STEM}.s:\n${errors}\n")
  message("${STEM}.s: warning: mc_ruler has no report. Correct the markers in this file, or tie values to them "
          "with MC_MEASURE_BEGIN_WITH.\n${errors}")
else()
  message(FATAL_ERROR "mc_ruler: ${LLVM_MCA} failed (${status}). Check LLVM_MCA_FLAGS and the assembly.\n${errors}")
endif()

file(WRITE "${STEM}.mcr.tmp" "${report}")
file(RENAME "${STEM}.mcr.tmp" "${STEM}.mcr")
