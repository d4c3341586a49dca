// SPDX-License-Identifier: MIT

#include "status.h"

#include "lib/base/text.h"
#include "lib/cli/arguments.h"
#include "lib/cli/program.h"

static bool code_passes(struct gates *gates, const struct inspection *inspection) {
  int pid = inspection->process.pid;
  gates->code.judged++;
  if (gates->glob && !find_object(inspection, gates->glob)) {
    complain("%d: no object matches '%s'. A glob must match a whole name", pid, gates->glob);
    return false;
  }
  if (!gates->glob && gates->code.is_set && !program_of(inspection)) {
    complain("%d: cannot tell the main program. Name it with --object", pid);
    return false;
  }
  bool enough = true;
  for (size_t i = 0; gates->code.is_set && i < inspection->object_count; i++) {
    const struct object *o = &inspection->objects[i];
    bool is_judged = gates->glob ? object_matches(o, gates->glob) : o->is_program;
    if (is_judged && !reaches_percent(o->huge_bytes + o->untouched_bytes, o->counted_bytes,
                                      gates->code.percent)) {
      complain("%d: %s: %s of the code is on huge pages, which is below %g%%", pid, o->path,
               percent_text(o->huge_bytes, o->counted_bytes), gates->code.percent);
      enough = false;
    }
  }
  return enough;
}

static bool data_passes(struct gate *gate, const struct inspection *inspection, enum memory kind,
                        bool is_named) {
  const struct data_account *account = &inspection->data[kind].in_full;
  struct data_use use = account->use;
  if (!gate->is_set || (!is_named && use.resident < least_worthwhile(kind)))
    return true;
  gate->judged++;
  if (reaches_percent(use.huge, use.resident, gate->percent))
    return true;
  int pid = inspection->process.pid;
  if (use.resident)
    complain("%d: %s of the %s is on huge pages, which is below %g%%. The main cause: %s", pid,
             percent_text(use.huge, use.resident), data_kind_text(kind), gate->percent,
             cause_text(explain_data(main_data_cause(account), kind, &inspection->data_request)));
  else
    complain("%d: it has no %s in use", pid, data_kind_text(kind));
  return false;
}

bool passes_gates(struct gates *gates, const struct inspection *inspection, bool is_named) {
  bool passes = code_passes(gates, inspection);
  for (int kind = MEMORY_HEAP; kind < MEMORY_COUNT; kind++)
    passes &= data_passes(&gates->data[kind], inspection, kind, is_named);
  return passes;
}

bool all_gates_have_judged(const struct gates *gates) {
  if ((gates->glob || gates->code.is_set) && !gates->code.judged) {
    complain("found no process to judge");
    return false;
  }
  for (int kind = MEMORY_HEAP; kind < MEMORY_COUNT; kind++) {
    if (gates->data[kind].is_set && !gates->data[kind].judged) {
      complain("found no process with %s of %s to judge", size_text(least_worthwhile(kind)),
               data_kind_text(kind));
      return false;
    }
  }
  return true;
}
