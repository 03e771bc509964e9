name: test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    env:
      DOWNFRAME_TEST_POSTGRES: postgresql://downframe:downframe@127.0.0.1:54320/downframe
    steps:
      - uses: actions/checkout@v4
      - run: docker compose -f docker/compose.yaml up --wait postgres
      - run: ./dev test
