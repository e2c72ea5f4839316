name: nightly

on:
  schedule:
    - cron: "17 2 * * *"
  workflow_dispatch:
    inputs:
      accept:
        description: Accept this commit as the baseline, though it is slower
        type: boolean
        default: false

permissions:
  contents: read

concurrency:
  group: nightly

jobs:
  gate:
    runs-on: ubuntu-latest
    timeout-minutes: 120
    env:
      # The store without its builds: the accepted commit, the pin and the runs.
      KEPT: |
        results/nightly/accepted
        results/nightly/pin
        results/nightly/runs/*/*.csv
        results/nightly/runs/*/run.json
    steps:
      - uses: actions/checkout@v5
        with:
          # The accepted commit may be any number of commits back.
          fetch-depth: 0
          persist-credentials: false
      - uses: actions/cache/restore@v4
        with:
          path: ${{ env.KEPT }}
          key: nightly-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: nightly-
      - name: Accept a deliberate slowdown
        if: inputs.accept
        run: scripts/nightly.sh --accept
      - name: Run the gate
        run: |
          rustup toolchain install stable --profile minimal
          scripts/nightly.sh
        env:
          RUSTUP_TOOLCHAIN: stable
      - name: Show the verdict and the history
        if: ${{ !cancelled() && hashFiles('results/nightly/history.md') != '' }}
        run: |
          cd results/nightly
          {
            target/release/gridbench compare latest --format markdown || true
            echo
            cat history.md
          } >>"$GITHUB_STEP_SUMMARY"
      - uses: actions/cache/save@v4
        if: ${{ !cancelled() }}
        with:
          path: ${{ env.KEPT }}
          key: nightly-${{ github.run_id }}-${{ github.run_attempt }}
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: nightly
          path: |
            results/nightly/latest/
            results/nightly/report/
