# SPDX-License-Identifier: MIT

launch_sources = files('identity.c', 'libraries.c', 'make_plan.c', 'plan.c', 'plan_code.c',
                       'plan_data.c', 'request.c', 'users.c')
launch_dependencies = [tool_settings['dependencies'], libcap_ng.partial_dependency(compile_args: true)]
launcher = static_library('launch', launch_sources, link_with: stager,
                          kwargs: tool_settings + {'dependencies': launch_dependencies})
