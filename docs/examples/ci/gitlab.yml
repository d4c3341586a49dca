include: ci/hugealign.yml

layout:
  extends: .hugealign
  variables:
    HUGEALIGN_PATHS: dist
    HUGEALIGN_OPTIONS: file,heap
