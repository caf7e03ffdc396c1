// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Branches that fault halfway. The handler prints what it sees, mends the cause and
 * returns, so that the branch runs again. Build it without PIE: it prints addresses.
 */
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <ucontext.h>

#define PAGE 4096L

/* Two pages: the lower one is the one that faults. */
static _Alignas(PAGE) char pages[2 * PAGE];
static char signal_stack[1 << 16];

static void on_fault(int number, siginfo_t *info, void *context)
{
	greg_t *saved = ((ucontext_t *)context)->uc_mcontext.gregs;

	printf("signal %d code %d at %p:", number, info->si_code, info->si_addr);
	printf(" rip %llx rsp %llx rax %llx rcx %llx rdx %llx r11 %llx carry %llx\n",
	       saved[REG_RIP], saved[REG_RSP], saved[REG_RAX], saved[REG_RCX], saved[REG_RDX],
	       saved[REG_R11], saved[REG_EFL] & 1);
	mprotect(pages, PAGE, PROT_READ | PROT_WRITE | PROT_EXEC);
	/* The target was no address at all. Go on where the branch should have led. */
	if (info->si_code == SI_KERNEL)
		saved[REG_RIP] = saved[REG_RSI];
}

/* Runs @code on a stack at @stack, with known values in the registers that the handler prints. */
#define ON_STACK(stack, code)                                                                     \
	__asm__ volatile("mov %%rsp, %%rbx; mov %0, %%rsp; lea 1f(%%rip), %%rax; mov $2, %%ecx\n" \
			 "mov $3, %%edx; mov %1, %%r11; stc\n" code "\n"                          \
			 "jmp 2f; 1: ret; 2: mov %%rbx, %%rsp"                                    \
			 :                                                                        \
			 : "r"(stack), "D"(pages)                                                 \
			 : "rax", "rbx", "rcx", "rdx", "rsi", "r11", "cc", "memory")

#define BAD_TARGET "lea 2f(%%rip), %%rsi; movabs $0x1234567812345678, %%r11; "

__attribute__((noinline)) static void protect(int prot)
{
	mprotect(pages, PAGE, prot);
}

static void fault_in_each_way(void)
{
	protect(PROT_NONE);
	ON_STACK(pages + PAGE, "call 1f");
	protect(PROT_READ);
	ON_STACK(pages + PAGE, "call *%%rax");

	ON_STACK(pages + 2 * PAGE, "mov %%rax, 8(%%r11)");
	protect(PROT_NONE);
	ON_STACK(pages + 2 * PAGE, "call *8(%%r11)");

	/* The return address is in the page, and the call that it belongs to is long gone. */
	ON_STACK(pages + 64, "lea return_target(%%rip), %%rdx; mov %%rdx, (%%rsp)");
	protect(PROT_NONE);
	ON_STACK(pages + 64, "ret; nop; return_target:");

	/* Here the call is open: its callee hides the stack with a system call, and returns. */
	ON_STACK(pages + 64,
		 "call 3f; jmp 2f; 3: mov $10, %%eax; mov $4096, %%esi; xor %%edx, %%edx\n"
		 "syscall; mov %%rdi, %%r11; stc; ret");

	pages[128] = (char)0xc3;
	protect(PROT_READ | PROT_WRITE);
	ON_STACK(pages + 2 * PAGE, "lea 128(%%r11), %%r11; call *%%r11");

	protect(PROT_NONE);
	ON_STACK(pages + 2 * PAGE, "add (%%r11), %%r11b");

	/* The CPU faults on a branch to an address that is not canonical, not at its target. */
	ON_STACK(pages + 2 * PAGE, BAD_TARGET "call *%%r11");
	ON_STACK(pages + 2 * PAGE, BAD_TARGET "jmp *%%r11");
	ON_STACK(pages + 2 * PAGE, BAD_TARGET "push %%r11; ret $16");
}

int main(void)
{
	sigaltstack(&(stack_t){ .ss_sp = signal_stack, .ss_size = sizeof(signal_stack) }, NULL);
	sigaction(SIGSEGV,
		  &(struct sigaction){ .sa_sigaction = on_fault,
				       .sa_flags = SA_SIGINFO | SA_ONSTACK },
		  NULL);
	/* The second time, everything has been translated and linked. */
	for (volatile int round = 0; round < 3; round++)
		fault_in_each_way();
	return 0;
}
