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
  actions: read

concurrency:
  group: nightly

jobs:
  gate:
    runs-on: ubuntu-latest
    timeout-minutes: 120
    env:
      RUSTUP_TOOLCHAIN: stable
      # The store without its reports: the accepted commit, the pin and the runs.
      KEPT: |
        results/nightly/accepted
        results/nightly/pin
        results/nightly/runs/*/*.csv
        results/nightly/runs/*/run.json
    steps:
      - uses: actions/checkout@v7
        with:
          # The accepted commit may be any number of commits back.
          fetch-depth: 0
          persist-credentials: false
      - uses: actions/cache/restore@v6
        with:
          path: ${{ env.KEPT }}
          key: nightly-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: nightly-
      # Without this, a lost cache would make a first night, which accepts any regression.
      - name: Recover the accepted commit from the last night that passed
        run: |
          [ -s results/nightly/accepted ] && exit
          commit=$(gh run list --workflow nightly.yml --branch "$GITHUB_REF_NAME" --status success --limit 1 \
            --json headSha --jq '.[].headSha')
          [ -z "$commit" ] || { mkdir -p results/nightly && echo "$commit" >results/nightly/accepted; }
        env:
          GH_TOKEN: ${{ github.token }}
      - name: Install gridbench and valgrind
        run: |
          rustup toolchain install stable --profile minimal
          cargo +stable install --locked --path .
          sudo apt-get update
          sudo apt-get install -y valgrind
      # An old run that is started again must not accept its commit again.
      - name: Accept a deliberate slowdown
        if: inputs.accept && github.run_attempt == 1
        run: gridbench nightly --store results/nightly --accept
      - name: Run the night
        id: night
        run: gridbench nightly --store results/nightly --format markdown >>"$GITHUB_STEP_SUMMARY"
      - name: Show the history
        if: ${{ !cancelled() && hashFiles('results/nightly/history.md') != '' }}
        run: cat results/nightly/history.md >>"$GITHUB_STEP_SUMMARY"
      - uses: actions/cache/save@v6
        if: ${{ !cancelled() && steps.night.outcome != 'skipped' }}
        with:
          path: ${{ env.KEPT }}
          key: nightly-${{ github.run_id }}-${{ github.run_attempt }}
      - uses: actions/upload-artifact@v7
        if: ${{ !cancelled() }}
        with:
          name: nightly
          path: |
            results/nightly/latest/
            results/nightly/report/
