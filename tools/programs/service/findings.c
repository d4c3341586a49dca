// SPDX-License-Identifier: MIT

#include "lib/base/text.h"
#include "lib/cli/program.h"
#include "lib/inspect/inspection.h"
#include "lib/proc/cgroup.h"
#include "lib/proc/system.h"
#include "runtime/data/settings.h"
#include "service.h"
#include <stdlib.h>
#include <string.h>

// Memory is lacking if more of it is missing than is huge, and more than this, as for the alert.
#define NEGLIGIBLE_BYTES (1 << 20)

struct survey {
  const struct service *service;
  struct enabled enabled;
  struct inspection *processes, *end;
  struct unit sums;
};

#define FOR_EACH_PROCESS(p, survey)                                                                \
  for (const struct inspection *(p) = (survey)->processes; (p) < (survey)->end; (p)++)

static void read_processes(struct survey *survey) {
  struct pids pids = processes_of(survey->service);
  survey->end = survey->processes = scoped(calloc(pids.count + 1, sizeof *survey->processes));
  for (size_t i = 0; i < pids.count; i++) {
    if (!inspect_process(pids.list[i].number, survey->end))
      add_to_unit(&survey->sums, survey->end++, NULL);
    else if (survey->end->process.is_closed)
      die("cannot read process %d of %s. Run this as root", pids.list[i].number,
          survey->service->name);
    else // it has exited
      close_process(&survey->end->process);
  }
}

// PATH as the service sees it is SOURCE in its companion's folder.
static bool is_bound(const struct survey *survey, const char *source, const char *path) {
  struct stat prepared;
  if (stat(format(FOLDER_PREFIX "%s%s", survey->service->name, source), &prepared) != 0)
    return false;
  FOR_EACH_PROCESS(p, survey)
  if (is_same_inode(format("/proc/%d/root%s", p->process.pid, path), &prepared))
    return true;
  return false;
}

static enum cause_kind why_not_bound(const struct survey *survey) {
  const char *name = survey->service->name;
  struct stat record = {0};
  if (stat(drop_in_path(name), &record) != 0 && template_of(name))
    stat(drop_in_path(template_of(name)), &record);
  return has_started_since(survey->service, record.st_ctim) ? CAUSE_NOT_PREPARED
                                                            : CAUSE_NOT_RESTARTED;
}

// An upgrade by rename takes the mount of a copy away, and with it the name. A copy that is still
// mounted has the time of its original, unless that was overwritten.
static enum cause_kind why_deleted(int pid, const struct object *object, const char *path) {
  bool has_lost_its_name = strcmp(object->origin->path, "/" DELETED) == 0;
  if (!has_lost_its_name && strcmp(object->path, format("%s" DELETED, path)) != 0)
    return CAUSE_NONE;
  struct stat copy, original;
  bool is_current = !has_lost_its_name && object->is_staged &&
                    stat(format("/proc/%d/root%s", pid, path), &copy) == 0 &&
                    stat(path, &original) == 0 && has_same_mtime(&copy, &original);
  return is_current ? CAUSE_COMPANION_STOPPED : CAUSE_OLD_CODE;
}

static struct finding examine_file(const struct survey *survey, const char *path, bool *is_used) {
  const struct object *best = NULL;
  enum cause_kind deleted = CAUSE_NONE, small = CAUSE_SMALL_PAGES;
  FOR_EACH_PROCESS(p, survey) {
    small = has_disabled_thp(p->process.pid) ? CAUSE_THP_DISABLED : small;
    for (const struct object *o = p->objects; o < p->objects + p->object_count; o++) {
      deleted = deleted ? deleted : why_deleted(p->process.pid, o, path);
      if (strcmp(o->path, path) == 0 && (!best || o->huge_bytes > best->huge_bytes))
        best = o;
    }
  }
  *is_used |= best != NULL;
  struct finding finding = {"code", path, CAUSE_NONE,
                            best ? best->counted_bytes - best->untouched_bytes : 0,
                            best ? best->huge_bytes : 0};
  bool is_staged = code_argument(survey->enabled.code) == CODE_TMPFS;
  bool has_place = is_staged ? is_bound(survey, format(COPIES "%s", path), path)
                             : is_bound(survey, PRELOAD_LIST, SYSTEM_PRELOAD_LIST);
  if (!best && deleted && (!has_place || !is_staged))
    finding.cause = deleted;
  else if (!has_place && !finding.huge)
    finding.cause = why_not_bound(survey);
  else if (best && missing_code_bytes(best, &survey->enabled))
    finding.cause = small;
  return finding;
}

static enum cause_kind why_no_library(const struct survey *survey) {
  // A loader that may not execute a library leaves the first part of it mapped, which is no object.
  FOR_EACH_PROCESS(p, survey)
  if (find_object(p, DATA_LIBRARY))
    return CAUSE_NONE;
  return is_bound(survey, PRELOAD_LIST, SYSTEM_PRELOAD_LIST) ? CAUSE_NOT_LOADED
                                                             : why_not_bound(survey);
}

static enum cause_kind why_not_watched(const struct survey *survey) {
  FOR_EACH_PROCESS(p, survey)
  if (p->data_request.asked[MEMORY_HEAP]) // our code inside it does the same
    return CAUSE_NONE;
  struct service companion = show_unit(format(COMPANION_PREFIX "%s", survey->service->name));
  struct pids pids = processes_of(&companion);
  for (size_t i = 0; i < pids.count; i++)
    if (strcmp(command_of(pids.list[i].number), COLLAPSER_NAME) == 0)
      return options_from(survey->enabled.options).pack ? why_no_library(survey) : CAUSE_NONE;
  return cause_against_collapsing().kind == CAUSE_THP_NEVER ? CAUSE_THP_NEVER : CAUSE_NOT_WATCHED;
}

static struct finding examine_data(const struct survey *survey, enum memory kind) {
  struct amounts sum = survey->sums.amounts[kind];
  uint64_t turned_off = 0;
  FOR_EACH_PROCESS(p, survey) {
    const struct data_account *account = &p->data[kind].proportional;
    turned_off += has_opted_out(p->process.pid, kind) ? account->use.resident - account->use.huge
                                                      : account->small[CAUSE_TURNED_OFF];
  }
  enum cause_kind cause = kind == MEMORY_HEAP ? why_not_watched(survey) : why_no_library(survey);
  if (!cause && turned_off >= max_u64(sum.huge, least_worthwhile(kind)))
    cause = CAUSE_THP_DISABLED;
  if (!cause && sum.missing > max_u64(sum.huge, NEGLIGIBLE_BYTES)) {
    cause = cause_against_collapsing().kind == CAUSE_THP_NEVER
                ? CAUSE_THP_NEVER
                : limit_against_collapsing(survey->processes->process.pid);
    cause = cause ? cause : kind == MEMORY_HEAP ? CAUSE_NOT_COLLAPSED : CAUSE_SMALL_PAGES;
  }
  return (struct finding){memory_name(kind), NULL, cause, sum.bytes, sum.huge};
}

static void examine_parts(const struct survey *survey, struct finding *next) {
  const struct enabled *enabled = &survey->enabled;
  bool is_used = false, all_is_well = true;
  for (size_t i = 0; i < enabled->file_count; i++) {
    *next = examine_file(survey, enabled->files[i], &is_used);
    all_is_well &= !next++->cause;
  }
  if (enabled->file_count && all_is_well && !is_used)
    *next++ = (struct finding){.part = "code", .cause = CAUSE_UNUSED};
  if (enabled->heap)
    *next++ = examine_data(survey, MEMORY_HEAP);
  if (enabled->shared)
    *next = examine_data(survey, MEMORY_SHARED);
}

const struct finding *examine_service(const struct service *service) {
  struct survey survey = {.service = service, .sums.name = service->name};
  survey.sums.is_enabled = find_record(service->name, &survey.enabled);
  // One for each file, three for the parts, and the end.
  struct finding *findings = scoped(calloc(survey.enabled.file_count + 4, sizeof *findings));
  if (survey.sums.is_enabled)
    read_processes(&survey);
  if (survey.end != survey.processes)
    examine_parts(&survey, findings);
  else
    *findings = (struct finding){
        .part = "service", .cause = survey.sums.is_enabled ? CAUSE_NOT_RUNNING : CAUSE_NOT_ENABLED};
  while (survey.end != survey.processes)
    close_process(&(--survey.end)->process);
  free(survey.sums.files);
  return findings;
}
