// SPDX-License-Identifier: GPL-2.0-or-later
#include "record/valgrind/tracee_crash.h"

#include <Zydis/Zydis.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#define USER_CODE_SEGMENT 0x33
#define USER_STACK_SEGMENT 0x2b

static bool decode(const void *code, size_t size, ZydisDecodedInstruction *instruction)
{
	ZydisDecoder decoder;

	ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
	return ZYAN_SUCCESS(ZydisDecoderDecodeInstruction(&decoder, NULL, code, size, instruction));
}

unsigned int count_instructions(const void *code, size_t size)
{
	ZydisDecodedInstruction instruction;
	unsigned int count = 0;

	for (size_t at = 0; at < size && decode((const char *)code + at, size - at, &instruction);
	     at += instruction.length)
		count++;
	return count;
}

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

int vg_tracee__note_core_part(struct tracee *tracee, const struct engine_packet *packet,
			      int32_t tid)
{
	const struct engine_mapping *mapping = (const void *)packet->payload;
	unsigned int type = packet->message.type, size = packet->message.payload_size;
	struct core_image *core = &tracee->core;

	if (type == ENGINE_REGISTERS && size == sizeof(struct engine_registers))
		return add_core_thread(core, (const void *)packet->payload, tid);
	if (type == ENGINE_SEGMENT && size >= sizeof(*mapping))
		return core_image__add_segment(
			core, (struct core_segment){
				      mapping->start, mapping->size, mapping->offset, mapping->prot,
				      mapping->path[0] ? (char *)mapping->path : NULL });
	if (type != ENGINE_AUXV || size > sizeof(core->auxv))
		return -EPROTO;
	memcpy(core->auxv, packet->payload, size);
	core->auxv_size = size;
	return 0;
}

/* Valgrind raises SIGILL for an instruction that it does not know, as well as for a bad one. */
static void explain_illegal_instruction(const struct tracee *tracee,
					const struct engine_packet *packet, uint64_t ip)
{
	ZydisDecodedInstruction instruction;

	if (!decode(packet->payload, packet->message.payload_size, &instruction) ||
	    (instruction.mnemonic >= ZYDIS_MNEMONIC_UD0 &&
	     instruction.mnemonic <= ZYDIS_MNEMONIC_UD2))
		return;
	notice("%s died of SIGILL because the software engine lacks the instruction '%s' (%s) at "
	       "%#" PRIx64 "; build it for an older CPU, or record it with trace hardware",
	       tracee->name, ZydisMnemonicGetString(instruction.mnemonic),
	       ZydisISASetGetString(instruction.meta.isa_set), ip);
}

static void write_crash_notes(struct writer *writer, const struct fatal_signal *crash)
{
	struct crash_notes described;

	fatal_signal__describe(crash, &described);
	for (const struct note *note = described.notes; note < described.notes + CRASH_NOTES;
	     note++)
		writer__note(writer, note->key, note->value, note->size);
}

void vg_tracee__dump_core(struct tracee *tracee, const struct fatal_signal *crash, int memory)
{
	const struct record_options *options = tracee->software->options;
	struct core_file core = { 0 };
	struct error error = { 0 };
	int err;

	memcpy(tracee->core.name, tracee->name, sizeof(tracee->name));
	err = core_file__write(&core, options->core, &tracee->core, crash, memory, &error);
	if (!err)
		err = core_file__finish(&core, options->core, options->output, &error);
	core_file__report(crash, options->core, options->output,
			  err ? error__message(&error, err) : NULL);
}

bool vg_tracee__note_crash(struct tracee *tracee, const struct engine_packet *packet,
			   const struct tracee_thread *thread, struct fatal_signal *crash)
{
	const struct engine_message *message = &packet->message;
	struct software *software = tracee->software;

	*crash = (struct fatal_signal){
		.signal = message->number,
		.code = (int)message->value,
		.pid = tracee->pid,
		.tid = thread->encoder.tid,
		.ip = thread->encoder.ip,
	};
	if (crash->signal == SIGILL && crash->code > 0)
		explain_illegal_instruction(tracee, packet, crash->ip);
	/* Keep the first crash, which likely caused any others, unless the command itself crashes. */
	if (!signal__dumps_core(crash->signal) ||
	    (software->crashed && tracee->pid != software->command_pid))
		return false;
	software->crashed = true;
	crash->address = signal__fault_address(crash->signal, crash->code, message->address);
	write_crash_notes(software->output.writer, crash);
	return true;
}
