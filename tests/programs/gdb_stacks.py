# SPDX-License-Identifier: GPL-2.0-or-later
"""For gdb: prints the real stack, outermost first, at each call of $FUNCTION."""
import os

import gdb

ON_THE_STACK = (gdb.NORMAL_FRAME, gdb.SIGTRAMP_FRAME)


class Watch(gdb.Breakpoint):
    def stop(self):
        frame, addresses = gdb.newest_frame(), []
        while frame:
            if frame.type() in ON_THE_STACK:
                addresses.append(f"{frame.pc() % 4096:x}")
            frame = frame.older()
        print("stack", *reversed(addresses[1:]))
        return False


gdb.execute("set backtrace past-main")
gdb.execute("tbreak __libc_start_main", to_string=True)
gdb.execute("run")
Watch("*" + os.environ["FUNCTION"])
gdb.execute("continue")
