// SPDX-License-Identifier: MIT

#include "attributes.h"

#include "lib/base/text.h"
#include "lib/cli/program.h"

#include <string.h>
#include <sys/ioctl.h>
#include <sys/xattr.h>
#include <unistd.h>

// The first byte of security.ima. Below this it is a plain hash, which the kernel renews itself.
enum { IMA_SIGNATURE = 3, IMA_NEW_DIGEST = 4 };

// From the kernel's headers, which musl lacks, and older ones have only in part.
#define GET_INODE_FLAGS _IOR('f', 1, long)
enum { INODE_HAS_VERITY = 0x100000, MAX_ATTRIBUTE_SIZE = 65536 };

static char attribute_value[MAX_ATTRIBUTE_SIZE];

const char *signature_of(const struct elf_file *input) {
  int flags[2] = {0};
  if (ioctl(input->fd, GET_INODE_FLAGS, flags) == 0 && flags[0] & INODE_HAS_VERITY)
    return "fs-verity";
  if (fgetxattr(input->fd, "security.ima", attribute_value, sizeof attribute_value) > 0 &&
      attribute_value[0] >= IMA_SIGNATURE && attribute_value[0] != IMA_NEW_DIGEST)
    return "an IMA signature";
  return NULL;
}

#define ACL "system.posix_acl_access"

static const char *copy_attribute(int fd, const char *path, int from, const char *name,
                                  bool strict) {
  ssize_t length = fgetxattr(from, name, attribute_value, sizeof attribute_value);
  if (length >= 0 && fsetxattr(fd, name, attribute_value, length, 0) == 0)
    return NULL;
  const char *message = failure_text(format("keep %s on", name), path);
  if (!strict)
    complain("warning: %s", message);
  return strict ? message : NULL;
}

// The ACL comes last, because it may take away the right to write, which setting the others needs.
static const char *copy_extended_attributes(int fd, const char *path, int from, bool strict) {
  static char names[MAX_ATTRIBUTE_SIZE];
  // The directory may have handed the new file an ACL that the old one did not have.
  if (strict)
    fremovexattr(fd, ACL);
  const char *error = NULL;
  ssize_t size = flistxattr(from, names, sizeof names);
  for (const char *name = names; size > 0 && name < names + size && !error;
       name += strlen(name) + 1) {
    // Two describe the old contents. An SELinux label belongs to the place, not to a copy.
    if (strcmp(name, ACL) != 0 && strcmp(name, "security.ima") != 0 &&
        strcmp(name, "security.evm") != 0 && (strict || strcmp(name, "security.selinux") != 0))
      error = copy_attribute(fd, path, from, name, strict);
  }
  return error || fgetxattr(from, ACL, NULL, 0) <= 0 ? error
                                                     : copy_attribute(fd, path, from, ACL, strict);
}

// The owner comes first, because changing it clears the setuid bit and capabilities.
const char *copy_attributes(int fd, const char *path, const struct elf_file *model, bool strict) {
  mode_t mode = model->status.st_mode & 07777;
  if (fchown(fd, model->status.st_uid, model->status.st_gid) != 0) {
    if (strict)
      return failure_text("keep the owner of", path);
    if (mode & (S_ISUID | S_ISGID))
      complain("warning: %s is yours, so it is not setuid or setgid as the input is", path);
    mode &= 0777;
  }
  const char *error = copy_extended_attributes(fd, path, model->fd, strict);
  return error || fchmod(fd, mode) == 0 ? error : failure_text("set the mode of", path);
}
