name: Test
on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    steps:
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with:
          node-version: 20

      - if: runner.os == 'Linux'
        uses: mamba-org/setup-micromamba@v2
      # Ubuntu forbids the user namespaces that bubblewrap needs, and the sandbox would go untested.
      - if: runner.os == 'Linux'
        run: sudo sysctl --ignore --write kernel.apparmor_restrict_unprivileged_userns=0
      - if: runner.os == 'Linux'
        shell: bash -el {0}
        run: .ci/run

      # The in-host suite runs in a desktop VS Code, and the click-through tests are skipped.
      - if: runner.os == 'macOS'
        run: npm test

      # Most other tests script their executor with commands for a POSIX shell.
      - if: runner.os == 'Windows'
        shell: bash
        run: |
          npm run package
          npm run lint
          npm run types
          npx vitest run test/release test/architecture test/settings test/review/gate
          npx vitest run --config test/editor/vitest.config.js
