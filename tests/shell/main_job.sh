#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
# Record, export through the Python handlers and query, all as subcommands of stock perf.
set -eu

for program in perf sqlite3; do
	command -v "$program" >/dev/null || { echo "$program is not installed"; exit 2; }
done

[ "$(perf db record -e intel_bts// -- sqlite3 :memory: 'select 6 * 7')" = 42 ]
perf db script -s export-to-sqlite.py trace.db branches calls

question="select count(*) from calls_view where symbol like 'sqlite3_open%'"
answer=$(perf db query --format csv "$question" | tail -n 1 | tr -d '\r')
[ "$answer" -ge 1 ]
[ "$answer" = "$(sqlite3 trace.db "$question")" ]
[ "$(sqlite3 trace.db 'pragma integrity_check')" = ok ]
