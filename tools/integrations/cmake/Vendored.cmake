# SPDX-License-Identifier: 0BSD
#
# Builds what hugealign_target() needs from the source tree: the archive and the gate.

include("${CMAKE_CURRENT_LIST_DIR}/HugealignTarget.cmake")
_hugealign_get(UNSUPPORTED)
if(hugealign_UNSUPPORTED)
  return()
endif()

set(tools "${PROJECT_SOURCE_DIR}/tools")
set(scripts "${PROJECT_SOURCE_DIR}/linker-scripts")
file(GLOB cpus RELATIVE "${tools}/runtime/arch" "${tools}/runtime/arch/*")
list(TRANSFORM cpus REPLACE "^.+$" "__\\0__")
_hugealign_first_defined(cpu ${cpus})
string(REGEX REPLACE "^__|__$" "" cpu "${cpu}")
set(page 0x200000)
file(STRINGS "${scripts}/recipe.txt" recipe REGEX "^[^#;]+[|].*[|]")

add_library(hugealign_runtime STATIC EXCLUDE_FROM_ALL "${scripts}/hot_range.c"
            "${scripts}/padding.c" "${scripts}/padding_bfd.c")
set_target_properties(hugealign_runtime PROPERTIES C_STANDARD 11 POSITION_INDEPENDENT_CODE ON UNITY_BUILD OFF)
target_compile_definitions(hugealign_runtime PRIVATE HUGEALIGN_PAGE_SIZE=${page})
file(STRINGS "${tools}/runtime/compile_flags.list" stub_flags REGEX "^-")
target_compile_options(hugealign_runtime PRIVATE ${stub_flags} -w)
_hugealign_mark(hugealign_runtime)
if(cpu)
  foreach(member constructor hugealign_linked default_note hugealign_heap)
    target_sources(hugealign_runtime PRIVATE "${tools}/runtime/entries/${member}.c")
  endforeach()
  set_source_files_properties("${tools}/runtime/entries/hugealign_heap.c" PROPERTIES
                              COMPILE_OPTIONS "-O2;-fasynchronous-unwind-tables")
  target_include_directories(hugealign_runtime PRIVATE "${tools}/runtime/arch/${cpu}")
  set_property(GLOBAL PROPERTY HUGEALIGN_HAS_STUB ON)
endif()

file(STRINGS "${tools}/runtime/plan/link_rules.h" rules REGEX "^#define [A-Z_]+ ")
foreach(rule IN LISTS rules)
  string(REGEX MATCH "^#define ([A-Z_]+) \"?([^\"]*)" rule "${rule}")
  set_property(GLOBAL PROPERTY HUGEALIGN_${CMAKE_MATCH_1} "${CMAKE_MATCH_2}")
endforeach()
set_property(GLOBAL PROPERTY HUGEALIGN_RECIPE "${recipe}")
set_property(GLOBAL PROPERTY HUGEALIGN_PAGE_SIZE ${page})
set_property(GLOBAL PROPERTY HUGEALIGN_SCRIPT_DIR "${scripts}")
set_property(GLOBAL PROPERTY HUGEALIGN_SETTINGS "${tools}/runtime/entries/settings.S")
set_property(GLOBAL PROPERTY HUGEALIGN_ARCHIVE hugealign_runtime)
set_property(GLOBAL PROPERTY HUGEALIGN_INCLUDE_DIR "${tools}/runtime/include")

# What meson writes into config.h, as far as the checker reads it.
function(_hugealign_write_config)
  file(STRINGS "${PROJECT_SOURCE_DIR}/meson.build" version REGEX "^  version:")
  string(REGEX MATCH "[0-9.]+" version "${version}")
  string(REPLACE "|" "\", \"" rows "${recipe}")
  string(REPLACE ";" "\"}, {\"" rows "${rows}")
  file(GLOB descriptions "${tools}/runtime/arch/*/meson.build")
  foreach(description IN LISTS descriptions)
    file(READ "${description}" text)
    string(REGEX MATCH "EM_[A-Z0-9_]+" machine "${text}")
    string(APPEND machines "${machine}, ")
  endforeach()
  file(CONFIGURE OUTPUT config.h CONTENT [[
#define VERSION "${version}"
#define DEFAULT_PAGE_SIZE ${page}
#define RECIPES {"${rows}"}
#define STUB_MACHINES ${machines}
]])
endfunction()

if(NOT CMAKE_CROSSCOMPILING)
  find_path(HUGEALIGN_ELF_HEADERS gelf.h)
  find_path(HUGEALIGN_JANSSON_HEADERS jansson.h)
  find_library(HUGEALIGN_ELF elf)
  find_library(HUGEALIGN_JANSSON jansson)
endif()
if(HUGEALIGN_ELF_HEADERS AND HUGEALIGN_JANSSON_HEADERS AND HUGEALIGN_ELF AND HUGEALIGN_JANSSON)
  _hugealign_write_config()
  file(GLOB sources "${tools}/programs/check/*.c" "${tools}/runtime/plan/*.c" "${tools}/lib/base/*.c"
       "${tools}/lib/cli/*.c" "${tools}/lib/elf/*.c" "${tools}/lib/proc/path.c")
  add_executable(hugealign-check EXCLUDE_FROM_ALL ${sources})
  set_target_properties(hugealign-check PROPERTIES C_STANDARD 11 UNITY_BUILD OFF)
  target_compile_options(hugealign-check PRIVATE -w)
  target_compile_definitions(hugealign-check PRIVATE _GNU_SOURCE _FILE_OFFSET_BITS=64)
  target_include_directories(hugealign-check BEFORE PRIVATE "${CMAKE_CURRENT_BINARY_DIR}" "${tools}")
  target_include_directories(hugealign-check PRIVATE "${HUGEALIGN_ELF_HEADERS}" "${HUGEALIGN_JANSSON_HEADERS}")
  target_link_libraries(hugealign-check PRIVATE "${HUGEALIGN_ELF}" "${HUGEALIGN_JANSSON}")
  set_property(GLOBAL PROPERTY HUGEALIGN_GATE "$<TARGET_FILE:hugealign-check>")
else()
  message(STATUS "hugealign: using the small gate. The whole hugealign-check needs a native build "
                 "with libelf-dev and libjansson-dev, or elfutils-libelf-devel and jansson-devel")
  _hugealign_add_small_gate(hugealign-check "${tools}/integrations/dropin/gate.c")
endif()

function(_hugealign_find_gate result target)
  add_dependencies(${target} hugealign-check)
  get_property(gate GLOBAL PROPERTY HUGEALIGN_GATE)
  set(${result} "${gate}" PARENT_SCOPE)
endfunction()
