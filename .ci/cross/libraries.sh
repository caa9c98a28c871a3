# Gets the libraries that settle needs for another system, into $prefix. Those with no package are
# compiled with "${cc[@]}" from Debian's sources, unoptimised and without their own build scripts,
# which take longer than the compiling.
# shellcheck shell=bash disable=SC2154

sources=$cross/sources

# apt_for_arm64 ARGUMENT... is apt-get on a state of its own, where nothing is installed.
apt_for_arm64() {
    quietly apt-get -o APT::Architecture=arm64 -o APT::Architectures=arm64 \
        -o Dir::State="$cross/apt" -o Dir::State::status=/dev/null -o Dir::Cache="$cross/apt" \
        -o Dir::Etc::SourceList="$cross/apt/sources.list" -o Dir::Etc::SourceParts=/dev/null \
        -o APT::Sandbox::User="$(id -un)" "$@"
}

fetch_sources() {
    local release mirror
    release=$(sed -n 's/^VERSION_CODENAME=//p' /etc/os-release)
    # shellcheck disable=SC2016
    mirror=$(apt-get indextargets --no-release-info --format '$(REPO_URI)' "Release: $release" \
        'Component: main' | sed -n 1p)
    mkdir -p "$cross"/apt/{lists,archives}/partial "$sources"
    printf "%s [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror $release main\n" \
        deb deb-src >"$cross/apt/sources.list"
    apt_for_arm64 update
    (cd "$sources" && apt_for_arm64 source curl libsodium libuv1 libyaml pcre2 sqlite3 yajl zlib)
}

# unpack_arm64 PACKAGE... unpacks Debian's packages, with all that they need.
unpack_arm64() {
    local package
    apt_for_arm64 install --yes --download-only --no-install-recommends "$@"
    mkdir -p "$prefix"
    for package in "$cross"/apt/archives/*.deb; do
        dpkg-deb --extract "$package" "$prefix"
    done
    # A link to an absolute path would lead out of the folder.
    find "$prefix" -lname '/*' -execdir sh -c 'ln -sfn "$1$(readlink "$2")" "$2"' - "$prefix" {} \;
}

# from_conda FOLDER PLATFORM [OPTION]... PACKAGE...
from_conda() {
    quietly micromamba create --yes --channel conda-forge --root-prefix "$1-cache" --prefix "$1" \
        --platform "${@:2}"
}

# describe MODULE VERSION LIBS [CFLAGS] writes a file for pkg-config.
describe() {
    mkdir -p "$prefix/lib/pkgconfig"
    printf '%s\n' "includedir=$prefix/include${subfolder-}" "Name: $1" "Description: $1" \
        "Version: $2" "Libs: -L$prefix/lib $3" "Cflags: -I\${includedir} ${4-}" \
        >"$prefix/lib/pkgconfig/$1.pc"
}

# enter PACKAGE goes to its source, and sets `version`.
enter() {
    cd "$sources/$1"-[0-9]*/ || exit
    version=$(grep -oP -- '-\K[0-9.]*[0-9]' <<<"${PWD##*/}")
}

# archive NAME [-OPTION | SOURCE]... compiles lib/libNAME.a.
archive() {
    local objects=$prefix/objects/$1 argument options=() files=()
    for argument in "${@:2}"; do
        if [[ $argument == -* ]]; then options+=("$argument"); else files+=("$argument"); fi
    done
    mkdir -p "$objects" "$prefix"/{lib,include}
    for argument in "${files[@]}"; do
        quietly "${cc[@]}" -w -fPIC -I"$prefix/include" "${options[@]}" -c "$argument" \
            -o "$objects/${argument//\//-}.o"
    done
    "$ar" rcs "$prefix/lib/lib$1.a" "$objects"/*.o
}

# add_headers FOLDER FILE... copies files into a folder under include/.
add_headers() {
    mkdir -p "$prefix/include/$1"
    cp -r "${@:2}" "$prefix/include/$1"
}

# settle uses only its header, which is the same on every system.
add_xxhash() {
    add_headers . /usr/include/xxhash.h
    describe libxxhash "$(pkg-config --modversion libxxhash)" ''
}

build_yajl() (
    enter yajl
    add_headers yajl src/api/*.h /usr/include/yajl/yajl_version.h
    archive yajl -DYAJL_BUILD src/*.c
    subfolder=/yajl describe yajl "$version" -lyajl
)

build_pcre2() (
    enter pcre2
    mkdir -p "$prefix/include" "$prefix/pcre2"
    cp src/pcre2.h.generic "$prefix/include/pcre2.h"
    cp src/config.h.generic "$prefix/pcre2/config.h"
    cp src/pcre2_chartables.c.dist "$prefix/pcre2/chartables.c"
    mapfile -t files < <(printf '%s\n' src/pcre2_*.c |
        grep -vE 'test|fuzz|dftables|printint|ucptables|jit_m')
    archive pcre2-8 -DHAVE_CONFIG_H -DHAVE_MEMMOVE -DPCRE2_CODE_UNIT_WIDTH=8 -DSUPPORT_UNICODE \
        -I"$prefix/pcre2" -Isrc "${files[@]}" "$prefix/pcre2/chartables.c"
    describe libpcre2-8 "$version" -lpcre2-8
)

build_sqlite() (
    enter sqlite3
    quietly make -f Makefile.linux-gcc TOP=. sqlite3.c
    add_headers . sqlite3.h
    archive sqlite3 -DSQLITE_OMIT_LOAD_EXTENSION sqlite3.c
    describe sqlite3 "$version" -lsqlite3
)

build_sodium() (
    enter libsodium
    add_headers . src/libsodium/include/sodium{,.h}
    add_headers sodium builds/msvc/version.h
    mapfile -t files < <(find src/libsodium -name '*.c')
    archive sodium -D_GNU_SOURCE -DCONFIGURED -DHAVE_PTHREAD -I"$prefix/include/sodium" "${files[@]}"
    describe libsodium "$version" -lsodium
)

build_yaml() (
    enter libyaml
    add_headers . include/yaml.h
    IFS=. read -r major minor patch <<<"$version"
    archive yaml -DYAML_VERSION_{MAJOR="$major",MINOR="$minor",PATCH="$patch",STRING="\"$version\""} \
        src/*.c
    describe yaml-0.1 "$version" -lyaml
)

build_zlib() (
    enter zlib
    add_headers . zlib.h zconf.h
    archive z {adler32,crc32,deflate,inffast,inflate,inftrees,trees,zutil}.c
    describe zlib "$version" -lz
)

# build_libuv LIBS [-OPTION | SOURCE]... is given what the system adds, with patterns unexpanded.
build_libuv() (
    enter libuv1
    add_headers . include/*
    # shellcheck disable=SC2068
    archive uv -Isrc src/*.c ${@:2}
    describe libuv "$version" "-luv $1"
)

# Only CMake can write its long list of what the system has.
build_curl() (
    enter curl
    CC="${cc[*]}" quietly cmake -G Ninja -B "$prefix/objects/curl" --install-prefix "$prefix" \
        -DCMAKE_INSTALL_LIBDIR=lib -DHTTP_ONLY=ON -DCURL_ZLIB=OFF -DPICKY_COMPILER=OFF \
        -D{BUILD_CURL_EXE,BUILD_SHARED_LIBS,BUILD_TESTING,CURL_ENABLE_SSL,USE_LIBIDN2}=OFF \
        -DCURL_USE_{LIBPSL,LIBSSH2}=OFF
    quietly ninja -C "$prefix/objects/curl" install
)

unix_libuv=(src/unix/{async,core,dl,fs,getaddrinfo,getnameinfo,loop,loop-watcher,pipe,poll}.c
    src/unix/{process,proctitle,random-devurandom,signal,stream,tcp,thread,tty,udp}.c)

aarch64_libraries() {
    unpack_arm64 lib{curl4-openssl,pcre2,pq,sodium,sqlite3,uv1,xxhash,yajl,yaml}-dev zlib1g-dev
}

musl_libraries() {
    local cc=(musl-gcc) ar=ar library
    add_xxhash
    for library in yajl pcre2 sqlite sodium yaml zlib curl; do
        "build_$library"
    done
    build_libuv '' -D_GNU_SOURCE "${unix_libuv[@]}" 'src/unix/'{epoll,'linux*',procfs-exepath}.c \
        src/unix/random-{getrandom,sysctl-linux}.c
}

windows_libraries() {
    local row module library package
    from_conda "$prefix/conda" win-64 libcurl libiconv libsodium libsqlite pcre2 yaml zlib
    mkdir -p "$prefix"/{bin,lib}
    add_headers . "$prefix"/conda/Library/include/{curl,sodium} \
        "$prefix"/conda/Library/include/{iconv,pcre2,sodium,sqlite3,yaml,zconf,zlib}.h
    cp "$prefix"/conda/Library/bin/*.dll /usr/x86_64-w64-mingw32/lib/libwinpthread-1.dll "$prefix/bin"
    rm "$prefix/bin/ucrtbase.dll" # Wine has its own.
    # Their own files for pkg-config are missing, or are for Microsoft's compiler.
    for row in libcurl:libcurl:libcurl iconv:iconv:libiconv \
        libsodium:libsodium:libsodium sqlite3:sqlite3:libsqlite libpcre2-8:pcre2-8:pcre2 \
        yaml-0.1:yaml:yaml zlib:zlib:zlib; do
        IFS=: read -r module library package <<<"$row"
        cp "$prefix/conda/Library/lib/$library.lib" "$prefix/lib/lib${library#lib}.dll.a"
        describe "$module" "$(basename "$prefix/conda/conda-meta/$package"-[0-9]* | cut -d- -f2)" \
            "-l${library#lib}"
    done
    add_xxhash
    build_yajl
    build_libuv '-liphlpapi -lpsapi -luserenv -lws2_32' -DWIN32_LEAN_AND_MEAN 'src/win/*.c'
}

macos_libraries() {
    CONDA_OVERRIDE_OSX=14.0 from_conda "$prefix" osx-arm64 libcurl libiconv libsodium \
        libsqlite yaml zlib
    # Zig ships the headers and the list of symbols that Apple has published.
    from_conda "$prefix/zig" linux-64 --no-deps zig_impl_linux-64=0.15
    mkdir -p "$prefix/sdk/usr/lib"
    ln -sfn "$prefix/zig/lib/zig/libc/include/any-macos-any" "$prefix/sdk/usr/include"
    ln -sf "$prefix/zig/lib/zig/libc/darwin/libSystem.tbd" "$prefix/sdk/usr/lib/libSystem.tbd"
    ln -sf libSystem.tbd "$prefix/sdk/usr/lib/libpthread.tbd"
    add_xxhash
    build_yajl
    build_pcre2
    build_libuv '' -D_DARWIN_{UNLIMITED_SELECT,USE_64_BIT_INODE} "${unix_libuv[@]}" \
        src/unix/{bsd-ifaddrs,darwin,darwin-proctitle,fsevents,kqueue,random-getentropy}.c
}
