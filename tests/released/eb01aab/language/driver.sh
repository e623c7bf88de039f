# shellcheck shell=bash disable=SC2034
# Carries orders from descriptor 3 to the innermost frame, and answers on descriptor 4.

next_order() {
    [[ $is_ready ]] || echo ready >&4
    is_ready=yes
    read -r -u 3 number times skip index skip_back rest count length last stop last_back stop_back ||
        exit
    ((length >= 0)) || length=:
    rounds=$((times > 0 ? times : 1))
    started=${EPOCHREALTIME//[.,]/}
}

another_round() {
    ((rounds-- > 0))
}

# Reports the cost of a timed order. It succeeds if the capture is to be read instead.
finish() {
    ((times == 0)) && return
    printf 'cost\t%d000\tnan\n' $((${EPOCHREALTIME//[.,]/} - started)) >&4
    false
}

answer() {
    printf 'frames%s\n' "${1:+$'\t'}${1//$'\n'/$'\t'}" >&4
}
