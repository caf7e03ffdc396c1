# SPDX-License-Identifier: GPL-2.0-or-later
"""What the tests of hand-made PT streams share."""
from types import SimpleNamespace

from support import compile_program
from support.pt_cpu import KERNEL_START, Binary


def build_kit(folder, kernel_source):
    """libipt's encoder, and a program and a kernel for the model CPU to run."""
    bare = "-nostdlib", "-static"
    return SimpleNamespace(
        tool=compile_program("pt_tool.c", "-lipt", output=folder / "pt_tool"),
        user=Binary(compile_program("pt_user.S", *bare, output=folder / "subject")),
        kernel=Binary(compile_program(kernel_source, *bare, f"-Wl,-Ttext={KERNEL_START:#x},-e_text",
                                      output=folder / "vmlinux")))


def errors(db):
    return [kind for kind, in db.execute("SELECT kind FROM trace_errors ORDER BY id")]


def callers(db):
    return set(db.execute("SELECT caller, callee FROM call_edges_view WHERE caller IS NOT NULL"))
