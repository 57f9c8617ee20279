name: Fork
on:
  workflow_dispatch:
    inputs:
      task:
        description: What should change
        required: true

permissions:
  contents: read

env:
  UNPRIMED: git+https://github.com/OWNER/unprimed.git

jobs:
  branch:
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix:
        id: [1, 2, 3, 4]
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - run: npm ci # Whatever the project's tests need.
      - run: npx --yes "$UNPRIMED" branch --yes --id "$ID" --output "$RUNNER_TEMP/$ID.bundle" -- "$TASK"
        env:
          ID: ${{ matrix.id }}
          TASK: ${{ inputs.task }}
          OPENAI_API_KEY: ${{ secrets.OPENAI_API_KEY }}
      - uses: actions/upload-artifact@v4
        with:
          name: branch-${{ matrix.id }}
          path: ${{ runner.temp }}/*.bundle

  collect:
    needs: branch
    if: ${{ !cancelled() }}
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - run: npm ci
      - uses: actions/download-artifact@v5
        with:
          pattern: branch-*
          merge-multiple: true
          path: ${{ runner.temp }}/branches
      - run: |
          npx --yes "$UNPRIMED" collect "$RUNNER_TEMP"/branches/*.bundle
          git add --all
          git diff --cached --binary >"$RUNNER_TEMP/winner.patch"
        env:
          OPENAI_API_KEY: ${{ secrets.OPENAI_API_KEY }}
      - uses: actions/upload-artifact@v4
        with:
          name: winner
          path: ${{ runner.temp }}/winner.patch
