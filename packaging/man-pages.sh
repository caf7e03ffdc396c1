#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
# usage: man-pages.sh PERF_DB FOLDER
# Writes a man page for the program and for each subcommand, from their --help.
set -eu
umask 022

program=$1
folder=$2
version=$("$program" --version)
overview=$("$program" --help)
commands=$(printf '%s\n' "$overview" | sed -n 's/^  \([a-z]\)/\1/p')

# page NAME SUMMARY HELP RELATED
page() {
	printf '%s\n' "$3" |
		awk -v name="$1" -v summary="$2" -v related="$4" -v version="$version" \
			-f "$(dirname "$0")/help-to-man.awk" >"$folder/$1.1"
}

mkdir -p "$folder"
page perf-db "record every branch that a program takes, and query them in SQL" "$overview" \
	"$(printf '%s\n' "$commands" | awk '{ printf "perf-db-%s ", $1 }') perf sqlite3"
printf '%s\n' "$commands" | while read -r command summary; do
	help=$("$program" "$command" --help)
	page "perf-db-$command" "$summary" "$help" perf-db
done
