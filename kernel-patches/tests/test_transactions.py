# SPDX-License-Identifier: GPL-2.0-or-later
"""Transaction flags, from a uprobe to SQL."""
from support import export

# The flags are those of <linux/perf_event.h>.
WORDS = {
    0x2a: ("transaction_", "async", "conflict"),
    0xff_0000_0006: ("transaction_", "sync"),
    0x45: ("elision", "sync", "capacity_write"),
    0xffff_ffff_0000_0092: ("transaction_", "retry", "capacity_read"),
}
FLAGS = ("elision", "transaction_", "sync", "async", "retry", "conflict", "capacity_write",
         "capacity_read")


def test_transaction_flags_arrive_in_sql(guest, program):
    aborts = program("aborts.c")
    guest.shell(f"""
        perf probe -x {aborts} test:aborted=aborted
        trap 'perf probe -d test:aborted' EXIT
        perf record --transaction -e test:aborted -- {aborts} {" ".join(map(hex, WORDS))}""")
    rows = export().execute(f"SELECT symbol, abort_code, {', '.join(FLAGS)}"
                            " FROM transactions_view ORDER BY id").fetchall()
    assert rows == [("aborted", word >> 32, *(flag in names for flag in FLAGS))
                    for word, names in WORDS.items()]
