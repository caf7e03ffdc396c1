/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * What the engine takes from Valgrind's core beyond the interface for tools.
 * The core is linked in statically, so a name that a later version drops fails
 * the build. Build.mk has the linker send the core's own calls of the functions
 * named __wrap_ here to us.
 */
#pragma once

#include "pub_tool_basics.h"
#include "pub_tool_vki.h"

extern SysRes VG_(do_syscall)(UWord number, RegWord, RegWord, RegWord, RegWord, RegWord, RegWord,
			      RegWord, RegWord);
/* Moves a descriptor to where the program cannot touch it, and sets close-on-exec. */
extern Int VG_(safe_fd)(Int fd);
extern Bool VG_(resolve_filename)(Int fd, const HChar **path);
extern Int VG_(access)(const HChar *path, Bool read, Bool write, Bool execute);
extern SysRes VG_(am_shared_mmap_file_float_valgrind)(SizeT size, UInt prot, Int fd, Off64T offset);
extern void VG_(discard_translations)(Addr start, ULong size, const HChar *who);

extern Int VG_(cl_exec_fd);
extern UWord *VG_(client_auxv);
extern Bool VG_(clo_trace_children);
extern Int VG_(clo_smc_check);
#define SMC_CHECK_ALL 2
/* A structure that begins with the descriptor. */
extern Int VG_(log_output_sink);
#define EXIT_BY_FATAL_SIGNAL 3

HChar *__real_vgPlain_getenv(const HChar *name);
HChar *__wrap_vgPlain_getenv(const HChar *name);
const HChar *__real_vgPlain_find_executable(const HChar *name);
const HChar *__wrap_vgPlain_find_executable(const HChar *name);
ULong __wrap_vgPlain_di_notify_mmap(Addr address, Bool allow_own_files, Int fd);
Bool __wrap_vgPlain_gdbserver_report_signal(vki_siginfo_t *info, ThreadId thread);
void __real_vgPlain_nuke_all_threads_except(ThreadId thread, Int reason);
void __wrap_vgPlain_nuke_all_threads_except(ThreadId thread, Int reason);
void __wrap_vgPlain_make_coredump(ThreadId thread, const vki_siginfo_t *info, ULong limit);

/* A system call of the engine's own: its result, or -errno. */
static inline Long system_call(UWord number, UWord first, UWord second, UWord third)
{
	SysRes result = VG_(do_syscall)(number, first, second, third, 0, 0, 0, 0, 0);

	return sr_isError(result) ? -(Long)sr_Err(result) : (Long)sr_Res(result);
}
