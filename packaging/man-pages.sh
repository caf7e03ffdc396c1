#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
# usage: man-pages.sh PERF_DB FOLDER
# Writes a man page for the program and for each subcommand.
set -eu
umask 022

program=$1
folder=$2

mkdir -p "$folder"
"$program" --man >"$folder/perf-db.1"
for command in $("$program" --complete ""); do
	"$program" --man "$command" >"$folder/perf-db-$command.1"
done
