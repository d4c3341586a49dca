// SPDX-License-Identifier: 0BSD
//
// Formatting and the line on stderr, without libc.

#include "sys.h"

#include <signal.h>
#include <stdarg.h>

// A string under construction. What does not fit is dropped, and it always ends with a NUL.
struct text {
  char *at, *last;
};

#define TEXT_IN(array) ((struct text){(array), (array) + sizeof(array) - 1})

OUT_OF_LINE static void append_char(struct text *text, char c) {
  if (text->at < text->last)
    *text->at++ = c;
}

static void append_number(struct text *text, uint64_t number, unsigned base) {
  if (number >= base)
    append_number(text, number / base, base);
  unsigned digit = number % base;
  append_char(text, (char)(digit < 10 ? '0' + digit : 'a' + digit - 10));
}

// Copies what fits in SIZE bytes. A null FROM counts as empty.
OUT_OF_LINE INTERNAL void copy_string(char *to, size_t size, const char *from) {
  for (; from && *from && size > 1; size--)
    *to++ = *from++;
  *to = '\0';
}

// Like printf with %s, and for a uint64_t %u, %x, and %t for tenths. Control characters in %s
// become '?'.
INTERNAL void append(struct text *text, const char *format, ...) {
  va_list args;
  va_start(args, format);
  for (; *format; format++) {
    if (*format != '%' || *++format == '%') {
      append_char(text, *format);
    } else if (*format == 's') {
      for (const char *c = va_arg(args, const char *); c && *c; c++)
        append_char(text, (unsigned char)*c < ' ' || *c == 0x7f ? '?' : *c);
    } else {
      uint64_t number = va_arg(args, uint64_t);
      if (*format == 't') {
        append_number(text, number / 10, 10);
        append_char(text, '.');
        number %= 10;
      }
      append_number(text, number, *format == 'x' ? 16 : 10);
    }
  }
  va_end(args);
  *text->at = '\0';
}

// A write to a closed pipe, or past RLIMIT_FSIZE, raises a signal that would kill the program.
static void write_without_signals(const char *bytes, size_t size) {
  uint64_t signals = 1U << (SIGPIPE - 1) | 1U << (SIGXFSZ - 1);
  uint64_t blocked, no_wait[2] = {0, 0};
  if (sys_call(SYS_rt_sigprocmask, SIG_BLOCK, (uintptr_t)&signals, (uintptr_t)&blocked, 8).error)
    return;
  int error = sys_call(SYS_write, 2, (uintptr_t)bytes, size, 0).error;
  if (error == EPIPE || error == EFBIG)
    sys_call(SYS_rt_sigtimedwait, (uintptr_t)&signals, 0, (uintptr_t)no_wait, 8);
  sys_call(SYS_rt_sigprocmask, SIG_SETMASK, (uintptr_t)&blocked, 0, 8);
}

// Writes "hugealign: SUBJECT: LEAD MESSAGE" to stderr as one line.
OWN_FRAME INTERNAL void say(const char *subject, const char *lead, const char *message) {
  char line[1536];
  struct text text = TEXT_IN(line);
  append(&text, "hugealign: %s: %s%s", subject, lead, message);
  *text.at++ = '\n';
  write_without_signals(line, text.at - line);
}
