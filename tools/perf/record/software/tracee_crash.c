// SPDX-License-Identifier: GPL-2.0-or-later
#include "record/software/tracee_crash.h"

#include <string.h>

#include "record/software/tracee_thread.h"

#define USER_CODE_SEGMENT 0x33
#define USER_STACK_SEGMENT 0x2b

static int add_core_thread(struct core_image *core, const struct engine_registers *from,
			   int32_t tid)
{
	const unsigned long long *general = from->general;
	struct core_thread thread = {
		.tid = tid,
		.registers = { .rax = general[0],
			       .rcx = general[1],
			       .rdx = general[2],
			       .rbx = general[3],
			       .rsp = general[4],
			       .rbp = general[5],
			       .rsi = general[6],
			       .rdi = general[7],
			       .r8 = general[8],
			       .r9 = general[9],
			       .r10 = general[10],
			       .r11 = general[11],
			       .r12 = general[12],
			       .r13 = general[13],
			       .r14 = general[14],
			       .r15 = general[15],
			       .rip = from->rip,
			       .eflags = from->rflags,
			       .fs_base = from->fs_base,
			       .gs_base = from->gs_base,
			       .cs = USER_CODE_SEGMENT,
			       .ss = USER_STACK_SEGMENT,
			       .orig_rax = -1ULL },
	};

	memcpy(&thread.float_registers, from->fxsave, sizeof(thread.float_registers));
	return vector__push(&core->threads, thread);
}

int tracee__note_registers(struct tracee *tracee, const struct message *message)
{
	const struct tracee_thread *thread = tracee__find_thread(tracee, message->header.number);

	if (message->header.payload_size != sizeof(struct engine_registers))
		return -EPROTO;
	/* A thread that was just starting has no log yet, and nothing to show. */
	return thread ?
		       add_core_thread(&tracee->core, (const void *)message->payload, thread->tid) :
		       0;
}

static void write_crash_notes(struct writer *writer, const struct fatal_signal *crash)
{
	struct crash_notes described;

	fatal_signal__describe(crash, &described);
	for (const struct note *note = described.notes; note < described.notes + CRASH_NOTES;
	     note++)
		writer__note(writer, note->key, note->value, note->size);
}

static int describe_process(struct tracee *tracee, const struct fatal_signal *crash,
			    const struct message *fatal)
{
	struct core_image *core = &tracee->core;

	memcpy(core->name, tracee->name, sizeof(tracee->name));
	core->auxv_size = min(fatal->header.payload_size, sizeof(core->auxv));
	memcpy(core->auxv, fatal->payload, core->auxv_size);
	/* A leader that has exited has no maps, but another namespace's thread has a made-up id. */
	return core_image__read_segments(core,
					 tracee->pid == tracee->own_pid ? crash->tid : crash->pid);
}

void tracee__dump_core(struct tracee *tracee, const struct fatal_signal *crash,
		       const struct question *fatal)
{
	const struct record_options *options = tracee->software->options;
	int err = describe_process(tracee, crash, &fatal->message);
	struct core_file core = { 0 };
	struct error error = { 0 };

	if (!err)
		err = core_file__write(&core, options->core, &tracee->core, crash, fatal->fd,
				       &error);
	if (!err)
		err = core_file__finish(&core, options->core, options->output, &error);
	core_file__report(crash, options->core, options->output,
			  err ? error__message(&error, err) : NULL);
}

bool tracee__note_crash(const struct tracee_thread *thread, const struct engine_message *message,
			struct fatal_signal *crash)
{
	const struct tracee *tracee = thread->tracee;
	struct software *software = tracee->software;

	*crash = (struct fatal_signal){
		.signal = message->number,
		.code = (int)message->value,
		.pid = tracee->pid,
		.tid = thread->tid,
		.ip = thread->encoder.ip,
	};
	/* Keep the first crash, which likely caused any others, unless the command itself crashes. */
	if (!signal__dumps_core(crash->signal) ||
	    (software->crashed && tracee->pid != software->command_pid))
		return false;
	software->crashed = true;
	crash->address = signal__fault_address(crash->signal, crash->code, message->address);
	write_crash_notes(software->output.writer, crash);
	return true;
}
