# SPDX-License-Identifier: MIT

stage_sources = files('advice.c', 'candidate.c', 'copy.c', 'namespace.c', 'rehearsal.c',
                      'resolve.c', 'stage.c')
stager = static_library('stage', stage_sources, link_with: rewriter, kwargs: tool_settings)
