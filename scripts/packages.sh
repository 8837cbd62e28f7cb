# shellcheck shell=bash
# Sourced by the other scripts.

# install_packages NAME...: installs those of these Debian packages that are missing.
install_packages() {
    local package missing=() as_root=()
    if ! command -v apt-get >/dev/null; then
        echo "This system has no apt. Install its equivalents of: $*" >&2
        return 1
    fi
    for package; do
        [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] || missing+=("$package")
    done
    ((${#missing[@]})) || return 0
    ((EUID == 0)) || as_root=(sudo)
    echo "Installing ${missing[*]} with ${as_root[*]:+sudo }apt-get." >&2
    "${as_root[@]}" apt-get update -qq
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null
}

# Rust links through the system's C compiler, which a fresh system lacks.
ensure_linker() {
    command -v cc >/dev/null || install_packages gcc libc6-dev
}
