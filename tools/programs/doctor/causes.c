// SPDX-License-Identifier: MIT
//
// From a failed trial to its cause. The kernel answers nearly every cause with EINVAL, so the
// settings and the file have to tell them apart.

#include "doctor.h"
#include "lib/base/text.h"
#include "lib/proc/cgroup.h"
#include "lib/stage/advice.h"
#include "lib/stage/rehearsal.h"

#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <linux/fiemap.h>
#include <stdlib.h>
#include <string.h>
#include <sys/statvfs.h>
#include <sys/syscall.h>
#include <unistd.h>

#define OWN_TMPFS "/run/hugealign"

bool diagnose(struct examination *e, unsigned topic, struct cause cause, const char *command) {
  if (cause.kind && e->diagnosis_count < COUNT_OF(e->diagnoses))
    e->diagnoses[e->diagnosis_count++] = (struct diagnosis){topic, cause, command};
  return cause.kind;
}

bool diagnose_setting(struct examination *e, unsigned topic, struct cause cause, const char *value,
                      const char *path) {
  struct statvfs filesystem;
  if (statvfs(path, &filesystem) != 0 || !(filesystem.f_flag & ST_RDONLY))
    return diagnose(e, topic, cause, format("echo %s > %s", value, shell_word(path)));
  cause.remedy =
      format("%s. That setting is the host's, and cannot be changed in here", cause.remedy);
  return diagnose(e, topic, cause, NULL);
}

bool has_diagnosis(const struct examination *e, unsigned topic) {
  for (size_t i = 0; i < e->diagnosis_count; i++)
    if (e->diagnoses[i].topic == topic)
      return true;
  return false;
}

static bool knows_advice(int advice) {
  return syscall(SYS_madvise, 0, 0, advice) == 0;
}

static bool blame_thp_policy(struct examination *e, enum method method) {
  struct cause cause = setting_against_thp(false, "use the option force, or allow them on request");
  if (cause.kind == CAUSE_THP_NEVER)
    return diagnose_setting(e, method, cause, "madvise", thp_enabled().path);
  if (cause.kind)
    cause.remedy = joined(cause.remedy, ", or ", "use the hugetlb method");
  return diagnose(e, method, cause, NULL);
}

// What keeps a tmpfs file or a memfd from being collapsed.
static bool blame_shmem(struct examination *e, enum method method, const char *consequence) {
  if (!knows_advice(LINUX_MADV_COLLAPSE))
    return diagnose(e, method,
                    cause_with(CAUSE_KERNEL_TOO_OLD, .advice = "6.1",
                               .detail = format("has no MADV_COLLAPSE, %s", consequence)),
                    NULL);
  return is_word(choice_in(THP_SETTINGS "shmem_enabled"), "deny") &&
         diagnose_setting(e, method, cause_of(CAUSE_SHMEM_DENY), "never",
                          THP_SETTINGS "shmem_enabled");
}

static bool blame_limit(struct examination *e, enum method method, struct limit limit,
                        uint64_t needed) {
  return limit.path && limit.bytes < needed &&
         diagnose_setting(e, method,
                          cause_with(CAUSE_CGROUP_LIMIT, .detail = size_text(limit.bytes)),
                          limit.unlimited, limit.path);
}

// For what is left when no setting explains a failure.
static void blame_error(struct examination *e, enum method method) {
  const struct trial *trial = &e->trials[method];
  const char *end = trial->signal ? format("the trial was killed: %s", strsignal(trial->signal))
                                  : format("no known cause fits: %s", strerror(trial->error));
  if (trial->unverified)
    diagnose(e, method, cause_of(CAUSE_NO_PROC), "mount -t proc proc /proc");
  else if (trial->error == EACCES || trial->error == EPERM)
    diagnose(e, method, cause_of(CAUSE_EXEC_DENIED), NULL);
  else if ((trial->error == EBUSY || trial->signal) &&
           blame_limit(e, method, memory_limit(), UINT64_MAX))
    return;
  else if (trial->error == ENOMEM || trial->error == EBUSY || trial->error == EAGAIN)
    diagnose_setting(e, method, cause_of(CAUSE_NO_FREE_HUGE_PAGE), "1",
                     "/proc/sys/vm/compact_memory");
  else
    diagnose(e, method, cause_with(CAUSE_UNKNOWN, .detail = end, .advice = "use another method"),
             NULL);
}

// Resolved, so that a remedy replaces the file and not a link to it.
static const char *file_word(const struct subject *subject) {
  char path[PATH_MAX];
  return subject->path && realpath(subject->path, path) ? shell_word(copy_text(path)) : "FILE";
}

static bool blame_pages(struct examination *e) {
  struct subject *subject = &e->subject;
  const char *file = file_word(subject);
  const char *rewrite =
      format("cp -a --reflink=never %s %s.new && mv %s.new %s", file, file, file, file);
  uint32_t extents = extent_flags(subject);
  if (extents & FIEMAP_EXTENT_DELALLOC)
    return diagnose(e, METHOD_FILE, cause_of(CAUSE_DIRTY_PAGES), format("sync %s", file));
  if (extents & FIEMAP_EXTENT_SHARED && e->trials[METHOD_FILE].collapsible)
    return diagnose(e, METHOD_FILE, cause_of(CAUSE_REFLINKED), rewrite);
  return subject->fd == subject->file.fd && e->trials[METHOD_FILE].error == EINVAL &&
         diagnose(e, METHOD_FILE, cause_of(CAUSE_PAGES_IN_USE), rewrite);
}

// Containers mount /dev/shm noexec, and without MADV_COLLAPSE only a tmpfs with huge= serves.
static const char *tmpfs_command(const char *file) {
  struct statvfs shm;
  if (knows_advice(LINUX_MADV_COLLAPSE) && statvfs("/dev/shm", &shm) == 0 &&
      !(shm.f_flag & (ST_NOEXEC | ST_RDONLY)))
    return format("cp -p %s /dev/shm/", file);
  if (geteuid() == 0 && needs_user_namespace()) // root that may not mount
    return NULL;
  return format("mkdir -p " OWN_TMPFS " && mount -t tmpfs -o huge=always,mode=755 tmpfs " OWN_TMPFS
                " && cp -p %s " OWN_TMPFS "/",
                file);
}

static void explain_file(struct examination *e) {
  const struct trial *trial = &e->trials[METHOD_FILE];
  if (trial->worked || blame_thp_policy(e, METHOD_FILE))
    return;
  if (!trial->tried) {
    diagnose(e, METHOD_FILE, cause_of(CAUSE_NOT_TRIED), NULL);
    return;
  }
  const char *filesystem = e->subject.filesystem;
  bool on_tmpfs = strcmp(filesystem, "tmpfs") == 0;
  bool has_route = trial->collapsible || trial->has_huge_folios;
  if (trial->unmappable || trial->unverified || trial->signal || (has_route && !blame_pages(e))) {
    blame_error(e, METHOD_FILE);
    return;
  }
  if (has_route)
    return;
  // Without MADV_COLLAPSE, a tmpfs with huge= is still a way out.
  if ((on_tmpfs || !knows_advice(LINUX_MADV_COLLAPSE)) &&
      blame_shmem(e, METHOD_FILE, "so this file cannot be collapsed") &&
      knows_advice(LINUX_MADV_COLLAPSE))
    return;
  // Later kernels have no such option, and go by the filesystem alone.
  if (knows_advice(LINUX_MADV_COLLAPSE) && strverscmp(e->system.release, "7.2") < 0)
    diagnose(e, METHOD_FILE, cause_of(CAUSE_NO_READ_ONLY_THP), NULL);
  const char *command = tmpfs_command(file_word(&e->subject));
  const char *staging = e->subject.path ? staging_words_for(e->subject.path, false) : "--tmpfs";
  const char *advice =
      format("%srun the program from a tmpfs that has huge pages and is not mounted noexec%s",
             e->may_stage && staging ? format("use hugealign-run %s, or ", staging) : "",
             command ? "" : ", which the container is started with as a volume");
  diagnose(e, METHOD_FILE, cause_with(CAUSE_NO_HUGE_FOLIOS, .detail = filesystem, .advice = advice),
           command);
}

static void explain_hugetlb(struct examination *e) {
  const struct trial *trial = &e->trials[METHOD_HUGETLB];
  const struct pool *pool = NULL;
  for (size_t i = 0; i < e->pool_count; i++)
    pool = e->pools[i].page_size == e->hugetlb_size ? &e->pools[i] : pool;
  const char *size = size_text(e->hugetlb_size);
  if (!pool) {
    diagnose(e, METHOD_HUGETLB, cause_with(CAUSE_NO_SUCH_SIZE, .detail = size), NULL);
    return;
  }
  uint64_t needed = max_u64(e->pages_needed, 1);
  const char *lack =
      format("%" PRIu64 " free, and %" PRIu64 " x %s", pool->available, needed, size);
  if (pool->available < needed)
    diagnose_setting(e, METHOD_HUGETLB, cause_with(CAUSE_POOL_TOO_SMALL, .detail = lack),
                     format("%" PRIu64, pool->total + needed - pool->available),
                     format("%s/nr_hugepages", pool->directory));
  blame_limit(e, METHOD_HUGETLB, hugetlb_limit(e->hugetlb_size), needed * e->hugetlb_size);
  if (trial->worked)
    return;
  if (!knows_advice(LINUX_MADV_POPULATE_WRITE) || (trial->refused_move && trial->error == EINVAL))
    diagnose(e, METHOD_HUGETLB,
             cause_with(CAUSE_KERNEL_TOO_OLD, .detail = "cannot move hugetlb mappings",
                        .advice = "5.16"),
             NULL);
  if (!has_diagnosis(e, METHOD_HUGETLB))
    blame_error(e, METHOD_HUGETLB);
}

static void explain_copy(struct examination *e) {
  const struct trial *trial = &e->trials[METHOD_COPY];
  if (trial->worked && trial->anonymous)
    blame_shmem(e, METHOD_COPY, "so the copy is anonymous memory, without a name for profilers");
  if (!trial->worked && !blame_thp_policy(e, METHOD_COPY)) {
    blame_shmem(e, METHOD_COPY, "so the copy cannot be in a memfd");
    blame_error(e, METHOD_COPY);
  }
}

void find_causes(struct examination *e) {
#define EXPLAIN(constant, word, ...) (explain_##word)(e);
  FOR_EACH_METHOD(EXPLAIN)
#undef EXPLAIN
}
