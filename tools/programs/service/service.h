// SPDX-License-Identifier: MIT
#ifndef HUGEALIGN_SERVICE_SERVICE_H
#define HUGEALIGN_SERVICE_SERVICE_H

// The actions of hugealign-service, and the steps that they are made of.

#include "lib/launch/plan.h"
#include "lib/proc/enabled.h"
#include "lib/proc/pids.h"
#include "lib/proc/staged.h"
#include <time.h>

#define USER_UNIT_ADVICE "For a unit of systemctl --user, put hugealign-run in front of its command"

// A service of the system's service manager. What is returned of it belongs to the innermost scope.
struct service {
  const char *name;       // in full, and never an alias
  const char *properties; // lines of KEY=VALUE
  bool is_template;
};

bool has_systemd(void);

// TYPED is whatever systemctl takes for one service, which need not exist. Exits if it is anything
// else, or if there is no systemd.
struct service find_service(const char *typed);

// The same for the full name of any unit but a template.
struct service show_unit(const char *name);

void refuse_unknown_service(const struct service *service);

// "" if it is not set.
const char *property(const struct service *service, const char *key);
bool property_is(const struct service *service, const char *key, const char *value);

// The program of the first ExecStart=, or null.
const char *program_started_by(const struct service *service);

// Whether its latest start came after TIME, which is by the wall clock.
bool has_started_since(const struct service *service, struct timespec time);

// SERVICE itself, or for a template its instances that are not inactive. Ends with a null name.
const struct service *instances_of(const struct service *service);

struct pids processes_of(const struct service *service);

// Runs a program with ARGUMENTS, which end with null. Returns its output, or null if it fails.
const char *output_of(const char *const *arguments);
#define SYSTEMCTL(...) output_of((const char *const[]){"systemctl", __VA_ARGS__, NULL})

void reload_systemd(void);

// Where anything enters a service, its companion fills a folder before each start, and the drop-in
// binds from that. The files of services that are enabled already have these names too.

// Only root may enter PRIVATE_FOLDER, so the service alone gets at what is bound from there.
#define PRIVATE_FOLDER "/private"              // a tmpfs with huge pages
#define COPIES PRIVATE_FOLDER "/copies"        // each is at the path of its original below this
#define SHARED_SOURCE PRIVATE_FOLDER "/shared" // another such tmpfs, for shared memory
#define SHARED_PLACE "/shared"                 // where the service sees that
#define PRELOAD_LIST "/ld.so.preload"

// glibc's loader preloads what this file lists, whatever has become of the environment.
#define SYSTEM_PRELOAD_LIST "/etc/ld.so.preload"

struct command_line {
  const char *unit;      // as typed; null for all
  struct enabled wanted; // all but its files
  struct file_list with;
  bool only_prints, json;
};

// Each returns the exit status.
int enable_service(const struct command_line *line);
int disable_services(const struct command_line *line);
int check_service(const struct command_line *line);
int list_services(const struct command_line *line);

// What the companion runs. The unit is the companion itself.
int run_companion(const struct command_line *line);

// Returns false if nothing is enabled for UNIT. Exits if the record is of another version.
bool find_record(const char *unit, struct enabled *enabled);

// Whether it takes anything inside the service, and so a mount namespace.
bool enters_service(const struct enabled *enabled);

// The launcher's plan for that part of it. free_plan() must follow.
void plan_inside(struct plan *plan, const struct enabled *enabled);

// Whether PLAN preloads a library, or will once the machine allows huge pages.
bool preloads(const struct plan *plan);

void need_root(const char *action);
void refuse_foreign_drop_in(const char *unit);

// Root reads and binds a file only if nobody else can change what its path leads to. So there is no
// moment between the check and the use that the service's user could exploit.

// Null if PATH, which is absolute, leads to a regular file through no link, and only root can write
// to that file and to each folder on the way. Else what is wrong.
const char *reason_to_distrust(const char *path);

// How enabling could harm a service. Each function returns the reason, or null.

// A companion for each run of a job, or for each connection, costs more than it can gain.
const char *hazard_of_companion(const struct service *service);

// Any bind mount gives the service a mount namespace of its own, and each of its commands another.
const char *hazard_of_namespace(const struct service *service);

// A library of ours makes system calls that the service itself may never make.
const char *hazard_of_library(const struct service *service);

// Sets the files of ENABLED: from the running service or else from its command, and from WITH. Says
// on stderr what each will gain, and why a large one is left out. With nothing to stage, the code
// is dropped from ENABLED.
void choose_files(const struct service *service, const struct file_list *with,
                  struct enabled *enabled);

// One of the two files that enable a service.
struct unit_file {
  const char *path;
  const char *text; // null for one that is removed
};

struct unit_file drop_in_for(const struct service *service, const struct enabled *enabled);
struct unit_file companion_for(const struct service *service, const struct enabled *enabled);

// Whether a unit file can name PATH.
bool can_be_named(const char *path);

// Their names for a shell, or "".
const char *running_instances(const struct service *service);

// FILES ends with a null path. TO_RESTART names the services on which the change takes a restart.
void report_files(const struct command_line *line, const char *unit, const struct unit_file *files,
                  const char *to_restart);

// Files and folders that anyone may read. These exit if they fail.

// Makes what is missing of the folders above PATH.
void make_folders_for(const char *path);

// A reader sees all of the old text or all of the new one, even after a crash. A file that has TEXT
// already is not touched.
void write_file(const char *path, const char *text);

// hugealign-collapse, as far as the kernel keeps the name of a process.
#define COLLAPSER_NAME "hugealign-colla"

struct prepared {
  const char *folder;
  struct upgrade_watch upgrades;
  const char *library; // one of ours that is preloaded, or null
};

// Fills the folder that the drop-in of the service NAME binds from.
void prepare_folder(const char *name, const struct enabled *enabled, struct prepared *prepared);

// What a running service has of that which was enabled, as hugealign-status measures it.
struct finding {
  const char *part; // "service", "code", "heap" or "shared"
  const char *path; // of the file, for code
  enum cause_kind cause;
  uint64_t resident, huge; // in bytes, with what processes share counted once
};

// Ends with a null part, and belongs to the innermost scope. SERVICE is no template.
const struct finding *examine_service(const struct service *service);

#endif
