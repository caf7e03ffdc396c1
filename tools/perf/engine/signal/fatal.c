// SPDX-License-Identifier: GPL-2.0-or-later
#include "engine/signal/fatal.h"

#include <fcntl.h>

#include "engine/core/recorder.h"
#include "engine/core/requests.h"
#include "engine/signal/actions.h"
#include "engine/signal/context.h"
#include "engine/signal/masks.h"

static void send_registers(struct thread *self, const struct thread *thread)
{
	struct engine_registers registers = { .rip = thread->registers.rip,
					      .rflags = thread->registers.rflags,
					      .fs_base = thread->fs_base,
					      .gs_base = thread->gs_base };
	struct engine_message message = { .type = ENGINE_REGISTERS,
					  .number = thread->tid,
					  .payload_size = sizeof(registers) };

	memcpy(registers.general, thread->registers.general, sizeof(registers.general));
	memcpy(registers.fxsave, thread->fxsave, sizeof(registers.fxsave));
	recorder__ask(self, message, &registers, NO_FD);
}

static void send_all_registers(struct thread *self)
{
	send_registers(self, self);
	lock__take(&engine.lock);
	for (struct thread *thread = engine.threads; thread; thread = thread->next)
		if (thread != self && thread->process == self->process && thread->log.shared)
			send_registers(self, thread);
	lock__release(&engine.lock);
}

static void tell_recorder(struct thread *thread, const ucontext_t *context)
{
	const siginfo_t *info = &thread->signals.pending.info;
	struct engine_message message = { .type = ENGINE_FATAL,
					  .number = info->si_signo,
					  .value = info->si_code,
					  .address = (uint64_t)info->si_addr };
	long memory = NO_FD;

	if (thread->process->wants & ENGINE_WANTS_CORE) {
		memcpy(thread->fxsave, context->uc_mcontext.fpregs, sizeof(thread->fxsave));
		send_all_registers(thread);
		message.payload_size = engine.auxv_size;
		memory = system_call(SYS_openat, AT_FDCWD, "/proc/thread-self/mem",
				     O_RDONLY | O_CLOEXEC);
	}
	recorder__ask(thread, message, engine.auxv, memory < 0 ? NO_FD : memory);
}

void fatal__die(struct thread *thread, ucontext_t *context)
{
	siginfo_t *info = &thread->signals.pending.info;
	struct action by_default = { .handler = HANDLER_DEFAULT };

	requests__pause_others(thread);
	tell_recorder(thread, context);

	masks__change(SIG_SETMASK, ALL_SIGNALS);
	system_call(SYS_rt_sigaction, info->si_signo, &by_default, NULL, KERNEL_MASK_SIZE);
	context__set_registers(context, &thread->registers);
	*context__mask(context) = ~SIGNAL_BIT(info->si_signo);
	/* The first process of a pid namespace can end itself only by a real fault. */
	if (thread->process->pid == 1)
		context->uc_mcontext.gregs[REG_RIP] = 0;
	else
		system_call(SYS_rt_tgsigqueueinfo, thread->process->pid, thread->tid,
			    info->si_signo, info);
}
