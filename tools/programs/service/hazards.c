// SPDX-License-Identifier: MIT

#include "lib/base/text.h"
#include "lib/proc/system.h"
#include "service.h"
#include <linux/capability.h>
#include <stdlib.h>
#include <string.h>

// Each of these gives a service a mount namespace already.
static const char *const namespace_settings[] = {
    "PrivateMounts",        "PrivateTmp",           "PrivateDevices",
    "ProtectSystem",        "ProtectHome",          "ProtectKernelTunables",
    "ProtectKernelModules", "ProtectControlGroups", "ReadOnlyPaths",
    "ReadWritePaths",       "InaccessiblePaths",    "NoExecPaths",
    "TemporaryFileSystem"};

static const char *const further_commands[] = {"ExecCondition", "ExecStartPre", "ExecStartPost"};

// What either of our libraries may call, less what systemd always allows.
static const char *const library_calls[] = {
    "close",          "fadvise64",       "fcntl",  "fdatasync", "fstat",        "fstatfs",
    "ftruncate",      "getrusage",       "ioctl",  "madvise",   "memfd_create", "mremap",
    "newfstatat",     "openat",          "prctl",  "pread64",   "pwrite64",     "read",
    "rt_sigprocmask", "rt_sigtimedwait", "shmctl", "statx",     "write"};

static const char *first_set(const struct service *service, const char *const *keys, size_t count) {
  for (size_t i = 0; i < count; i++)
    if (*property(service, keys[i]) && !property_is(service, keys[i], "no"))
      return keys[i];
  return NULL;
}

const char *hazard_of_companion(const struct service *service) {
  if (property_is(service, "Type", "oneshot"))
    return "it is a job that runs and ends (Type=oneshot)";
  if (strstr(format("%s ", property(service, "TriggeredBy")), ".timer "))
    return "it is a job that a timer starts";
  const char *at = strchr(service->name, '@');
  struct service socket = {.properties = ""};
  if (at)
    socket = show_unit(format("%.*s.socket", (int)(at - service->name), service->name));
  return property_is(&socket, "Accept", "yes")
             ? "it has an instance for each connection (Accept=yes)"
             : NULL;
}

static const char *starts_others(const struct service *service) {
  static const char *const settings[] = {"PAMName", "UtmpIdentifier", "Delegate"};
  if (property_is(service, "KillMode", "process") || property_is(service, "KillMode", "none"))
    return "KillMode";
  return first_set(service, settings, COUNT_OF(settings));
}

// Many servers start as root, and soon give that up. So the running processes decide.
static const char *may_mount(const struct service *service) {
  const char *command = first_set(service, further_commands, COUNT_OF(further_commands));
  if (command)
    return format("its %s= may mount something", command);
  struct pids pids = processes_of(service);
  for (size_t i = 0; i < pids.count; i++) {
    const char *set =
        line_value(read_text(format("/proc/%d/status", pids.list[i].number)), "CapPrm:");
    if (set && strtoull(set, NULL, 16) >> CAP_SYS_ADMIN & 1)
      return format("its process %d may mount (CAP_SYS_ADMIN)", pids.list[i].number);
  }
  bool is_root = property_is(service, "User", "") || property_is(service, "User", "root") ||
                 property_is(service, "User", "0");
  const char *granted =
      property(service, is_root ? "CapabilityBoundingSet" : "AmbientCapabilities");
  if (!pids.count && strstr(format(" %s ", granted), " cap_sys_admin "))
    return "it starts with the right to mount, and is not running to show that it gives that up";
  return NULL;
}

const char *hazard_of_namespace(const struct service *service) {
  const char *setting = starts_others(service);
  if (setting)
    return format("it may start logins, jobs or containers (%s=), which would inherit our mounts",
                  setting);
  if (first_set(service, namespace_settings, COUNT_OF(namespace_settings)))
    return NULL;
  const char *reason = may_mount(service);
  return reason ? format("%s, and no other command or process would see that mount", reason) : NULL;
}

// The property lists the calls that are allowed, or after a ~ those that are denied. A denied one
// may be followed by a colon and an error.
const char *hazard_of_library(const struct service *service) {
  const char *filter = property(service, "SystemCallFilter"), *lacking = "";
  bool denies = *filter == '~';
  const char *calls = format(" %s ", filter + denies);
  for (size_t i = 0; *filter && i < COUNT_OF(library_calls); i++) {
    const char *call = library_calls[i];
    bool is_listed =
        strstr(calls, format(" %s ", call)) || (denies && strstr(calls, format(" %s:", call)));
    if (is_listed == denies)
      lacking = joined(lacking, " ", call);
  }
  return *lacking
             ? format("its SystemCallFilter= forbids calls that our library makes: %s", lacking)
             : NULL;
}
