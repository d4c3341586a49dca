on: push
jobs:
  build:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
        with:
          submodules: true
      - run: make dist
      - uses: ./subprojects/hugealign/tools/integrations/ci
        with:
          paths: dist
          options: file,heap
