// SPDX-License-Identifier: GPL-2.0-or-later
#include "text/columns.h"

#include <string.h>

#include "text/describe.h"

#define COMMON_COLUMNS (SHOW_COMM | SHOW_TID | SHOW_CPU | SHOW_TIME | SHOW_EVENT)
#define LOCATION_COLUMNS (SHOW_IP | SHOW_SYM | SHOW_SYMOFF | SHOW_DSO)
#define MEMORY_COLUMNS                                                             \
	(SHOW_ADDR | SHOW_DATA_SRC | SHOW_WEIGHT | SHOW_INS_LAT | SHOW_PHYS_ADDR | \
	 SHOW_DATA_PAGE_SIZE | SHOW_CODE_PAGE_SIZE)

static const struct column_name {
	const char *name;
	enum text_column column;
	uint64_t needs; /* the event must sample one of these PERF_SAMPLE_* bits; 0 for none */
} column_names[] = {
	{ "comm", SHOW_COMM, 0 },
	{ "pid", SHOW_PID, PERF_SAMPLE_TID },
	{ "tid", SHOW_TID, PERF_SAMPLE_TID },
	{ "cpu", SHOW_CPU, PERF_SAMPLE_CPU },
	{ "misc", SHOW_MISC, 0 },
	{ "time", SHOW_TIME, PERF_SAMPLE_TIME },
	{ "period", SHOW_PERIOD, 0 },
	{ "event", SHOW_EVENT, 0 },
	{ "flags", SHOW_FLAGS, 0 },
	{ "trace", SHOW_TRACE, 0 },
	{ "synth", SHOW_SYNTH, 0 },
	{ "addr", SHOW_ADDR, PERF_SAMPLE_ADDR },
	{ "data_src", SHOW_DATA_SRC, PERF_SAMPLE_DATA_SRC },
	{ "weight", SHOW_WEIGHT, PERF_SAMPLE_WEIGHT_TYPE },
	{ "ins_lat", SHOW_INS_LAT, PERF_SAMPLE_WEIGHT_STRUCT },
	{ "ip", SHOW_IP, PERF_SAMPLE_IP },
	{ "sym", SHOW_SYM, 0 },
	{ "symoff", SHOW_SYMOFF, 0 },
	{ "dso", SHOW_DSO, 0 },
	{ "srcline", SHOW_SRCLINE, 0 },
	{ "iregs", SHOW_IREGS, PERF_SAMPLE_REGS_INTR },
	{ "uregs", SHOW_UREGS, PERF_SAMPLE_REGS_USER },
	{ "brstack", SHOW_BRSTACK, 0 },
	{ "brstacksym", SHOW_BRSTACKSYM, 0 },
	{ "insnlen", SHOW_INSNLEN, 0 },
	{ "insn", SHOW_INSN, 0 },
	{ "phys_addr", SHOW_PHYS_ADDR, PERF_SAMPLE_PHYS_ADDR },
	{ "data_page_size", SHOW_DATA_PAGE_SIZE, PERF_SAMPLE_DATA_PAGE_SIZE },
	{ "code_page_size", SHOW_CODE_PAGE_SIZE, PERF_SAMPLE_CODE_PAGE_SIZE },
	{ "ipc", SHOW_IPC, 0 },
	{ "callindent", SHOW_CALLINDENT, 0 },
	{ "disasm", SHOW_DISASM, 0 },
	{ "brstackinsn", SHOW_BRSTACKINSN, 0 },
	{ "brstackinsnlen", SHOW_BRSTACKINSNLEN, 0 },
};

static const struct {
	const char *prefix;
	uint32_t type;
	uint64_t defaults;
} classes[CLASS_COUNT] = {
	[CLASS_HARDWARE] = { "hw:", PERF_TYPE_HARDWARE, SHOW_PERIOD | LOCATION_COLUMNS },
	[CLASS_SOFTWARE] = { "sw:", PERF_TYPE_SOFTWARE, SHOW_PERIOD | LOCATION_COLUMNS },
	[CLASS_TRACEPOINT] = { "trace:", PERF_TYPE_TRACEPOINT, SHOW_TRACE },
	[CLASS_RAW] = { "raw:", PERF_TYPE_RAW, SHOW_PERIOD | LOCATION_COLUMNS | MEMORY_COLUMNS },
	[CLASS_BREAKPOINT] = { "break:", PERF_TYPE_BREAKPOINT, SHOW_PERIOD | LOCATION_COLUMNS },
	[CLASS_SYNTH] = { "synth:", PERF_TYPE_SYNTH, SHOW_SYNTH | LOCATION_COLUMNS },
	[CLASS_OTHER] = { .defaults = SHOW_PERIOD | LOCATION_COLUMNS },
};

static enum event_class class_of(const struct event *event)
{
	enum event_class class = 0;

	while (class < CLASS_OTHER && classes[class].type != event->attr.type)
		class += 1;
	return class;
}

static uint64_t find_column(const char *name, size_t size)
{
	for (size_t i = 0; i < ARRAY_SIZE(column_names); i++)
		if (strlen(column_names[i].name) == size &&
		    !strncasecmp(column_names[i].name, name, size))
			return column_names[i].column;
	return 0;
}

static int parse_list(struct column_choice *change, const char *text, struct error *error)
{
	change->replaced = *text != '+' && *text != '-';
	while (*text) {
		bool removes = *text == '-', has_sign = removes || *text == '+';
		const char *name = text + has_sign;
		size_t size = strcspn(name, ",");
		uint64_t column = find_column(name, size);

		if (!column)
			return error__set(error, -EINVAL, "-F: unknown field '%.*s'", (int)size,
					  name);
		if (has_sign == change->replaced)
			return error__set(error, -EINVAL, "-F: give every field a sign, or none");
		if (removes)
			change->removed |= column;
		else
			change->added |= column;
		text = name + size + (name[size] == ',');
	}
	return 0;
}

static void apply(struct column_choice *choice, const struct column_choice *change)
{
	if (change->replaced)
		*choice = *change;
	choice->added = (choice->added | change->added) & ~change->removed;
	choice->removed = (choice->removed & ~change->added) | change->removed;
}

int columns__parse(struct columns *columns, const char *text, struct error *error)
{
	const char *colon = strchr(text, ':');
	struct column_choice change = { 0 };
	int err = parse_list(&change, colon ? colon + 1 : text, error);

	if (err)
		return err;
	if (!*text)
		return error__set(error, -EINVAL, "-F: no fields");
	for (enum event_class class = 0; class < CLASS_COUNT; class += 1) {
		const char *prefix = classes[class].prefix;

		if (!colon) {
			apply(&columns->of[class], &change);
		} else if (prefix && !strncasecmp(text, prefix, strlen(prefix))) {
			apply(&columns->of[class], &change);
			return 0;
		}
	}
	if (colon)
		return error__set(error, -EINVAL, "-F: unknown event type '%.*s'",
				  (int)(colon - text), text);
	return 0;
}

/* The columns for which @event records no data. */
static uint64_t unsampled(const struct event *event)
{
	uint64_t missing = 0;

	for (size_t i = 0; i < ARRAY_SIZE(column_names); i++)
		if (column_names[i].needs && !(column_names[i].needs & event->attr.sample_type))
			missing |= column_names[i].column;
	return missing;
}

int columns__check(const struct columns *columns, const struct event *const *events, size_t count,
		   const char *path, struct error *error)
{
	uint64_t wanted = 0, sampled = 0;

	for (size_t i = 0; i < count; i++) {
		wanted |= columns->of[class_of(events[i])].added;
		sampled |= ~unsampled(events[i]);
	}
	for (size_t i = 0; i < ARRAY_SIZE(column_names); i++)
		if (wanted & ~sampled & column_names[i].column)
			return error__set(error, -EINVAL, "%s: no event recorded the field '%s'",
					  path, column_names[i].name);
	return 0;
}

uint64_t columns__of_event(const struct columns *columns, const struct event *event)
{
	enum event_class class = class_of(event);
	const struct column_choice *choice = &columns->of[class];
	uint64_t shown = COMMON_COLUMNS | classes[class].defaults;

	if (event__is_branch(event))
		shown |= SHOW_ADDR;
	if ((event->attr.sample_type & PERF_SAMPLE_CALLCHAIN) && !columns->no_call_chains)
		shown |= LOCATION_COLUMNS;
	shown = choice->replaced ? 0 : shown & ~unsampled(event);
	shown = (shown | choice->added) & ~choice->removed;
	if (columns->assembly && (shown & SHOW_INSN))
		return (shown & ~SHOW_INSN) | SHOW_DISASM;
	return shown;
}

bool columns__show_chain(const struct columns *columns, const struct event *event, uint64_t shown)
{
	return (shown & SHOW_IP) && !columns->no_call_chains &&
	       (event->attr.sample_type & PERF_SAMPLE_CALLCHAIN);
}

bool columns__were_asked_for(const struct columns *columns, enum text_column column)
{
	for (size_t i = 0; i < CLASS_COUNT; i++)
		if (columns->of[i].added & column)
			return true;
	return false;
}
