# shellcheck shell=bash
# Unpacking Debian's arm64 libraries. It needs no root, and leaves dpkg's architectures alone.

# Runs apt-get or apt-cache with lists of its own, which lie in $arm64_apt.
for_arm64() {
    "$1" -o APT::Architecture=arm64 -o APT::Architectures=arm64 -o Debug::NoLocking=1 \
        -o APT::Sandbox::User="$(id -un)" -o Dir::State::Lists="$arm64_apt/lists" \
        -o Dir::State::status="$arm64_apt/status" -o Dir::Cache="$arm64_apt" "${@:2}"
}

# apt is told that it has what the cross-compiler brings, so that it fetches no second C library.
begin_arm64_apt() {
    local package
    mkdir -p "$arm64_apt/lists/partial" "$arm64_apt/archives/partial"
    for package in libc6 libc6-dev libc-dev libgcc-s1 libstdc++6; do
        printf 'Package: %s\nStatus: install ok installed\nArchitecture: arm64\nVersion: 99\n\n' "$package"
    done >"$arm64_apt/status"
    quietly for_arm64 apt-get update -qq || say "Going on with the arm64 package lists at hand."
}

# unpack_arm64 FOLDER ENTRY... does nothing if the folder has just these entries already.
unpack_arm64() {
    local folder=$1 arm64_apt=$1.apt entry package link chosen=()
    shift
    [[ -f $folder/packages && $(<"$folder/packages") == "$*" ]] && return
    say "Fetching for arm64, into $folder: ${*%%|*}"
    rm -rf "$folder" "$arm64_apt"
    begin_arm64_apt
    for entry; do
        chosen+=("$(first_on_offer "$entry" for_arm64)")
    done
    quietly for_arm64 apt-get install -qq --yes --download-only --no-install-recommends "${chosen[@]}"
    mkdir -p "$folder/usr/lib"
    ln -s usr/lib "$folder/lib"
    for package in "$arm64_apt"/archives/*.deb; do
        dpkg-deb --fsys-tarfile "$package" | tar -x --keep-directory-symlink -C "$folder"
    done
    find "$folder" -lname '/*' | while read -r link; do
        ln -sfrn "$folder$(readlink "$link")" "$link"
    done
    rm -rf "$arm64_apt"
    printf '%s\n' "$*" >"$folder/packages"
}
