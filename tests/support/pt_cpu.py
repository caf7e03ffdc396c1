# SPDX-License-Identifier: GPL-2.0-or-later
"""A model of a CPU with Intel PT. It walks real binaries, and libipt encodes what it emits."""
import random
import re
import struct
from collections import namedtuple

from support import need, run

Instruction = namedtuple("Instruction", "next mnemonic operand")
KERNEL_START = 0xffffffff81000000
TSC_START = 1 << 32
TSC_PER_CTC = 8
MTC_SHIFT = 3
BASE_RATIO = 20
RETURN_STACK_DEPTH = 64


class Binary:
    def __init__(self, path):
        need("objdump", "nm")
        self.path = path
        self.labels = {name: int(address, 16) for address, _, name in
                       map(str.split, run("nm", path).stdout.splitlines())}
        self.code = {}
        listing = run("objdump", "-d", "--insn-width=15", path).stdout
        for address, raw, text in re.findall(r"^ *(\w+):\t(.*)\t(.*)$", listing, re.M):
            mnemonic, operand, *_ = text.split() + [""]
            address = int(address, 16)
            self.code[address] = Instruction(address + len(raw.split()), mnemonic, operand)
        image = path.read_bytes()
        table, count = struct.unpack_from("<Q16xH", image, 32)
        segments = [struct.unpack_from("<IIQQQQ", image, table + 56 * i) for i in range(count)]
        (self.offset, self.start, self.size), = [
            (offset, start, size) for kind, flags, offset, start, _, size in segments
            if kind == 1 and flags & 1]


class Cpu:
    """Runs one thread at a time. `executed` and `branches` are the truth about what it did."""

    def __init__(self, user, kernel=None, seed=1, branch=True, compress=True, long_tnt=False,
                 mtc=False, cyc=False, ptw=False, fup_on_ptw=True, defer_tips=False):
        self.code = {**user.code, **(kernel.code if kernel else {})}
        self.labels = {**(kernel.labels if kernel else {}), **user.labels}
        self.targets = [ip for name, ip in user.labels.items() if name.startswith("target_")]
        self.random = random.Random(seed)
        self.traces_kernel, self.branch, self.compress = bool(kernel), branch, compress
        self.tnt_limit, self.defer_tips = 47 if long_tnt else 6, defer_tips
        self.mtc, self.cyc, self.ptw, self.fup_on_ptw = mtc, cyc, ptw, fup_on_ptw
        self.ip, self.stack = self.labels["_start"], []
        self.tsc = self.last_cyc = TSC_START
        self.ratio = BASE_RATIO
        self.enabled, self.checkpoint = False, None
        self.last_ip, self.tnt, self.deferred, self.returns = 0, [], [], []
        self.packets, self.executed, self.branches, self.payloads = [], [], [], []

    def write(self, *packet):
        if self.cyc and self.tsc > self.last_cyc and packet[0] not in ("fup", "psb", "cut"):
            self.packets.append(("cyc", (self.tsc - self.last_cyc) * self.ratio // BASE_RATIO))
            self.last_cyc = self.tsc
        self.packets.append(packet)

    def flush(self):
        if self.tnt:
            self.write("tnt8" if len(self.tnt) <= 6 else "tnt64", len(self.tnt),
                       int("".join(self.tnt), 2))
        for target in self.deferred:
            self.write("tip", *self.compressed(target))
        self.tnt, self.deferred = [], []

    def emit(self, *packet):
        self.flush()
        self.write(*packet)

    def compressed(self, ip):
        changed, self.last_ip = ip ^ self.last_ip, ip
        return (1 if changed < 1 << 16 else 2 if changed < 1 << 32 else 3), ip

    def emit_ip(self, name, ip):
        if self.branch:
            self.flush()
            self.write(name, *((0, 0) if ip is None else self.compressed(ip)))

    def emit_taken(self, taken):
        if self.branch:
            self.tnt.append("01"[taken])
        if len(self.tnt) == self.tnt_limit:
            self.flush()

    def emit_time(self):
        self.emit("tsc", self.tsc)
        if self.mtc:
            self.emit("tma", self.tsc // TSC_PER_CTC & 0xffff, self.tsc % TSC_PER_CTC)

    def wait(self, ticks):
        end, period = self.tsc + ticks, TSC_PER_CTC << MTC_SHIFT
        while self.mtc and (self.tsc // period + 1) * period <= end:
            self.tsc = (self.tsc // period + 1) * period
            self.write("mtc", self.tsc // period & 0xff)
        self.tsc = end

    def psb(self):
        self.emit("psb")
        self.last_ip, self.returns = 0, []
        self.emit_time()
        self.emit("cbr", self.ratio)
        if self.branch:
            self.emit("exec", 1, 0)
            self.emit("tsx", int(bool(self.checkpoint)), 0)
        if self.enabled:
            self.emit_ip("fup", self.ip)
        self.emit("psbend")

    def enable(self):
        if self.branch:
            self.emit("exec", 1, 0)
        self.emit_ip("pge", self.ip)
        self.enabled = True

    def disable(self):
        self.emit_ip("fup", self.ip)
        self.emit_ip("pgd", None)
        self.enabled = False

    def start(self):
        self.psb()
        self.enable()
        return self

    def cut(self):
        """Notes the offset in the stream, for encode()."""
        self.emit("cut")

    def go(self, target):
        self.branches.append((self.ip, target))
        self.ip = target

    def call(self, insn):
        indirect = insn.operand.startswith("*")
        target = self.random.choice(self.targets) if indirect else int(insn.operand, 16)
        if indirect and self.defer_tips and self.tnt:
            self.deferred.append(target)
        elif indirect:
            self.emit_ip("tip", target)
        self.stack.append(insn.next)
        self.returns = (self.returns + [insn.next])[-RETURN_STACK_DEPTH:]
        self.go(target)

    def ret(self):
        target = self.stack.pop()
        if self.returns and self.returns.pop() == target and self.compress:
            self.emit_taken(True)
        else:
            self.emit_ip("tip", target)
        self.go(target)

    def far(self, target):
        self.emit_ip("tip", target)
        self.go(target)

    def ptwrite(self, wide):
        payload = self.random.getrandbits(64) | 1 << 63 if wide else self.random.getrandbits(32)
        self.payloads.append((self.ip, payload))
        self.emit("ptw", payload, int(wide), int(self.fup_on_ptw))
        if self.fup_on_ptw:
            self.write("fup", *self.compressed(self.ip))

    def set_transaction(self, checkpoint, aborted=False):
        self.checkpoint = checkpoint
        if self.branch:
            self.emit("tsx", int(bool(checkpoint)), int(aborted))
        self.emit_ip("fup", self.ip)

    def step(self, taken=None):
        """Runs one instruction. `taken` decides a condition in place of the coin."""
        insn = self.code[self.ip]
        self.executed.append(self.ip)
        self.wait(self.random.randint(1, 6))
        if insn.mnemonic == "call":
            return self.call(insn)
        if insn.mnemonic == "ret":
            return self.ret()
        if insn.mnemonic in ("sysretq", "iretq"):
            return self.far(self.stack.pop())
        if insn.mnemonic == "syscall" and self.traces_kernel:
            self.stack.append(insn.next)
            return self.far(self.labels["entry_syscall"])
        if insn.mnemonic == "jmp":
            return self.go(int(insn.operand, 16))
        if insn.mnemonic.startswith("j"):
            taken = self.random.random() < 0.5 if taken is None else taken
            self.emit_taken(taken)
            if taken:
                return self.go(int(insn.operand, 16))
        elif insn.mnemonic == "syscall":
            self.emit_ip("pgd", None)
            self.wait(200)
            self.emit_ip("pge", insn.next)
        elif insn.mnemonic.startswith("ptwrite") and self.ptw:
            self.ptwrite(wide=insn.operand.startswith("%r"))
        elif insn.mnemonic == "xbegin":
            self.set_transaction((int(insn.operand, 16), list(self.stack)))
        elif insn.mnemonic == "xend":
            self.set_transaction(None)
        self.ip = insn.next

    def run(self, count):
        for _ in range(count):
            self.step()

    def run_to(self, label):
        self.step()
        while self.ip != self.labels[label]:
            self.step()

    def laps(self, count):
        for _ in range(count):
            self.run_to("_start")

    def abort(self):
        fallback, self.stack = self.checkpoint
        self.set_transaction(None, aborted=True)
        self.returns = []
        self.far(fallback)

    def interrupt(self):
        if self.traces_kernel:
            self.emit_ip("fup", self.ip)
            self.stack.append(self.ip)
            self.far(self.labels["entry_interrupt"])
        else:
            self.disable()
            self.wait(300)
            self.enable()

    def sleep(self, hints, state, sub_state, reason, ratio):
        self.emit("mwait", hints, 1)
        self.emit("pwre", state, sub_state, 0)
        self.emit("exstop", 1)
        self.write("fup", *self.compressed(self.ip))
        self.tsc += 100_000
        self.last_cyc, self.ratio = self.tsc, ratio
        self.emit_time()
        self.emit("cbr", ratio)
        self.emit("pwrx", state - 1, state, reason)

    def overflow(self, label):
        """Loses everything from here until the label is reached."""
        self.flush()
        kept = [(log, len(log)) for log in (self.packets, self.executed, self.branches)]
        self.run_to(label)
        self.flush()
        for log, size in kept:
            del log[size:]
        self.last_ip, self.returns = 0, []
        self.emit("ovf")
        self.emit_ip("fup", self.ip)

    def encode(self, tool):
        """The stream, in the pieces that cut() made."""
        self.flush()
        text = "".join(" ".join(map(str, packet)) + "\n" for packet in self.packets)
        done = run(tool, "encode", input=text.encode(), text=False, errors=None)
        cuts = [0, *map(int, done.stderr.split()), len(done.stdout)]
        return [done.stdout[start:end] for start, end in zip(cuts, cuts[1:])]
