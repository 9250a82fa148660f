# Copy to .github/workflows/. Fails a pull request that brings a group of findings which the baseline lacks.
name: halfcheck gate

on: pull_request

permissions:
  contents: read

env:
  # Fill in a git URL with a commit, or the URL of a tarball made by `npm pack`.
  HALFCHECK_SOURCE: git+https://example.com/your/halfcheck.git#COMMIT

jobs:
  gate:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      - name: Install halfcheck
        run: npm install --prefix "$RUNNER_TEMP/halfcheck" "$HALFCHECK_SOURCE" && echo "$RUNNER_TEMP/halfcheck/node_modules/.bin" >> "$GITHUB_PATH"
      # Build your own opt, or your pass plugin, here.
      - name: Install the compiler under test
        run: sudo apt-get update && sudo apt-get install -y llvm-19
      - name: Gate
        # Make the baseline once, with the same command and --update-baseline, and commit it.
        run: >
          halfcheck gate --opt opt-19 --passes instcombine --require-pass instcombine
          --baseline halfcheck-baseline.json --junit halfcheck-junit.xml
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: halfcheck-junit
          path: halfcheck-junit.xml
