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

# configure NAME [MESON_OPTION]... sets the project up in $work/NAME. build also builds it.
configure() {
    [[ -f $work/$1/build.ninja ]] || quietly meson setup "${@:2}" "$work/$1"
    quietly ninja -C "$work/$1" build.ninja
}

build() {
    configure "$@"
    quietly ninja -C "$work/$1"
}

# use_install PREFIX makes pkg-config, the loader and the shell find that install.
use_install() {
    export PKG_CONFIG_PATH=$1/lib/pkgconfig LD_LIBRARY_PATH=$1/lib PATH=$1/bin:$PATH
}

# What package-lock.json lists, unless that is installed. It does not build the package itself.
install_node_tools() {
    type npm &>/dev/null || scripts/install-packages npm
    [[ node_modules/.package-lock.json -nt package-lock.json ]] ||
        quietly npm ci --ignore-scripts --no-audit --no-fund
}

install_release() {
    build release -Dtests=disabled --prefix "$work/prefix" --libdir lib
    quietly meson install -C "$work/release"
    use_install "$work/prefix"
}

# require_in_readme FILE fails unless the README has all of that file, blank lines aside.
require_in_readme() {
    [[ $(grep . README.md) == *"$(grep . "$1")"* ]] || fail "The README differs from $1."
}

# make_repository FOLDER makes one whose only commit has the files as they are now.
make_repository() {
    git init --quiet "$1"
    git -C "$1" --work-tree "$PWD" add --all
    git -C "$1" -c user.name=settle -c user.email= commit --quiet --message 'The working tree'
}
