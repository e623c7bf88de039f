# Copy to .github/workflows/. It expects your plug-in at capture.c, and the repository variable
# FRAMECHECK_URL to hold the git address of framecheck.
name: framecheck
on: [pull_request]
permissions:
  contents: read

jobs:
  gate:
    runs-on: ubuntu-latest
    container: debian:13
    steps:
      - run: apt-get update && apt-get install --yes ca-certificates git
      - uses: actions/checkout@v4
      - uses: actions/checkout@v4
        with:
          ref: ${{ github.event.pull_request.base.sha }}
          path: base
      - name: Install framecheck
        env:
          FRAMECHECK_URL: ${{ vars.FRAMECHECK_URL }}
        run: |
          git clone --depth 1 "$FRAMECHECK_URL" "$RUNNER_TEMP/framecheck"
          "$RUNNER_TEMP/framecheck/scripts/install" "$RUNNER_TEMP/prefix"
          echo "$RUNNER_TEMP/prefix/bin" >> "$GITHUB_PATH"
      - name: Is the change wrong, or slower?
        run: framecheck gate base/capture.c capture.c --markdown summary.md --html report.html
      - name: Write the job summary
        if: ${{ !cancelled() && hashFiles('summary.md') != '' }}
        run: cat summary.md >> "$GITHUB_STEP_SUMMARY"
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: framecheck
          path: report.html
