#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
#
# Usage: check-libraries.sh CC [FLAG...]
#
# Names each library that the build needs and that is missing or too old. Not all of them have a
# pkg-config file, so this builds a small program against each.
set -eu

# Name and oldest version | Debian package | header | link flag | C that only that version compiles
libraries='SQLite 3.38|libsqlite3-dev|sqlite3.h|-lsqlite3|sizeof(char[SQLITE_VERSION_NUMBER - 3037999])
zstd 1.4|libzstd-dev|zstd.h|-lzstd|sizeof(&ZSTD_DCtx_setParameter)
libelf|libelf-dev|gelf.h|-lelf|1
libdw 0.175|libdw-dev|elfutils/libdwelf.h|-ldw|sizeof(&dwelf_elf_begin)
libdebuginfod|libdebuginfod-dev|elfutils/debuginfod.h|-ldebuginfod|1
libdeflate|libdeflate-dev|libdeflate.h|-ldeflate|1
libiberty|libiberty-dev|libiberty/demangle.h|-liberty|1
liblzma|liblzma-dev|lzma.h|-llzma|1
zlib 1.2.9|zlib1g-dev|zlib.h|-lz|sizeof(&gzfwrite)
libmd|libmd-dev|sha1.h|-lmd|1
libmicrohttpd 0.9.71|libmicrohttpd-dev|microhttpd.h|-lmicrohttpd|sizeof(enum MHD_Result)
Zydis 4.0|libzydis-dev|Zydis/Zydis.h|-lZydis|sizeof(&ZydisDecoderDecodeOperands)
libseccomp|libseccomp-dev|seccomp.h|-lseccomp|1
libipt 2.0|libipt-dev|intel-pt.h|-lipt|sizeof(char[LIBIPT_VERSION_MAJOR - 2])
libtraceevent 1.3|libtraceevent-dev|traceevent/event-parse.h|-ltraceevent|sizeof(&tep_set_loglevel)'

program=$(mktemp)
trap 'rm -f "$program"' EXIT

# Takes the expression, then the compiler's command.
builds() {
	source="#include <$header>
int main(void) { return !($1); }"
	shift
	echo "$source" | "$@" -x c - "$link" -o "$program" 2>/dev/null
}

header=stddef.h link=-lc
if ! builds 1 "$@"; then
	echo "perf-db needs a C compiler, and '$*' does not work (Debian: build-essential)" >&2
	exit 1
fi

status=0
while IFS='|' read -r name package header link new_enough; do
	builds "$new_enough" "$@" && continue
	fault="it is missing"
	! builds 1 "$@" || fault="the installed one is older"
	echo "perf-db needs $name, and $fault (Debian: $package)" >&2
	status=1
done <<END
$libraries
END
[ $status = 0 ] || echo "On Debian 12, 'make deps' installs all that is needed." >&2
exit $status
