#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
# A traced shell pipeline works as it does untraced, and each of its programs has calls.
set -eu

status=0
output=$(printf 'b\na\n' | perf-db run -q -- sh -c 'sort | head -n 1; exit 5' 2>/dev/null) || status=$?
[ "$output" = a ]
[ "$status" = 5 ]

programs=$(perf-db query --format csv 'select distinct command from calls_view where id > 0 order by 1' |
	tr -d '\r' | xargs)
[ "$programs" = "command head sh sort" ]
