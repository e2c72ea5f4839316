# Gates pull requests and nights on the recipe bench.toml. Copy it to .github/workflows/guard.yml,
# and set the repository variable GRIDBENCH_GIT to the address of gridbench's git repository.
name: guard

on:
  pull_request:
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
  group: guard-${{ github.ref }}

jobs:
  guard:
    runs-on: ubuntu-latest
    env:
      NIGHT: ${{ github.event_name != 'pull_request' }}
      KEPT: |
        nights/accepted
        nights/pin
        nights/runs/*/*.csv
        nights/runs/*/run.json
    steps:
      - uses: actions/checkout@v7
        with:
          fetch-depth: 0
          submodules: recursive
          persist-credentials: false
      - name: Install gridbench and valgrind
        run: |
          rustup toolchain install stable --profile minimal
          cargo +stable install --locked --git "$GRIDBENCH_GIT"
          sudo apt-get update
          sudo apt-get install -y valgrind
        env:
          GRIDBENCH_GIT: ${{ vars.GRIDBENCH_GIT }}

      - name: Compare the pull request with its base
        if: env.NIGHT == 'false'
        # HEAD is the pull request merged into its base, so its first parent is that base.
        run: gridbench run bench.toml --against HEAD^ --format markdown --out pull-request >>"$GITHUB_STEP_SUMMARY"

      - uses: actions/cache/restore@v6
        if: env.NIGHT == 'true'
        with:
          path: ${{ env.KEPT }}
          key: nights-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: nights-
      # Without this, a lost cache would make a first night, which accepts any regression.
      - name: Recover the accepted commit from the last night that passed
        if: env.NIGHT == 'true'
        run: |
          [ -s nights/accepted ] && exit
          commit=$(gh run list --workflow guard.yml --branch "$GITHUB_REF_NAME" --status success --limit 1000 \
            --json event,headSha --jq 'map(select(.event != "pull_request"))[:1][].headSha')
          [ -z "$commit" ] || { mkdir -p nights && echo "$commit" >nights/accepted; }
        env:
          GH_TOKEN: ${{ github.token }}
      # An old run that is started again must not accept its commit again.
      - if: inputs.accept && github.run_attempt == 1
        run: gridbench nightly bench.toml --store nights --accept
      - name: Run the night
        id: night
        if: env.NIGHT == 'true'
        run: gridbench nightly bench.toml --store nights --format markdown >>"$GITHUB_STEP_SUMMARY"
      - uses: actions/cache/save@v6
        if: ${{ !cancelled() && steps.night.outcome != 'skipped' }}
        with:
          path: ${{ env.KEPT }}
          key: nights-${{ github.run_id }}-${{ github.run_attempt }}

      - uses: actions/upload-artifact@v7
        if: ${{ !cancelled() }}
        with:
          name: report
          path: |
            pull-request/report/
            nights/report/
