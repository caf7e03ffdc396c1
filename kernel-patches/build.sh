#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later
#
# Usage: build.sh CACHE
#
# Applies the series to Debian's Linux 6.12, and leaves CACHE/bzImage and CACHE/perf.
#
# CACHE/key names the source, patches and config that those two were made from. When it is stale,
# only the files whose patched text changed are rewritten, so that the build is incremental.
set -euo pipefail
shopt -s nullglob

here=$(dirname "$(realpath "$0")")
cache=$(realpath -m "${1:?usage: build.sh CACHE}")
tarball=/usr/src/linux-source-6.12.tar.xz
config=$here/guest/config
patches=("$here"/[0-9][0-9][0-9][0-9]-*.patch)

# The options of a calling make are not meant for kbuild.
unset MAKEFLAGS MAKELEVEL MFLAGS CC CFLAGS CPPFLAGS LDFLAGS
export KBUILD_BUILD_USER=perf-db KBUILD_BUILD_HOST=guest

# pristine/ is never changed. source/ starts as hard links to it.
unpack() {
	local id
	id=$(stat -c '%s %Y' "$tarball")
	[ "$(cat unpacked 2>/dev/null)" = "$id" ] && return
	echo "Unpacking $tarball"
	rm -rf unpacked pristine source touched kernel-build perf-build
	mkdir pristine
	tar -xf "$tarball" -C pristine --strip-components=1
	cp -al pristine source
	echo "$id" >unpacked
}

# Patches copies of every file that this series or an earlier one names, then moves in those that differ.
apply_series() {
	local file patch
	touch touched
	sed -n 's|^diff --git a/\([^ ]*\) .*|\1|p' "${patches[@]}" </dev/null | sort -u -o touched - touched
	rm -rf staging
	mkdir staging
	while read -r file; do
		[ ! -e "pristine/$file" ] || (cd pristine && cp -p --parents "$file" ../staging)
	done <touched
	for patch in "${patches[@]}"; do
		patch -d staging -p1 --fuzz=0 --batch --forward --silent --no-backup-if-mismatch <"$patch"
	done
	while read -r file; do
		cmp -s "staging/$file" "source/$file" && continue
		rm -f "source/$file"
		[ ! -e "staging/$file" ] || (cd staging && cp --parents "$file" ../source)
	done <touched
}

kbuild() {
	make -s -C source O="$cache/kernel-build" -j"$(nproc)" "$@"
}

build_kernel() {
	echo "Building the kernel in $cache"
	cat source/kernel/configs/tiny{-base,}.config source/arch/x86/configs/tiny.config "$config" >wanted.config
	kbuild KCONFIG_ALLCONFIG="$cache/wanted.config" allnoconfig 2>&1 | sed '/override:/d'
	if grep '^CONFIG_' "$config" | grep -vxFf kernel-build/.config; then
		echo "$config: Kconfig dropped the options above" >&2
		exit 1
	fi
	kbuild bzImage
	cp kernel-build/arch/x86/boot/bzImage bzImage
}

# Only what the tests of the three fixes need: ELF symbols, AUX traces and Python.
build_perf() {
	echo "Building perf in $cache"
	mkdir -p perf-build
	make -s -C source/tools/perf O="$cache/perf-build" -j"$(nproc)" EXTRA_CFLAGS=-O1 WERROR=0 \
		PYTHON=/usr/bin/python3 PYTHON_CONFIG=/usr/bin/python3-config \
		NO_{JEVENTS,LIBBPF,LIBPERL,SLANG,LIBUNWIND,LIBLLVM,CAPSTONE,LIBCRYPTO,LIBNUMA,LIBAUDIT}=1 \
		NO_{LIBDEBUGINFOD,LIBBABELTRACE,LIBPFM4,JVMTI,SDT,DEMANGLE,SHELLCHECK}=1 \
		"$cache/perf-build/perf" >perf-build.log 2>&1 || { cat perf-build.log >&2 && exit 1; }
	cp perf-build/perf perf
}

mkdir -p "$cache"
cd "$cache"
key=$({ stat -c '%s %Y' "$tarball" && cat "$config" "$here/build.sh" "${patches[@]}"; } | sha256sum)
[ "$(cat key 2>/dev/null)" = "$key" ] && exit
rm -f key
unpack
apply_series
build_kernel
build_perf
echo "$key" >key
