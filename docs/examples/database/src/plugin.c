/* SPDX-License-Identifier: 0BSD */
int choose_factor(void) {
  return 42;
}
