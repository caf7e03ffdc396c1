// SPDX-License-Identifier: GPL-2.0-or-later
#include "text/describe.h"

#include <stdio.h>
#include <string.h>

const char *location__symbol_name(struct location location)
{
	return location.symbol && !location.symbol->unnamed ? location.symbol->name : NULL;
}

const char *location__dso_name(struct location location)
{
	return location.symbol ? location.symbol->dso->long_name : UNKNOWN_NAME;
}

bool event__is_branch(const struct event *event)
{
	return event->attr.type == PERF_TYPE_HARDWARE &&
	       event->attr.config == PERF_COUNT_HW_BRANCH_INSTRUCTIONS &&
	       event->attr.sample_period == 1;
}

bool event__has_target(const struct event *event)
{
	uint64_t config = event->attr.config;

	if (event->attr.type != PERF_TYPE_SOFTWARE)
		return event__is_branch(event);
	return (event->attr.sample_type & PERF_SAMPLE_ADDR) &&
	       (config == PERF_COUNT_SW_PAGE_FAULTS || config == PERF_COUNT_SW_PAGE_FAULTS_MIN ||
		config == PERF_COUNT_SW_PAGE_FAULTS_MAJ);
}

uint64_t sample__addr(const struct sample *sample)
{
	return sample->to_ip ?: sample->fields->addr;
}

struct location sample__target(const struct sample *sample)
{
	return sample->to_ip ? sample->to : sample__resolve(sample, sample->fields->addr);
}

struct location sample__resolve(const struct sample *sample, uint64_t address)
{
	return thread__resolve(sample->thread, ADDRESS_ANY, address, NULL);
}

const char *describe__flag_letters(struct phrase *phrase, uint32_t flags)
{
	static const char letters[] = "bcrosyiABExgh";

	phrase->size = 0;
	for (size_t bit = 0; letters[bit]; bit++)
		if (flags & 1U << bit)
			phrase->text[phrase->size++] = letters[bit];
	phrase->text[phrase->size] = '\0';
	return phrase->text;
}

static const char *branch_name(uint32_t flags)
{
	static const struct {
		uint32_t flags;
		const char *name;
	} names[] = {
		{ 0, "jmp" },
		{ BRANCH_CONDITIONAL, "jcc" },
		{ BRANCH_CALL, "call" },
		{ BRANCH_RETURN, "return" },
		{ BRANCH_CALL | BRANCH_SYSCALL, "syscall" },
		{ BRANCH_RETURN | BRANCH_SYSCALL, "sysret" },
		{ BRANCH_CALL | BRANCH_INTERRUPT, "int" },
		{ BRANCH_RETURN | BRANCH_INTERRUPT, "iret" },
		{ BRANCH_CALL | BRANCH_INTERRUPT | BRANCH_ASYNC, "hw int" },
		{ BRANCH_CALL | BRANCH_VM_ENTRY, "vmentry" },
		{ BRANCH_CALL | BRANCH_VM_EXIT, "vmexit" },
		{ BRANCH_ASYNC, "async" },
		{ BRANCH_TX_ABORT, "tx abrt" },
		{ BRANCH_TRACE_BEGIN, "tr strt" },
		{ BRANCH_TRACE_END, "tr end" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		if ((names[i].flags | BRANCH) == flags)
			return names[i].name;
	return NULL;
}

const char *describe__flags(struct phrase *phrase, uint32_t flags)
{
	const char *in_tx = flags & BRANCH_IN_TX ? "(x)" : "";
	uint32_t type = flags & ~BRANCH_IN_TX;
	/* A branch that also starts or ends the trace gets two names, as in "tr end  call". */
	uint32_t boundary = type & BRANCH_TRACE_BEGIN ? BRANCH_TRACE_BEGIN :
							type & BRANCH_TRACE_END;
	const char *name = branch_name(type), *second_name = branch_name(type & ~boundary);

	phrase__clear(phrase);
	if (name)
		phrase__add(phrase, "%-15s%6s", name, in_tx);
	else if (second_name)
		phrase__add(phrase, "%-8s%-7s%6s", branch_name(BRANCH | boundary), second_name,
			    in_tx);
	else
		describe__flag_letters(phrase, flags);
	return phrase->text;
}

static void name_register(char name[8], unsigned int number, const char *arch)
{
	static const char *const x86[] = { "AX", "BX",	  "CX", "DX", "SI", "DI", "BP", "SP",
					   "IP", "FLAGS", "CS", "SS", "DS", "ES", "FS", "GS" };
	static const char *const arm64[] = { "lr", "sp", "pc" };
	bool is_arm64 = arch && (!strcmp(arch, "aarch64") || !strcmp(arch, "arm64"));

	if (arch__is_x86(arch) && number < 16)
		snprintf(name, 8, "%s", x86[number]);
	else if (arch__is_x86(arch) && number < 32)
		snprintf(name, 8, "R%u", number - 8);
	else if (arch__is_x86(arch))
		snprintf(name, 8, "XMM%u", (number - 32) / 2 % 16);
	else if (is_arm64 && number >= 30 && number <= 32)
		snprintf(name, 8, "%s", arm64[number - 30]);
	else
		snprintf(name, 8, "%c%u", is_arm64 ? 'x' : 'r', number);
}

const char *describe__registers(struct phrase *phrase, const struct register_dump *dump,
				const char *arch)
{
	const uint64_t *value = dump->values;
	char name[8];

	phrase__clear(phrase);
	for (unsigned int number = 0; value && number < 64; number++) {
		if (dump->mask & 1ULL << number) {
			name_register(name, number, arch);
			phrase__add(phrase, "%5s:0x%" PRIx64 " ", name, *value++);
		}
	}
	return phrase->text;
}

char describe__prediction(const struct perf_branch_entry *entry)
{
	if (entry->mispred)
		return 'M';
	return entry->predicted ? 'P' : '-';
}

const char *describe__branch_type(const struct perf_branch_entry *entry)
{
	static const char *const names[16] = {
		"",	  "COND",      "UNCOND",   "IND",  "CALL", "IND_CALL", "RET",	"SYSCALL",
		"SYSRET", "COND_CALL", "COND_RET", "ERET", "IRQ",  "SERROR",   "NO_TX", "",
	};

	return names[entry->type];
}
