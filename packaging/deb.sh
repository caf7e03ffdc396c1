#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
# usage: deb.sh WORK VERSION OUTPUT
# Makes a package, in the folder OUTPUT, of the tree installed in WORK/debian/perf-db.
set -eu
umask 022

version=$2
output=$(realpath "$3")
cd "$1"
root=debian/perf-db
home=$root/usr/libexec/perf-db

# The engine is static, and so needs no package.
set -- $home/perf-db $home/perf-db-view
[ ! -e $home/perf-db-python ] || set -- "$@" $home/perf-db-python $home/scripts/python/*.so
strip --strip-unneeded --remove-section=.comment "$@"
gzip -9n $root/usr/share/man/man1/*.1
mv $root/usr/share/doc/perf-db/COPYING $root/usr/share/doc/perf-db/copyright

# dpkg-shlibdeps insists on these, though it reads nothing from them.
touch debian/control
mkdir $root/DEBIAN
libraries=$(dpkg-shlibdeps -O --warnings=0 "$@")

(cd $root && find usr -type f -print0 | sort -z | xargs -0 md5sum) >$root/DEBIAN/md5sums
cat >$root/DEBIAN/control <<EOF
Package: perf-db
Version: $version
Architecture: $(dpkg --print-architecture)
Maintainer: ${DEBFULLNAME:-The perf-db project}${DEBEMAIL:+ <$DEBEMAIL>}
Installed-Size: $(du -sk $root/usr | cut -f1)
Depends: ${libraries#*=}
Recommends: linux-perf
Suggests: sqlite3
Section: devel
Priority: optional
Description: record every branch of a program, and query them in SQL
 A perf subcommand that records a program with Intel PT, BTS or a software
 engine, exports perf.data files to SQLite in perf's schema, and reports on
 functions, calls, loops and crashes.
EOF
dpkg-deb --root-owner-group --build $root "$output"
