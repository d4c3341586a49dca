/* SPDX-License-Identifier: 0BSD */
/* lld puts its PLTs behind all other code, where they would start a window of their own. */
SECTIONS {
  zz.hugealign.pad : { KEEP(*(zz.hugealign.pad)) }
} INSERT AFTER .iplt;
