#!/usr/bin/python3 -IS
# SPDX-License-Identifier: GPL-2.0-or-later
"""
Stands in for "perf record" on an Intel machine that machine.json describes. It refuses what
Linux 6.12 would (perf_mmap() and the BTS driver), runs the command, and copies a canned trace to
its output. Each call is a line of calls.json.
"""
import json
import os
import shutil
import subprocess
import sys

here = os.path.dirname(sys.argv[0])
with open(f"{here}/machine.json") as file:
    machine = json.load(file)
end = sys.argv.index("--") if "--" in sys.argv else len(sys.argv)
flags, command = sys.argv[2:end], sys.argv[end + 1:]


def values(flag):
    return [flags[i + 1] for i, word in enumerate(flags) if word == flag]


data, aux = 64, 32  # perf's defaults for an ordinary user, in pages
for value in values("-m") + values("--mmap-pages"):
    first, _, second = value.partition(",")
    data, aux = int(first or data), int(second or aux)
rings = 1 if "--per-thread" in flags else machine["cpus"]
if "--per-thread" in flags and "--pid" in flags:
    rings = len(os.listdir(f"/proc/{values('--pid')[0]}/task"))
budget = (516 // 4 * machine["cpus"] + machine["memlock_kb"] // 4) - machine["pages_in_use"]
is_bts = "intel_bts//u" in flags
is_snapshot = any(word.startswith("--snapshot") for word in flags)

refused = (machine["paranoid"] > (1 if is_bts else 2) or rings * (data + 1 + aux) > budget
           or (is_bts and is_snapshot and aux > 1024))
with open(f"{here}/calls.json", "a") as file:
    print(json.dumps({"flags": flags, "command": command, "aux": aux, "refused": refused,
                      "fits_twice": rings * (data + 1 + 2 * aux) <= budget}), file=file)
if refused:
    sys.exit("mock perf: refused")
status = subprocess.call(command) if command else 0
shutil.copy(f"{here}/canned.data", values("-o")[0])
sys.exit(status)
