// SPDX-License-Identifier: MIT

#include "findings.h"
#include "layout.h"
#include "lib/base/memory.h"
#include "lib/base/text.h"
#include "lib/cli/program.h"
#include "lib/proc/data_account.h"
#include "lib/proc/system.h"
#include "record.h"
#include "runtime/data/settings.h"
#include <stdlib.h>
#include <string.h>

// Memory is lacking if more of it could be huge than is, and more than this. So it is for the
// alert.
#define NEGLIGIBLE_BYTES (1 << 20)

struct service {
  const struct unit *unit;
  struct enabled enabled;
  struct process *processes;
  size_t count;
};

static void read_processes(struct service *service) {
  for (const int *pid = processes_of(service->unit); *pid; pid++) {
    struct process process;
    const char *error = open_process(*pid, &process);
    if (process.is_closed)
      die("cannot read process %d of %s. Run this as root", *pid, service->unit->name);
    if (error) { // it has exited
      close_process(&process);
      continue;
    }
    service->processes = with_one_more(service->processes, service->count, sizeof process);
    service->processes[service->count++] = process;
  }
}

// PATH as the service sees it is on the same filesystem as SOURCE in its companion's folder.
static bool is_bound(const struct service *service, const char *source, const char *path) {
  struct stat prepared;
  if (stat(format(FOLDER_PREFIX "%s%s", service->unit->name, source), &prepared) != 0)
    return false;
  for (size_t i = 0; i < service->count; i++)
    if (is_same_inode(format("/proc/%d/root%s", service->processes[i].pid, path), &prepared))
      return true;
  return false;
}

static enum lack why_not_bound(const struct service *service) {
  return has_started_since(service->unit, record_time(service->unit->name)) ? LACK_NOT_PREPARED
                                                                            : LACK_NOT_RESTARTED;
}

static enum lack why_small(const struct service *service) {
  for (size_t i = 0; i < service->count; i++)
    if (has_disabled_thp(service->processes[i].pid))
      return LACK_THP_DISABLED;
  return LACK_SMALL_PAGES;
}

// An upgrade takes the mount of a copy away, and with it the name.
static bool runs_old_code(const struct service *service, const char *path) {
  const char *deleted = format("%s" DELETED, path);
  for (const struct process *p = service->processes; p < service->processes + service->count; p++)
    for (const struct mapping *m = p->mappings; m < p->mappings + p->mapping_count; m++)
      if (m->access & PF_X && (!strcmp(m->path, deleted) || !strcmp(m->path, "/" DELETED)))
        return true;
  return false;
}

struct code_use {
  struct data_use use;
  bool is_mapped;
  bool has_small_window; // for certain: more is on small pages than lies outside of the windows
};

// A private copy of the code has another name or none, but lies between mappings of the file.
static struct code_use code_in(const struct process *process, const char *path) {
  struct range span = {0, 0};
  const struct mapping *end = process->mappings + process->mapping_count;
  for (const struct mapping *m = process->mappings; m < end; m++)
    if (strcmp(m->path, path) == 0)
      span = range_around(span, m->range);
  struct code_use code = {0};
  for (const struct mapping *m = process->mappings + mapping_from(process, span.start);
       m < end && m->range.start < span.end; m++) {
    if (!(m->access & PF_X) || (m->backing == BACKING_FILE && strcmp(m->path, path) != 0))
      continue;
    uint64_t first = align_up(m->range.start, thp_size());
    uint64_t last = m->range.end - m->range.end % thp_size();
    uint64_t outside = range_size(m->range) - (last > first ? last - first : 0);
    code.is_mapped = true;
    code.has_small_window |= m->resident > m->huge + outside;
    code.use.resident += max_u64(m->resident, m->huge);
    code.use.huge += m->huge;
  }
  return code;
}

static struct finding examine_file(const struct service *service, const char *path, bool *is_used) {
  struct code_use best = {0};
  for (size_t i = 0; i < service->count; i++) {
    struct code_use code = code_in(&service->processes[i], path);
    if (code.is_mapped && (!best.is_mapped || code.use.huge > best.use.huge))
      best = code;
  }
  *is_used |= best.is_mapped;
  struct finding finding = {"code", path, LACK_NONE, best.use.resident, best.use.huge};
  bool is_staged = stages_code(&service->enabled);
  bool has_place = is_staged ? is_bound(service, format(COPIES "%s", path), path)
                             : is_bound(service, PRELOAD_LIST, SYSTEM_PRELOAD_LIST);
  if (!best.is_mapped && (!has_place || !is_staged) && runs_old_code(service, path))
    finding.lack = LACK_UPGRADED;
  else if (!has_place)
    finding.lack = why_not_bound(service);
  // A staged window shows only once it has been used, while the stub makes its windows at the
  // start.
  else if (best.has_small_window || (best.is_mapped && !is_staged && !best.use.huge))
    finding.lack = why_small(service);
  return finding;
}

// A loader that may not execute a library leaves the first part of it mapped.
static bool has_loaded(const struct service *service, const char *library) {
  for (const struct process *p = service->processes; p < service->processes + service->count; p++)
    for (const struct mapping *m = p->mappings; m < p->mappings + p->mapping_count; m++)
      if (m->access & PF_X && strstr(m->path, library))
        return true;
  return false;
}

static struct finding examine_data(const struct service *service, enum data_kind kind) {
  struct finding finding = {.part = kind == DATA_HEAP ? "heap" : "shared"};
  struct data_request request = {.asked = {service->enabled.heap, service->enabled.shared}};
  uint64_t missing = 0, turned_off = 0;
  for (size_t i = 0; i < service->count; i++) {
    struct data_account account =
        account_for_data(&service->processes[i], kind, &request, COUNT_PROPORTIONALLY);
    finding.resident += account.use.resident;
    finding.huge += account.use.huge;
    missing += missing_data_bytes(&account, kind);
    turned_off += account.small[DATA_TURNED_OFF];
  }
  if (!has_loaded(service, "/" DATA_LIBRARY))
    finding.lack = is_bound(service, PRELOAD_LIST, SYSTEM_PRELOAD_LIST) ? LACK_NOT_LOADED
                                                                        : why_not_bound(service);
  else if (turned_off >= max_u64(finding.huge, least_data_treated(kind)))
    finding.lack = LACK_THP_DISABLED;
  else if (missing > max_u64(finding.huge, NEGLIGIBLE_BYTES))
    finding.lack = LACK_SMALL_PAGES;
  return finding;
}

static void examine_parts(const struct service *service, struct finding *next) {
  const struct enabled *enabled = &service->enabled;
  bool is_used = false, all_is_well = true;
  for (size_t i = 0; i < enabled->file_count; i++) {
    *next = examine_file(service, enabled->files[i], &is_used);
    all_is_well &= !next++->lack;
  }
  if (enabled->file_count && all_is_well && !is_used)
    *next++ = (struct finding){.part = "code", .lack = LACK_UNUSED};
  if (enabled->heap)
    *next++ = examine_data(service, DATA_HEAP);
  if (enabled->shared)
    *next = examine_data(service, DATA_SHARED);
}

const struct finding *examine_service(const struct unit *unit) {
  struct service service = {.unit = unit};
  bool is_enabled = find_record(unit->name, &service.enabled);
  // One for each file, three for the parts, and the end.
  struct finding *findings = scoped(calloc(service.enabled.file_count + 4, sizeof *findings));
  if (is_enabled)
    read_processes(&service);
  if (service.count)
    examine_parts(&service, findings);
  else
    *findings = (struct finding){.part = "service",
                                 .lack = is_enabled ? LACK_NOT_RUNNING : LACK_NOT_ENABLED};
  for (size_t i = 0; i < service.count; i++)
    close_process(&service.processes[i]);
  free(service.processes);
  return findings;
}
