# SPDX-License-Identifier: MIT

stage_sources = files('copy.c', 'identity.c', 'namespace.c', 'resolve.c', 'stage.c', 'watch.c')
stager = static_library('stage', stage_sources, link_with: rewriter, kwargs: tool_settings)
