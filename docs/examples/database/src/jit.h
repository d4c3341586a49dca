/* SPDX-License-Identifier: 0BSD */
/* Compiles "x * FACTOR" to machine code, and returns the size of the object file. */
unsigned long compile_expression(int factor);
