# Copy to .github/workflows/. Fuzzes on four machines, merges the shards, and uploads one report.
name: halfcheck nightly

on:
  schedule:
    - cron: "17 1 * * *"
  workflow_dispatch:

permissions:
  contents: read

env:
  # Fill in a git URL with a commit, or the URL of a tarball made by `npm pack`.
  HALFCHECK_SOURCE: git+https://example.com/your/halfcheck.git#COMMIT

jobs:
  fuzz:
    runs-on: ubuntu-24.04
    timeout-minutes: 330
    strategy:
      fail-fast: false
      matrix:
        shard: [0, 1, 2, 3]
    steps:
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      - name: Install halfcheck
        run: npm install --prefix "$RUNNER_TEMP/halfcheck" "$HALFCHECK_SOURCE" && echo "$RUNNER_TEMP/halfcheck/node_modules/.bin" >> "$GITHUB_PATH"
      # Put your own compiler here. All shards need the very same executable.
      - name: Install the compiler under test
        run: sudo apt-get update && sudo apt-get install -y llvm-19
      - name: Fuzz
        # With --exit-zero, this step fails only if something kept it from checking.
        run: >
          halfcheck fuzz --opt opt-19 --passes 'default<O2>' --time 5h --seed "$GITHUB_RUN_ID"
          --shard ${{ matrix.shard }}/${{ strategy.job-total }} --out shard --exit-zero
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: shard-${{ matrix.shard }}
          path: shard
          overwrite: true

  merge:
    needs: fuzz
    if: ${{ !cancelled() }}
    runs-on: ubuntu-24.04
    timeout-minutes: 20
    steps:
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      - name: Install halfcheck
        run: npm install --prefix "$RUNNER_TEMP/halfcheck" "$HALFCHECK_SOURCE" && echo "$RUNNER_TEMP/halfcheck/node_modules/.bin" >> "$GITHUB_PATH"
      - uses: actions/download-artifact@v4
        with:
          pattern: shard-*
          path: shards
      - name: Merge
        run: find shards -name run.json -printf '%h\0' | xargs -0 halfcheck merge --partial --out night
      - uses: actions/upload-artifact@v4
        with:
          name: halfcheck-report
          path: night
          overwrite: true
      - name: Fail on any finding
        run: jq --exit-status '.findings == []' night/summary.json
