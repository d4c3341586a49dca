/* SPDX-License-Identifier: 0BSD */

#include "../../plan/embedding.h"

	.section .head, "ax", %progbits
	.globl embedding
	.hidden embedding
embedding:
	.long program_entry - embedding, enter_library - embedding
	.org embedding + EMBEDDING_SIZE

/* The stack holds argc, argv, the environment and auxv, and rdx the loader's exit function. */
program_entry:
	endbr64
	mov %rsp, %rdi
	push %rdx
	push %rdx
	call enter_program
	pop %rdx
	pop %rdx
	jmp *%rax

	.section .note.GNU-stack, "", %progbits
