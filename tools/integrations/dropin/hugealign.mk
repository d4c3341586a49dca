# SPDX-License-Identifier: 0BSD
#
# hugealign's rules for GNU make. Before the include, set CC and LDFLAGS, and:
#
#   HUGEALIGN_OPTIONS  the stub's options, such as file or file,copy
#   HUGEALIGN_FORM     stub (the default), layout or manual
#
# Then link with $(HUGEALIGN_LDFLAGS) and $(HUGEALIGN_OBJS). To check the result, depend on
# hugealign-gate and run $(HUGEALIGN_GATE) FILE. Where hugealign does not work, all do nothing.

HUGEALIGN_DIR := $(dir $(lastword $(MAKEFILE_LIST)))
HUGEALIGN_FORM ?= stub
CC_FOR_BUILD ?= cc
hugealign_answer := $(strip $(shell sh $(HUGEALIGN_DIR)hugealign-flags.sh $(CC) $(LDFLAGS)))
hugealign_goal := $(.DEFAULT_GOAL)

ifeq ($(hugealign_answer),)
$(info hugealign is not used: it does not support this target or linker)
HUGEALIGN_GATE := true
else
HUGEALIGN_LDFLAGS := $(wordlist 2,$(words $(hugealign_answer)),$(hugealign_answer))
HUGEALIGN_OBJS := hugealign-padding.o $(if $(filter layout,$(HUGEALIGN_FORM)),,hugealign.o)
HUGEALIGN_GATE := ./hugealign-gate --form $(HUGEALIGN_FORM) --skip-static
HUGEALIGN_CFLAGS := -fPIC -fno-lto -fno-sanitize=all -DHUGEALIGN_LINKER_$(firstword $(hugealign_answer)) \
  -DHUGEALIGN_OPTIONS='"$(strip $(HUGEALIGN_OPTIONS))"' $(if $(filter manual,$(HUGEALIGN_FORM)),-DHUGEALIGN_MANUAL)
ifeq ($(HUGEALIGN_FORM)$(HUGEALIGN_OPTIONS),stub)
$(info hugealign: by default the stub may copy the code at each start. Choose with HUGEALIGN_OPTIONS = file, or file,copy)
endif
endif

hugealign.o hugealign-padding.o: %.o: $(HUGEALIGN_DIR)%.c
	$(CC) $(CFLAGS) -std=gnu11 $(HUGEALIGN_CFLAGS) -c -o $@ $<

hugealign-gate: $(HUGEALIGN_DIR)hugealign-gate.c
	$(CC_FOR_BUILD) -o $@ $<

.DEFAULT_GOAL := $(hugealign_goal)
