name: framecheck gate
description: Fails a change that makes backtrace capture wrong or slower.

inputs:
  subject:
    description: What to gate, as a path in your repository, such as build/libmine.so:my_backtrace.
    required: true
  build:
    description: The shell command that builds the subject in a fresh checkout.
    default: ""
  base:
    description: The revision to compare with.
    default: ${{ github.event.pull_request.base.sha || github.event.merge_group.base_sha || github.event.before }}
  head:
    description: The revision to judge.
    default: HEAD
  arguments:
    description: Further flags for framecheck gate, such as --time 300. Quotes work as in a shell.
    default: ""

outputs:
  reports:
    description: The folder that holds report.html, report.md, results.json and junit.xml.
    value: ${{ steps.locate.outputs.reports }}

runs:
  using: composite
  steps:
    - id: locate
      shell: bash
      run: '"$GITHUB_ACTION_PATH/integrations/github/action.sh" locate'
    - uses: actions/cache@v4
      with:
        path: ${{ steps.locate.outputs.prefix }}
        key: framecheck-installed-${{ steps.locate.outputs.key }}
    - shell: bash
      run: '"$GITHUB_ACTION_PATH/integrations/github/action.sh" install'
    - uses: actions/cache@v4
      with:
        path: ${{ steps.locate.outputs.cache }}
        key: framecheck-built-${{ steps.locate.outputs.key }}-${{ github.job }}-${{ inputs.base }}
        restore-keys: framecheck-built-${{ steps.locate.outputs.key }}-${{ github.job }}-
    - shell: bash
      # The inputs go through the environment, so that the shell takes none of them for code.
      env:
        GATE_SUBJECT: ${{ inputs.subject }}
        GATE_BUILD: ${{ inputs.build }}
        GATE_BASE: ${{ inputs.base }}
        GATE_HEAD: ${{ inputs.head }}
        GATE_ARGUMENTS: ${{ inputs.arguments }}
      run: '"$GITHUB_ACTION_PATH/integrations/github/action.sh" gate'
