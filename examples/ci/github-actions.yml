# Copy to .github/workflows/. It expects your plug-in at capture.c. In the line that uses the
# action, put the repository and the commit from which you take framecheck.
name: framecheck
on: [pull_request]
permissions:
  contents: read

jobs:
  gate:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - id: gate
        uses: OWNER/framecheck@COMMIT
        with:
          subject: capture.c
          arguments: --time 300
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: framecheck
          path: ${{ steps.gate.outputs.reports }}
