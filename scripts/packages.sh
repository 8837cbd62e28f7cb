# shellcheck shell=bash
# Sourced by the other scripts.

as_root() {
    if ((EUID == 0)); then "$@"; else sudo "$@"; fi
}

is_installed() {
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$1" 2>/dev/null) == installed ]]
}

has_apt() {
    command -v apt-get >/dev/null
}

has_apt_for() {
    has_apt && return
    echo "This system has no apt. Install its equivalents of: $*" >&2
    return 1
}

all_are_installed() {
    local package
    for package; do
        is_installed "$package" || return
    done
}

# A bare system has no lists of packages, and old lists name files that have gone. One source that
# fails may be none that we need, so whether to go on is left to the installation.
refresh_package_lists() {
    [[ ${lists_are_fresh-} ]] || as_root apt-get update -qq || true
    lists_are_fresh=yes
}

# install_packages NAME...: installs those of these Debian packages that are missing, or fails and
# names those at fault. Every step is checked by hand, since a caller's `||` switches `set -e` off.
install_packages() {
    local package missing=() refused=() how=apt-get
    local install=(apt-get install -y -qq --no-install-recommends)
    has_apt_for "$@" || return
    for package; do
        is_installed "$package" || missing+=("$package")
    done
    ((${#missing[@]})) || return 0
    ((EUID == 0)) || how="sudo apt-get"
    echo "Installing ${missing[*]} with $how." >&2
    refresh_package_lists
    as_root env DEBIAN_FRONTEND=noninteractive "${install[@]}" "${missing[@]}" >/dev/null && return
    # One package that apt lacks fails the whole line, so each is tried alone, in a dry run.
    for package in "${missing[@]}"; do
        "${install[@]}" --simulate "$package" >/dev/null 2>&1 || refused+=("$package")
    done
    ((${#refused[@]})) || refused=("${missing[@]}")
    echo "error: could not install ${refused[*]}" >&2
    echo "hint: mend what the lines above name, or install that as root, and run this script again" >&2
    return 1
}

# install_stopped_services NAME...: the same, for packages that each bring a program and a service
# of their own name. Debian would start the service at once and at every boot, and we want only the
# program. One that was there before is left as it is. The body is a subshell, for the trap's sake.
install_stopped_services() (
    local package missing=() policy=/usr/sbin/policy-rc.d status=0
    has_apt_for "$@" || return
    for package; do
        # A site may have built its own Slurm, whose service has the same name.
        PATH=$PATH:/usr/local/sbin:/usr/sbin command -v "$package" >/dev/null || missing+=("$package")
    done
    ((${#missing[@]})) || return 0
    # Debian asks this program before it starts a service, and 101 forbids it.
    if [[ ! -e $policy && ! -L $policy ]]; then
        trap 'as_root rm -f "$policy"' EXIT
        printf '#!/bin/sh\nexit 101\n' | as_root install -m 755 /dev/stdin "$policy" || return
    fi
    install_packages "${missing[@]}" || status=$?
    for package in "${missing[@]}"; do
        is_installed "$package" || continue
        as_root update-rc.d "$package" disable || status=$?
        # The machine's own policy, if it has one, may have let the service start.
        as_root service "$package" stop >/dev/null 2>&1 || true
    done
    return "$status"
)

# The simulator works with clang 14 to 22. This prints the oldest and the newest that apt knows of.
oldest_and_newest_clang() {
    apt-cache pkgnames clang- | sed -En '/^clang-(1[4-9]|2[0-2])$/p' | sort | sed -n '1p;$p' | uniq
}

# The simulator's tests run on both, since their IR differs the most.
install_oldest_and_newest_clang() {
    local offered
    mapfile -t offered < <(oldest_and_newest_clang)
    # A run that has nothing to install should ask for no password.
    ((${#offered[@]} == 2)) && all_are_installed "${offered[@]}" && return
    refresh_package_lists
    mapfile -t offered < <(oldest_and_newest_clang)
    install_packages "${offered[@]:-clang}"
}

# Rust links through the system's C compiler, which a fresh system lacks.
ensure_linker() {
    # Debian's gcc only recommends the C library's start-up files, so it may be there without them.
    [[ $(cc -print-file-name=crt1.o 2>/dev/null) == /* ]] || install_packages gcc libc6-dev
}
