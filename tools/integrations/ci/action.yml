# SPDX-License-Identifier: 0BSD
name: hugealign gate
description: Fails if a program or library can no longer be on huge pages
inputs:
  paths:
    description: Files or directories to check, one to a line. Wildcards are expanded
    required: true
  form:
    description: stub, manual or layout
    default: stub
  options:
    description: Options that each file must have built in, such as file,heap
    default: ''
runs:
  using: composite
  steps:
    - shell: bash
      env:
        HUGEALIGN_PATHS: ${{ inputs.paths }}
        FORM: ${{ inputs.form }}
        OPTIONS: ${{ inputs.options }}
      run: '"$GITHUB_ACTION_PATH/run-gate" --format=github --form="$FORM" ${OPTIONS:+"--options=$OPTIONS"}'
