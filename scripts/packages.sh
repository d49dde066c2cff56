# Sourced by the other scripts.

# The EGL loader and Mesa, whose llvmpipe computes on the CPU when there is no GPU; and a linker.
DRIVER_PACKAGES=(libegl1 libegl-mesa0 libgl1-mesa-dri libgles2 gcc libc6-dev)

as_root() {
    if [[ $EUID == 0 ]]; then "$@"; else sudo "$@"; fi
}

# Installs whichever of these Debian or Ubuntu packages are missing.
install_missing() {
    if ! command -v dpkg-query >/dev/null; then
        echo "This is not Debian or Ubuntu. If a step fails, install the counterparts of: $*" >&2
        return
    fi
    local package missing=()
    for package in "$@"; do
        [[ $(dpkg-query -W -f='${db:Status-Status}\n' "$package" 2>/dev/null) =~ (^|$'\n')installed ]] || missing+=("$package")
    done
    ((${#missing[@]})) || return 0
    echo "Installing with apt: ${missing[*]}" >&2
    as_root apt-get update -qq >&2
    as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}" >&2
}
