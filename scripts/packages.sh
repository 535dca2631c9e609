# Sourced by the other scripts: installs the Debian or Ubuntu packages that are missing.

BUILD_PACKAGES=(gcc libc6-dev)
# The window loads these at run time, so nothing else would notice that they are missing.
WINDOW_LIBRARIES=(libvulkan1 libxkbcommon0 libxkbcommon-x11-0 libxcursor1 libxi6 libx11-xcb1 libwayland-client0)
# For video, for file dialogs without a desktop portal, and for Arabic and Chinese names.
COMPANIONS=(ffmpeg zenity fontconfig fonts-dejavu-core fonts-wqy-microhei)
WINDOW_PACKAGES=("${WINDOW_LIBRARIES[@]}" mesa-vulkan-drivers "${COMPANIONS[@]}")
# OpenCL on the CPU, a simulator and AMD's compiler that check the kernels, Vulkan without a GPU, and readers of our exports.
TEST_PACKAGES=(ffmpeg ocl-icd-libopencl1 pocl-opencl-icd oclgrind clang libvulkan1 mesa-vulkan-drivers fontconfig fonts-dejavu-core
    fonts-wqy-microhei poppler-utils python3 python3-venv
    # A GigE camera in software, and the means to keep it in a network of its own.
    aravis-tools iproute2 util-linux)

install_missing() {
    if ! command -v apt-get >/dev/null; then
        echo "This system has no apt. If what follows fails, install its equivalents of: $*" >&2
        return
    fi
    local package missing=() as_root=()
    for package in "$@"; do
        [[ $(dpkg-query -W -f '${db:Status-Status}\n' "$package" 2>/dev/null) =~ (^|$'\n')installed ]] || missing+=("$package")
    done
    ((${#missing[@]})) || return 0
    echo "Installing these system packages with apt: ${missing[*]}" >&2
    ((EUID == 0)) || as_root=(sudo)
    "${as_root[@]}" apt-get update -qq
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}"
}
