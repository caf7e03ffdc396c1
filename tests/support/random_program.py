# SPDX-License-Identifier: GPL-2.0-or-later
"""Random x86-64 programs that always end, for testing a translator.

Every register, the flags and the red zone hold live values across every kind of branch. The
branches depend on those values, and the program ends by writing them all to standard error.
"""
import itertools
import random

REGISTERS = "rax rcx rdx rbx rbp rsi rdi r8 r9 r10 r11 r12 r13 r14 r15".split()
# A translator is most likely to borrow these.
FAVOURITES = ["r11", "r11", "rcx", "rax"]
CONDITIONS = "o no b ae e ne be a s ns p np l ge le g".split()
FUNCTIONS = 12


class Generator:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.labels = (f".L{number}" for number in itertools.count())
        self.function = 0

    def register(self):
        return self.random.choice(self.random.choice([REGISTERS, FAVOURITES]))

    def memory(self):
        return f"data+{8 * self.random.randrange(8)}(%rip)"

    def arithmetic(self):
        a, b, c = self.register(), self.register(), self.register()
        number = self.random.getrandbits(31)
        operation = self.random.choice(["add", "adc", "sbb", "xor", "sub", "cmp"])
        return self.random.choice([
            f"{operation} %{a}, %{b}", f"{operation} ${number}, %{a}",
            f"{operation} {self.memory()}, %{a}", f"{operation} %{a}, {self.memory()}",
            f"{operation}q ${number}, {self.memory()}", f"xchg %{a}, %{b}",
            f"lea {number}(%{a},%{b},4), %{c}", f"imul ${number | 1}, {self.memory()}, %{a}",
            f"cmov{self.random.choice(CONDITIONS)} %{a}, %{b}", f"rcl $1, %{a}",
            f"set{self.random.choice(CONDITIONS)} %r11b", f"xadd %r11d, {self.memory()}",
            f"movq %{a}, %xmm{number % 16}; paddq %xmm{number // 16 % 16}, %xmm0; movq %xmm0, %{b}",
            f"push %{a}; pop %{b}", "lahf; xor %rax, %r11", "bswap %r11",
            f"lea {self.memory()}, %{a}; add (%{a}), %{b}",
        ])

    def straight(self):
        return "\n".join(self.arithmetic() for _ in range(self.random.randint(1, 4)))

    def condition(self, depth):
        other, end = next(self.labels), next(self.labels)
        jump = f"j{self.random.choice(CONDITIONS)}"
        padding = self.random.choice(["", "", ".fill 140, 1, 0x90"])
        return (f"{jump} {other}\n{self.body(depth)}\njmp {end}\n{padding}\n"
                f"{other}: {self.body(depth)}\n{end}:")

    def counted_loop(self, _):
        again, end = next(self.labels), next(self.labels)
        loop = self.random.choice(["loop", "loope", "loopne"])
        return (f"add %rcx, %rdx; and $3, %ecx; jrcxz {end}\n"
                f"{again}: adc %rcx, %r11; {loop} {again}\n{end}: lea (%r11,%rdx), %rcx")

    def switch(self, depth):
        table, end, index = next(self.labels), next(self.labels), self.register()
        cases = [next(self.labels) for _ in range(4)]
        jump = self.random.choice([f"jmp *{table}(,%{index},8)",
                                   f"notrack jmp *{table}(,%{index},8)",
                                   f"mov {table}(,%{index},8), %{index}; jmp *%{index}"])
        arms = "".join(f"{case}: adc {self.memory()}, %{index}\n{self.body(depth)}\njmp {end}\n"
                       for case in cases)
        return (f"add %{index}, {self.memory()}; and $3, %{index}; {jump}\nnop\n{arms}nop\n{end}:\n"
                f".data; {table}: .quad {', '.join(cases)}; .text")

    def red_zone(self, _):
        over, back, a = next(self.labels), next(self.labels), self.register()
        place = f"-{8 * self.random.randint(1, 16)}(%rsp)"
        return (f"mov %{a}, {place}; lea {over}(%rip), %{a}; jmp *%{a}; nop\n"
                f"{over}: jc {back}; nop\n{back}: adc {place}, %{a}")

    def call(self, _):
        if self.function == FUNCTIONS - 1:
            return self.straight()
        callee, a = f"f{self.random.randrange(self.function + 1, FUNCTIONS)}", self.register()
        return self.random.choice([
            f"call {callee}", f"call {callee}", f"lea {callee}(%rip), %{a}; call *%{a}",
            f"call *{callee}_address(%rip)", f"lea {callee}_address(%rip), %{a}; call *(%{a})",
            f"push ${callee}; call *(%rsp); lea 8(%rsp), %rsp"])

    def odd_return(self, _):
        """Calls and returns that do not pair up, or pair up in a rare way."""
        one, two, end, a = next(self.labels), next(self.labels), next(self.labels), self.register()
        return self.random.choice([
            f"call {one}; {one}: pop %{a}",
            f"push ${one}; ret; nop; {one}:",
            f"push %{a}; call {one}; jmp {end}; {one}: add 8(%rsp), %r11; ret $8; {end}:",
            f"call {one}; nop; {one}: movq ${end}, (%rsp); ret; nop; {end}:",
            f"call {one}; jmp {end}; {one}: call {two}; nop; {two}: pop %{a}; ret; {end}:",
        ])

    def rare(self, _):
        return self.random.choice([
            # Deeper than the 64 calls that a return can be compressed against.
            f"mov ${self.random.choice([3, 63, 64, 65, 100])}, %edi; call descend",
            "add %r11, %rbx; mov $158, %eax; xor %edi, %edi; syscall; and $0x8d5, %r11d",
            "lea data(%rip), %rsi; lea 24(%rsi), %rdi; and $15, %ecx; rep movsb",
        ])

    def body(self, depth):
        kinds = [self.condition] * 3 + [self.call] * 2 + [
            self.switch, self.counted_loop, self.red_zone, self.odd_return, self.rare]
        parts = [self.straight()]
        for _ in range(self.random.randint(0, depth)):
            parts += [self.random.choice(kinds)(depth - 1), self.straight()]
        return "\n".join(parts)

    def functions(self):
        for self.function in range(FUNCTIONS):
            name, later = f"f{self.function}", self.function + 2
            ends = ["ret", "ret", "repz ret"] + [f"jmp f{later}"] * (later < FUNCTIONS)
            yield (f"{name}: {self.body(3)}\n{self.random.choice(ends)}\n"
                   f".data; {name}_address: .quad {name}; .text")

    def program(self, rounds):
        numbers = [self.random.getrandbits(63) for _ in range(8)]
        return "\n".join([
            ".globl _start\n_start: mov $stack, %rsp",
            *(f"mov ${self.random.getrandbits(63)}, %{name}" for name in REGISTERS),
            "again:", *(f"call f{number}" for number in range(FUNCTIONS)),
            "decl rounds(%rip); jnz again",
            *(f"mov %{name}, data+{64 + 8 * place}" for place, name in enumerate(REGISTERS)),
            "mov $1, %eax; mov $2, %edi; mov $data, %esi; mov $184, %edx; syscall",
            "mov $60, %eax; xor %edi, %edi; syscall",
            "descend: dec %edi; jz 1f; call descend; adc %rdi, %r11; 1: ret",
            *self.functions(),
            f".data; rounds: .long {rounds}; data: .quad {', '.join(map(str, numbers))}; .zero 120",
            ".bss; .zero 65536; stack:", ""])


def random_program(seed, rounds=4):
    """The source, for the GNU assembler."""
    return Generator(seed).program(rounds)
