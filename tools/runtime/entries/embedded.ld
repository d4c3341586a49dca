/* SPDX-License-Identifier: 0BSD */
/* The embedded stub is one read-only section that runs at any multiple of 4 KiB. */
SECTIONS {
  .stub 0 : { KEEP(*(.head)) *(.text .text.*) *(.rodata .rodata.*) }
  .rela.dyn : { *(.rela.*) }
  . = ALIGN(0x10000);
  .dynamic : { *(.dynamic) }
  .data : { *(.data .data.* .bss .bss.*) }
  /DISCARD/ : { *(.note.*) *(.eh_frame) *(.comment) }
}
ASSERT(SIZEOF(.rela.dyn) == 0, "the embedded stub must need no relocation")
ASSERT(SIZEOF(.data) == 0, "the embedded stub must have no writable data")
