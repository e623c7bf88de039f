# shellcheck shell=bash
# Tells framecheck the version, and which of the templates' conditions are false.
{
    echo "[found]"
    echo "version = bash ${BASH_VERSION%%(*}"
    while read -r -u 3 condition && [[ $condition ]]; do
        eval "$condition" || echo "[unmet $condition]"
    done
    echo "done"
} >&4
