/* SPDX-License-Identifier: 0BSD */

#include "../../plan/embedding.h"

	.section .head, "ax", %progbits
	.balign 8
	.globl embedding
	.hidden embedding
embedding:
	.long program_entry - embedding, enter_library - embedding
	.org embedding + EMBEDDING_SIZE

/* The stack holds argc, argv, the environment and auxv, and x0 the loader's exit function. */
program_entry:
	hint 34 /* bti c */
	stp x0, x30, [sp, -16]!
	add x0, sp, 16
	bl enter_program
	mov x16, x0 /* a jump through x16 may land on bti c */
	ldp x0, x30, [sp], 16
	br x16

	.section .note.GNU-stack, "", %progbits
