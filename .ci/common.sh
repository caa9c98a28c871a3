# What the stages share. Each sources it first.
# shellcheck shell=bash
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

work=$PWD/build-ci
PATH=$PATH:$work/conda/bin
export PYTHONDONTWRITEBYTECODE=1

# shellcheck source=scripts/quietly.sh
source scripts/quietly.sh

fail() {
    echo "$*" >&2
    exit 1
}

# build NAME [MESON_OPTION]... builds the project in $work/NAME.
build() {
    local folder=$work/$1
    shift
    [[ -f $folder/build.ninja ]] || quietly meson setup "$@" "$folder"
    quietly ninja -C "$folder"
}

# use_install PREFIX makes pkg-config, the loader and the shell find that install.
use_install() {
    export PKG_CONFIG_PATH=$1/lib/pkgconfig LD_LIBRARY_PATH=$1/lib PATH=$1/bin:$PATH
}

install_release() {
    build release -Dtests=disabled --prefix "$work/prefix" --libdir lib
    quietly meson install -C "$work/release"
    use_install "$work/prefix"
}
