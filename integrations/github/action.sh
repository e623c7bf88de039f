#!/usr/bin/env bash
# The steps of action.yml: locate, install and gate.
set -euo pipefail
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/../../scripts/common.sh"

home=$RUNNER_TEMP/framecheck
prefix=$home/prefix reports=$home/reports
export FRAMECHECK_CACHE=$home/cache

# An installation fits one version of the source on one release of the system.
locate() {
    local key
    key=$({
        cat /etc/os-release
        uname -m
        cd "$root"
        find CMakeLists.txt algorithms cmake fixtures harness include integrations reports support \
            -type f -print0 | LC_ALL=C sort -z | xargs -0 sha256sum
    } | sha256sum | cut -c 1-16)
    printf '%s\n' "key=$key" "prefix=$prefix" "cache=$FRAMECHECK_CACHE" "reports=$reports" >>"$GITHUB_OUTPUT"
}

# The packages are needed to run framecheck too, and are not in the cache.
install() {
    if [[ -x $prefix/bin/framecheck ]]; then
        install_packages run
    else
        FRAMECHECK_BUILD=$home/build "$root/scripts/install" "$prefix"
    fi
    printf '%s\n' "$prefix/bin" >>"$GITHUB_PATH"
}

gate() {
    local base=$GATE_BASE arguments=() status=0
    if [[ -z ${base//0/} ]]; then
        say "This event has no earlier revision. Give the input 'base'."
        exit 2
    fi
    # actions/checkout fetches only the revision under test.
    if ! git rev-parse --quiet --verify --end-of-options "$base^{commit}" >/dev/null; then
        git fetch --quiet --no-tags origin --end-of-options "$base"
        base=$(git rev-parse FETCH_HEAD)
    fi
    mkdir -p "$reports"
    rm -f "$reports"/*
    # xargs splits at blanks and honours quotes, but expands nothing.
    xargs --no-run-if-empty printf '%s\0' <<<"$GATE_ARGUMENTS" >"$home/arguments"
    mapfile -d '' arguments <"$home/arguments"
    "$prefix/bin/framecheck" gate "$base" "$GATE_HEAD" --subject "$GATE_SUBJECT" \
        ${GATE_BUILD:+--build "$GATE_BUILD"} --markdown "$reports/report.md" \
        --html "$reports/report.html" --json "$reports/results.json" --junit "$reports/junit.xml" \
        "${arguments[@]}" || status=$?
    if [[ -f $reports/report.md ]]; then
        cat "$reports/report.md" >>"$GITHUB_STEP_SUMMARY"
    else
        echo "framecheck ended with code $status and no report; the log says why." >>"$GITHUB_STEP_SUMMARY"
    fi
    exit "$status"
}

case ${1:-} in
locate | install | gate) "$1" ;;
*)
    say "Usage: $0 locate|install|gate"
    exit 2
    ;;
esac
