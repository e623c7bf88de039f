# shellcheck shell=bash
# What the scripts share: installing what is missing, and building.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
build=${FRAMECHECK_BUILD:-$root/build}

say() {
    printf '%s\n' "$*" >&2
}

# Prints the entries of the named lists in scripts/packages.
listed_packages() {
    local list
    for list; do
        sed -e 's/#.*//' -e '/^[[:space:]]*$/d' "$root/scripts/packages/$list.txt"
    done | sort -u
}

# An entry is a package, or alternatives joined by |.
is_installed() {
    local package
    for package in ${1//|/ }; do
        case $(dpkg-query --show --showformat='${db:Status-Status} ' "$package" 2>/dev/null) in
        installed* | *' installed'*) return 0 ;;
        esac
    done
    return 1
}

# first_on_offer ENTRY [COMMAND], where the command runs apt-cache.
first_on_offer() {
    local package
    for package in ${1//|/ }; do
        if [[ $1 != *'|'* ]] || LC_ALL=C "${@:2}" apt-cache policy "$package" | grep 'Candidate: [0-9]' >/dev/null; then
            break
        fi
    done
    printf '%s\n' "$package"
}

# Prints what installing these packages would remove. Fails if apt cannot install them.
removed_by() {
    apt-get install --simulate --no-install-recommends "$@" 2>/dev/null |
        awk '$1 == "Remv" { printf " %s", $2 }'
}

# Prints the entries that apt can install without removing another, and says
# which it leaves out. The build goes on without a subject's library, and names any that it needs.
without_conflicts() {
    local entry package removed chosen=()
    (($#)) || return 0
    # Each question takes apt seconds, so the usual answer, that there is no conflict, is tried first.
    if removed=$(removed_by "${@%%|*}") && [[ -z $removed ]]; then
        printf '%s\n' "$@"
        return
    fi
    for entry; do
        package=$(first_on_offer "$entry")
        removed=$(removed_by "${chosen[@]}" "$package" || true)
        if [[ $removed ]]; then
            say "Going on without $package, since installing it would remove:$removed"
        else
            chosen+=("$package")
            printf '%s\n' "$entry"
        fi
    done
}

# Installs what is missing from the named lists. It never removes a package.
install_packages() {
    local entry missing=() chosen=() as_root=()
    if ! command -v apt-get >/dev/null || ! command -v dpkg-query >/dev/null; then
        say "This system has no apt, so nothing is installed for you. You need the equivalents of:"
        say "  $(listed_packages "$@" | tr '\n' ' ')"
        return
    fi
    while read -r entry; do
        is_installed "$entry" || missing+=("$entry")
    done < <(listed_packages "$@")
    mapfile -t missing < <(without_conflicts "${missing[@]}")
    if ((${#missing[@]} == 0)); then
        return
    fi
    if (($(id -u) != 0)); then
        if ! command -v sudo >/dev/null; then
            say "These packages are missing, and there is no sudo. As root, run:"
            say "  apt-get install --no-remove ${missing[*]%%|*}"
            exit 2
        fi
        as_root=(sudo)
    fi
    say "Installing with ${as_root[*]:+sudo }apt-get: ${missing[*]%%|*}"
    # One unreachable source fails the update, though the others may have all that is needed.
    "${as_root[@]}" apt-get update -qq >&2 || say "Going on with the package lists at hand."
    # The new lists may show new conflicts.
    while read -r entry; do
        chosen+=("$(first_on_offer "$entry")")
    done < <(without_conflicts "${missing[@]}")
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -qq --yes --no-remove \
        --no-install-recommends -o DPkg::Lock::Timeout=300 "${chosen[@]}" >/dev/null
    # A subject that was left out for want of a library must be looked for again.
    if [[ -f $build/CMakeCache.txt ]]; then
        touch "$build/CMakeCache.txt"
    fi
}

# Shows a command's output only if it fails.
quietly() {
    local output
    output=$("$@" 2>&1) || {
        say "$output"
        return 1
    }
}

# FRAMECHECK_CMAKE_FLAGS holds further settings.
configure() {
    local flags
    read -ra flags <<<"${FRAMECHECK_CMAKE_FLAGS:-}"
    # Each message of the build costs a process, and nobody sees them.
    quietly cmake -S "$root" -B "$build" -DCMAKE_RULE_MESSAGES=OFF -DCMAKE_TARGET_MESSAGES=OFF \
        "${flags[@]}"
}

build_framecheck() {
    say "Building in $build"
    configure
    if grep -qx 'FRAMECHECK_HAS_ZYDIS_4:INTERNAL=' "$build/CMakeCache.txt"; then
        say "This system has no Zydis 4. Going on without following programs and --every-instruction."
    fi
    quietly cmake --build "$build" --parallel "$(nproc)"
}

# Prints a Python that has the given modules. The first on PATH may not be the one that apt fills.
python_with() {
    local python
    for python in /usr/bin/python3 python3; do
        if "$python" -c "import $1" 2>/dev/null; then
            printf '%s\n' "$python"
            return
        fi
    done
    say "No python3 here can import $1."
    return 2
}
