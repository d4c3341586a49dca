# SPDX-License-Identifier: MIT

inspect_sources = files('code_causes.c', 'data_account.c', 'inspection.c', 'measure.c', 'objects.c', 'units.c')
