# SPDX-License-Identifier: 0BSD
# A job that extends this one sets HUGEALIGN_PATHS, and needs the job whose artifacts those are.
.hugealign:
  image: debian:stable-slim
  variables:
    GIT_SUBMODULE_STRATEGY: normal
    HUGEALIGN_SOURCE: subprojects/hugealign
    HUGEALIGN_FORM: stub
    HUGEALIGN_OPTIONS: ''
  script:
    - >-
      "$HUGEALIGN_SOURCE/tools/integrations/ci/run-gate" --format=junit --form="$HUGEALIGN_FORM"
      ${HUGEALIGN_OPTIONS:+"--options=$HUGEALIGN_OPTIONS"} >hugealign.xml || { cat hugealign.xml; exit 1; }
  artifacts:
    when: always
    reports:
      junit: hugealign.xml
