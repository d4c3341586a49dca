// SPDX-License-Identifier: MIT
//
// From a failed trial to its cause. The kernel answers nearly every cause with EINVAL, so the
// settings and the file have to tell them apart.

#include "doctor.h"
#include "lib/base/text.h"
#include "lib/proc/cgroup.h"
#include "lib/stage/advice.h"
#include "lib/stage/namespace.h"

#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/statvfs.h>
#include <sys/syscall.h>
#include <sys/utsname.h>
#include <unistd.h>

#define OWN_TMPFS "/run/hugealign"

bool diagnose(struct examination *e, unsigned method, const char *cause, const char *message,
              const char *remedy, const char *command) {
  if (e->diagnosis_count < COUNT_OF(e->diagnoses))
    e->diagnoses[e->diagnosis_count++] =
        (struct diagnosis){method, cause, message, remedy, command};
  return true;
}

static bool is_read_only(const char *path) {
  struct statvfs filesystem;
  return statvfs(path, &filesystem) == 0 && filesystem.f_flag & ST_RDONLY;
}

bool diagnose_setting(struct examination *e, unsigned method, const char *cause,
                      const char *message, const char *remedy, const char *value,
                      const char *path) {
  if (is_read_only(path))
    return diagnose(e, method, cause, message,
                    format("%s. That setting is the host's, and cannot be changed in here", remedy),
                    NULL);
  return diagnose(e, method, cause, message, remedy,
                  format("echo %s > %s", value, shell_word(path)));
}

const struct pool *chosen_pool(const struct examination *e) {
  for (size_t i = 0; i < e->pool_count; i++)
    if (e->pools[i].page_size == e->hugetlb_size)
      return &e->pools[i];
  return NULL;
}

static bool knows_advice(int advice) {
  return syscall(SYS_madvise, 0, 0, advice) == 0;
}

static bool kernel_is_before(unsigned major, unsigned minor) {
  struct utsname system;
  uname(&system);
  uint64_t own_major = number_in(system.release, 0);
  const char *dot = strchr(system.release, '.');
  return own_major < major || (own_major == major && dot && number_in(dot + 1, 0) < minor);
}

static bool blame_thp_policy(struct examination *e, enum method method) {
  struct thp_setting enabled = thp_enabled();
  if (!*enabled.word && access("/sys/kernel/mm", F_OK) == 0)
    return diagnose(e, method, "thp-missing", "the kernel has no transparent huge pages",
                    "use the hugetlb method", NULL);
  if (process_forbids_thp(prctl(PR_GET_THP_DISABLE, 0, 0, 0, 0)))
    return diagnose(
        e, method, "thp-disabled",
        "a parent of this process disabled transparent huge pages with PR_SET_THP_DISABLE",
        "start the program from a parent that does not, or use the hugetlb method", NULL);
  if (says_never(&enabled))
    return diagnose_setting(e, method, "thp-never", "transparent huge pages are set to never",
                            "use the option force, or allow them on request", "madvise",
                            enabled.path);
  return false;
}

static bool blame_shmem(struct examination *e, enum method method, const char *consequence) {
  if (!knows_advice(LINUX_MADV_COLLAPSE))
    return diagnose(e, method, "kernel-too-old",
                    format("the kernel has no MADV_COLLAPSE, %s", consequence),
                    "use Linux 6.1 or later", NULL);
  if (strcmp(choice_in(THP_SETTINGS "shmem_enabled"), "deny") == 0)
    return diagnose_setting(e, method, "shmem-deny",
                            format("shmem_enabled is deny, %s", consequence),
                            "set it to never, which still allows a collapse on request", "never",
                            THP_SETTINGS "shmem_enabled");
  return false;
}

static bool blame_limit(struct examination *e, enum method method, struct limit limit,
                        uint64_t needed) {
  return limit.path && limit.bytes < needed &&
         diagnose_setting(e, method, "cgroup-limit",
                          format("the cgroup's limit is %s", size_text(limit.bytes)),
                          "raise or lift it", limit.unlimited, limit.path);
}

// For what is left when no setting explains a failure.
static void blame_error(struct examination *e, enum method method) {
  const struct trial *trial = &e->trials[method];
  bool short_of_memory = trial->error == ENOMEM || trial->error == EBUSY || trial->error == EAGAIN;
  if (trial->unverified)
    diagnose(e, method, "no-proc",
             "/proc cannot be read, so nothing is copied and nothing can be verified", "mount it",
             "mount -t proc proc /proc");
  else if (trial->error == EACCES || trial->error == EPERM)
    diagnose(e, method, "exec-denied",
             "the mapping may not be executable (noexec, PR_SET_MDWE or SELinux)",
             "mount with exec, or relax that policy", NULL);
  else if ((trial->error == EBUSY || trial->signal) &&
           blame_limit(e, method, memory_limit(), UINT64_MAX))
    return;
  else if (short_of_memory)
    diagnose_setting(e, method, "no-free-huge-page", "the kernel could not free a huge page",
                     "compact memory, or free some", "1", "/proc/sys/vm/compact_memory");
  else
    diagnose(e, method, "unknown",
             trial->signal ? format("the trial was killed: %s", strsignal(trial->signal))
                           : format("no known cause fits: %s", strerror(trial->error)),
             "use another method", NULL);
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
  inspect_extents(subject);
  if (subject->dirty)
    return diagnose(e, METHOD_FILE, "dirty-pages",
                    "the file has pages that are not written to disk yet", "flush it",
                    format("sync %s", file));
  if (subject->reflinked && e->trials[METHOD_FILE].collapsible)
    return diagnose(e, METHOD_FILE, "reflinked", "the file shares its blocks with another",
                    "give it blocks of its own", rewrite);
  return subject->fd == subject->file.fd && e->trials[METHOD_FILE].error == EINVAL &&
         diagnose(
             e, METHOD_FILE, "pages-in-use",
             "its cached pages are small, and cannot be replaced while another process maps or "
             "writes the file",
             "stop those processes, or give new ones a new copy of the file", rewrite);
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

static void explain_failure_of_file(struct examination *e) {
  const struct trial *trial = &e->trials[METHOD_FILE];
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
  if (knows_advice(LINUX_MADV_COLLAPSE) && kernel_is_before(7, 2))
    diagnose(e, METHOD_FILE, "no-read-only-thp",
             "the kernel does not collapse files: it was built without CONFIG_READ_ONLY_THP_FOR_FS",
             "use a kernel with that option, as Fedora, Arch and openSUSE ship", NULL);
  const char *command = tmpfs_command(file_word(&e->subject));
  const char *staging = e->subject.path ? staging_words_for(e->subject.path, false) : "--tmpfs";
  diagnose(e, METHOD_FILE, "no-huge-folios",
           format("%s gives no huge folios on this kernel", filesystem),
           format("%srun the program from a tmpfs that has huge pages and is not mounted noexec%s",
                  e->may_stage && staging ? format("use hugealign-run %s, or ", staging) : "",
                  command ? "" : ", which the container is started with as a volume"),
           command);
}

static void explain_hugetlb(struct examination *e) {
  const struct trial *trial = &e->trials[METHOD_HUGETLB];
  const struct pool *pool = chosen_pool(e);
  uint64_t needed = max_u64(e->pages_needed, 1);
  size_t before = e->diagnosis_count;
  if (!pool) {
    diagnose(e, METHOD_HUGETLB, "no-such-size",
             format("the kernel has no pool of %s pages", size_text(e->hugetlb_size)),
             "choose a size that is on offer", NULL);
    return;
  }
  if (pool->available < needed)
    diagnose_setting(e, METHOD_HUGETLB, "pool-too-small",
                     format("the pool has %" PRIu64 " free, and %" PRIu64 " x %s is needed",
                            pool->available, needed, size_text(pool->page_size)),
                     "reserve more, for each separate start",
                     format("%" PRIu64, pool->total + needed - pool->available),
                     format("%s/nr_hugepages", pool->directory));
  blame_limit(e, METHOD_HUGETLB, hugetlb_limit(e->hugetlb_size), needed * e->hugetlb_size);
  if (!trial->worked &&
      (!knows_advice(LINUX_MADV_POPULATE_WRITE) || (trial->refused_move && trial->error == EINVAL)))
    diagnose(e, METHOD_HUGETLB, "kernel-too-old", "the kernel cannot move hugetlb mappings",
             "use Linux 5.16 or later", NULL);
  if (!trial->worked && e->diagnosis_count == before)
    blame_error(e, METHOD_HUGETLB);
}

static void explain_file(struct examination *e) {
  const struct trial *trial = &e->trials[METHOD_FILE];
  if (trial->worked || blame_thp_policy(e, METHOD_FILE))
    return;
  if (trial->tried)
    explain_failure_of_file(e);
  else
    diagnose(e, METHOD_FILE, "not-tried", "there is no room for a scratch file",
             "name a program that is larger than a huge page", NULL);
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
