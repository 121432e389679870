# Copy this to .github/workflows/. Before the first run, commit a baseline:
#   cursor-conformance record --out cursor-baseline
name: Cursor CLI gate

on:
  pull_request:
  # Models and usage change with no new build.
  schedule:
    - cron: "17 6 * * *"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  gate:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false

      - name: Install the newest Cursor CLI
        shell: bash
        run: curl -fsS https://cursor.com/install | bash

      # Build your host here, so that host.yaml can start it.

      # Put the repository that you take cursor-conformance from, and a commit, in this line.
      - uses: OWNER/cursor-conformance@COMMIT
        with:
          baseline: cursor-baseline
          host: host.yaml
          # A pull request spends nothing, and its code never runs beside the key.
          no-login: ${{ github.event_name == 'pull_request' }}
          api-key: ${{ github.event_name != 'pull_request' && secrets.CURSOR_API_KEY || '' }}
