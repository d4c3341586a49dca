// SPDX-License-Identifier: MIT
//
// What the debug information says about how a file was compiled. It is here and not in lib/elf, so
// that the programs which a consumer's build compiles do not need libdw.

#include "order.h"

#include <dwarf.h>
#include <elfutils/libdw.h>
#include <string.h>

// gcc lists its switches behind its name, unless it is told not to. clang lists none by default.
static bool shows_no_function_sections(const char *producer) {
  return strncmp(producer, "GNU C", 5) == 0 && strstr(producer, " -") &&
         !strstr(producer, " -ffunction-sections");
}

bool lacks_function_sections(const struct elf_file *file) {
  Dwarf *dwarf = dwarf_begin_elf(file->elf, DWARF_C_READ, NULL);
  size_t units = 0, lacking = 0;
  Dwarf_Die unit;
  for (Dwarf_CU *cu = NULL;
       dwarf && dwarf_get_units(dwarf, cu, &cu, NULL, NULL, &unit, NULL) == 0;) {
    Dwarf_Attribute attribute;
    const char *producer = dwarf_formstring(dwarf_attr(&unit, DW_AT_producer, &attribute));
    units += producer != NULL;
    lacking += producer && shows_no_function_sections(producer);
  }
  dwarf_end(dwarf);
  return lacking * 2 > units;
}
