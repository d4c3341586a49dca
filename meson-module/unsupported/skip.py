#!/usr/bin/env python3
# SPDX-License-Identifier: 0BSD

print("hugealign does not support this target")
raise SystemExit(77)
