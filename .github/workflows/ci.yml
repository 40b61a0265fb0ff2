name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-latest
    container: python:3.11-bookworm  # Debian has the ROS 1 packages and Chromium that the tests use
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
      - uses: actions/cache@v4
        with:
          path: ~/.cache/kernel_sarsa_nav
          key: environments-${{ hashFiles('run', 'requirements/**', 'scripts/conda_env.py') }}
      - run: .ci/run
