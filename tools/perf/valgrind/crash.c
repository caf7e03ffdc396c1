// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Valgrind tells a tool nothing of a fatal signal. But it offers every signal
 * to its debugger stub, and ends the other threads when one proves fatal, so we
 * listen in on both. The recorder writes the core, from what is sent here.
 */
#include "valgrind/engine.h"

#include "libvex_guest_amd64.h"
#include "pub_tool_aspacehl.h"

#define AUXV_WORDS_MAX 128

static vki_siginfo_t last_signal;
static struct engine_packet scratch;
static UWord auxv[AUXV_WORDS_MAX];
static UInt auxv_words; /* 0 unless a core is wanted */

void crash__prepare_core(void)
{
	do {
		VG_(memcpy)(auxv + auxv_words, VG_(client_auxv) + auxv_words, 2 * sizeof(UWord));
		auxv_words += 2;
	} while (auxv[auxv_words - 2] && auxv_words < AUXV_WORDS_MAX);
}

static void post_registers(ThreadId thread)
{
	struct engine_registers registers = { 0 };
	VexGuestAMD64State state;

	VG_(get_shadow_regs_area)(thread, (UChar *)&state, 0, 0, sizeof(state));
	VG_(memcpy)(registers.general, &state.guest_RAX, sizeof(registers.general));
	registers.rip = state.guest_RIP;
	registers.rflags = LibVEX_GuestAMD64_get_rflags(&state);
	registers.fs_base = state.guest_FS_CONST;
	registers.gs_base = state.guest_GS_CONST;
	LibVEX_GuestAMD64_fxsave(&state, (HWord)registers.fxsave);
	stream__post((struct engine_message){ .type = ENGINE_REGISTERS,
					      .tid = threads__tid(thread),
					      .payload_size = sizeof(registers) },
		     &registers);
}

static void post_segments(void)
{
	Int count;
	Addr *starts = VG_(get_segment_starts)(SkFileC | SkAnonC | SkShmC, &count);

	for (Int i = 0; i < count; i++) {
		const NSegment *segment = VG_(am_find_nsegment)(starts[i]);
		struct engine_message message = { .type = ENGINE_SEGMENT };

		if (maps__is_valgrinds(segment))
			continue;
		message.payload_size = maps__describe(&scratch, segment, segment->start,
						      segment->end + 1,
						      VG_(am_get_filename)(segment));
		stream__post(message, scratch.payload);
	}
	VG_(free)(starts);
}

/* The thread that crashed comes first, which is how a debugger knows it. */
static void post_core(ThreadId crashed)
{
	Addr stack_low, stack_high;
	ThreadId thread;

	post_registers(crashed);
	VG_(thread_stack_reset_iter)(&thread);
	while (VG_(thread_stack_next)(&thread, &stack_low, &stack_high))
		if (thread != crashed && threads__tid(thread))
			post_registers(thread);
	post_segments();
	stream__post((struct engine_message){ .type = ENGINE_AUXV,
					      .payload_size = auxv_words * sizeof(UWord) },
		     auxv);
}

static void report_fatal_signal(ThreadId thread)
{
	UChar code[INSTRUCTION_SIZE_MAX];
	struct engine_message message = {
		.type = ENGINE_FATAL,
		.number = last_signal.si_signo,
		.value = last_signal.si_code,
		.address = (Addr)last_signal._sifields._sigfault._addr,
		.payload_size = maps__read(code, VG_(get_IP)(thread), sizeof(code)),
	};
	Int memory = NO_FD;

	/* The kernel named the division in Valgrind's translation. */
	if (last_signal.si_signo == VKI_SIGFPE && last_signal.si_code > 0)
		message.address = VG_(get_IP)(thread);
	threads__interrupt(thread);
	if (auxv_words) {
		post_core(thread);
		memory = VG_(fd_open)("/proc/thread-self/mem", VKI_O_RDONLY, 0);
	}
	stream__ask(message, code, memory);
	if (memory != NO_FD)
		VG_(close)(memory);
}

Bool __wrap_vgPlain_gdbserver_report_signal(vki_siginfo_t *info, ThreadId thread)
{
	last_signal = *info;
	return True;
}

void __wrap_vgPlain_nuke_all_threads_except(ThreadId thread, Int reason)
{
	if (reason == EXIT_BY_FATAL_SIGNAL)
		report_fatal_signal(thread);
	__real_vgPlain_nuke_all_threads_except(thread, reason);
}

/* Valgrind would leave a vgcore.PID in the program's folder. */
void __wrap_vgPlain_make_coredump(ThreadId thread, const vki_siginfo_t *info, ULong limit)
{
}
