// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Programs parse this text, so it matches perf's down to the spaces. The one
 * difference is that control characters in names from the trace are escaped.
 */
#include "text/printer.h"

#include <string.h>

#include "base/text.h"
#include "decode/tracepoint/tracepoint.h"
#include "text/describe.h"

#define SYNTH_WIDTH 34

struct printer {
	struct session_sink sink;
	const struct columns *columns;
	const char *arch; /* the recording's; NULL if it does not say */
	FILE *out;
	struct error *error;
	const struct event *event; /* of the last sample; NULL before the first */
	uint32_t shown; /* the columns of @event: a set of enum text_column */
	int event_width; /* of the longest event name */
	int data_source_width; /* of the longest so far; as in perf, the column only grows */
	struct phrase phrase; /* scratch space */
};

static void print_right_aligned(FILE *out, const char *name, int width)
{
	for (int size = (int)strlen(name); size < width; size++)
		fputc(' ', out);
	text__print(out, name);
}

static bool shows_chain(const struct printer *printer, const struct sample *sample)
{
	return (printer->shown & SHOW_IP) && !printer->columns->no_call_chains &&
	       (sample->event->attr.sample_type & PERF_SAMPLE_CALLCHAIN);
}

static void print_thread(struct printer *printer, const struct sample *sample)
{
	const struct thread *thread = sample->thread;
	uint32_t ids = printer->shown & (SHOW_PID | SHOW_TID);

	if (printer->shown & SHOW_COMM) {
		print_right_aligned(printer->out, thread->comm->name,
				    shows_chain(printer, sample) ? 0 : 16);
		fputc(' ', printer->out);
	}
	if (ids == (SHOW_PID | SHOW_TID))
		fprintf(printer->out, "%5d/%-5d ", thread->pid, thread->tid);
	else if (ids)
		fprintf(printer->out, "%5d ", ids == SHOW_PID ? thread->pid : thread->tid);
}

static void print_time(struct printer *printer, uint64_t time)
{
	bool exact = printer->columns->nanoseconds;

	fprintf(printer->out, "%5" PRIu64 ".%0*" PRIu64 ": ", time / NSEC_PER_SEC, exact ? 9 : 6,
		time % NSEC_PER_SEC / (exact ? 1 : 1000));
}

static void print_start(struct printer *printer, const struct sample *sample)
{
	static const char *const modes[] = { "", "K", "U", "KUH", "G", "KGg", "UG", "KUHGg" };
	FILE *out = printer->out;

	print_thread(printer, sample);
	if (printer->shown & SHOW_CPU)
		fprintf(out, "[%03d] ", sample->cpu);
	if (printer->shown & SHOW_MISC)
		fprintf(out, "%-6s", modes[sample->cpumode & PERF_RECORD_MISC_CPUMODE_MASK]);
	if (printer->shown & SHOW_TIME)
		print_time(printer, sample->time);
	if (printer->shown & SHOW_PERIOD)
		fprintf(out, "%10" PRIu64 " ", sample->period);
	if (printer->shown & SHOW_EVENT) {
		print_right_aligned(out, sample->event->name, printer->event_width);
		fputs(": ", out);
	}
	if (printer->shown & SHOW_FLAGS)
		fprintf(out, "  %-21s ", describe__flags(&printer->phrase, sample->flags));
}

static void print_symbol(struct printer *printer, struct location location, bool with_offset)
{
	const char *name = location__symbol_name(location);

	text__print(printer->out, name ?: UNKNOWN_NAME);
	if (name && with_offset)
		fprintf(printer->out, "+0x%" PRIx64, location.offset);
}

static void print_dso(struct printer *printer, const char *before, struct location location)
{
	if (!(printer->shown & SHOW_DSO))
		return;
	fputs(before, printer->out);
	text__print(printer->out, location__dso_name(location));
	fputc(')', printer->out);
}

static void print_location(struct printer *printer, uint64_t address, struct location location)
{
	fprintf(printer->out, "%16" PRIx64, address);
	if (printer->shown & SHOW_SYM) {
		fputc(' ', printer->out);
		print_symbol(printer, location, printer->shown & SHOW_SYMOFF);
	}
	print_dso(printer, " (", location);
}

static void print_source_line(struct printer *printer, struct location location)
{
	struct source_line source;

	if (!(printer->shown & SHOW_SRCLINE) || !location.symbol)
		return;
	source = location__source_line(location);
	fputs("\n  ", printer->out);
	text__print(printer->out,
		    source.file ? basename(source.file) : location.symbol->dso->short_name);
	if (source.file)
		fprintf(printer->out, ":%u", source.line);
	else
		fprintf(printer->out, "[%" PRIx64 "]", location__address(location));
}

/* A frame in user space is shown as its offset in the file, for tools such as addr2line. */
static uint64_t frame_address(const struct sample *sample, const struct chain_frame *frame)
{
	const struct symbol *symbol = frame->location.symbol;
	struct mapping mapping;

	if (!symbol || symbol->dso->is_kernel ||
	    !thread__find_mapping(sample->thread, ADDRESS_USER, frame->ip, &mapping))
		return frame->ip;
	return frame->ip - mapping.start + mapping.offset;
}

static void print_ip(struct printer *printer, const struct sample *sample)
{
	if (shows_chain(printer, sample)) {
		fputc('\n', printer->out);
		for (size_t i = 0; i < sample->chain_size; i++) {
			const struct chain_frame *frame = &sample->chain[i];

			fputc('\t', printer->out);
			print_location(printer, frame_address(sample, frame), frame->location);
			print_source_line(printer, frame->location);
			fputc('\n', printer->out);
		}
	} else if (printer->shown & SHOW_IP) {
		fputc(' ', printer->out);
		print_location(printer, sample->ip, sample->at);
	}
}

static void print_ip_source(struct printer *printer, const struct sample *sample)
{
	if ((printer->shown & SHOW_IP) && !shows_chain(printer, sample))
		print_source_line(printer, sample->at);
}

static void print_addr(struct printer *printer, const struct sample *sample)
{
	if (event__has_target(sample->event))
		print_location(printer, sample__addr(sample), sample__target(sample));
	else
		fprintf(printer->out, "%16" PRIx64, sample__addr(sample));
}

static void print_ipc(struct printer *printer, const struct sample *sample)
{
	uint64_t percent;

	if (!(printer->shown & SHOW_IPC) || !sample->insns || !sample->cycles)
		return;
	percent = sample->insns * 100 / sample->cycles;
	fprintf(printer->out, " \t IPC: %" PRIu64 ".%02" PRIu64 " (%" PRIu64 "/%" PRIu64 ") ",
		percent / 100, percent % 100, sample->insns, sample->cycles);
}

static void print_instruction(struct printer *printer, const struct sample *sample)
{
	uint8_t bytes[INSTRUCTION_MAX];
	size_t size;

	if (!(printer->shown & (SHOW_INSN | SHOW_INSNLEN)))
		return;
	size = sample__instruction(sample, printer->arch, bytes);
	if (printer->shown & SHOW_INSNLEN)
		fprintf(printer->out, " ilen: %zu", size);
	for (size_t i = 0; (printer->shown & SHOW_INSN) && i < size; i++)
		fprintf(printer->out, "%s %02x", i ? "" : " insn:", bytes[i]);
}

static void print_branch(struct printer *printer, const struct sample *sample)
{
	print_ip(printer, sample);
	if (printer->shown & SHOW_ADDR) {
		fputs(" => ", printer->out);
		print_addr(printer, sample);
	}
	print_ipc(printer, sample);
	print_ip_source(printer, sample);
	print_instruction(printer, sample);
}

static int print_payload(struct printer *printer, const struct sample *sample)
{
	const char *text;

	if ((printer->shown & SHOW_TRACE) && sample->tracepoint) {
		text = tracepoint__print(sample->tracepoint, sample->fields->raw,
					 sample->fields->raw_size);
		if (!text)
			return -ENOMEM;
		text__print(printer->out, text);
	}
	if ((printer->shown & SHOW_SYNTH) && sample->event->attr.type == PERF_TYPE_SYNTH)
		fprintf(printer->out, "%-*s", SYNTH_WIDTH,
			describe__synth(&printer->phrase, sample));
	return 0;
}

static void print_memory_access(struct printer *printer, const struct sample *sample)
{
	const struct sample_fields *fields = sample->fields;

	if (printer->shown & SHOW_ADDR)
		print_addr(printer, sample);
	if (printer->shown & SHOW_DATA_SRC) {
		const char *words = describe__data_source(&printer->phrase, fields->data_src);

		printer->data_source_width = max(printer->data_source_width, (int)strlen(words));
		fprintf(printer->out, "%16" PRIx64 " %-*s", fields->data_src,
			printer->data_source_width, words);
	}
	if (printer->shown & SHOW_WEIGHT)
		fprintf(printer->out, "%16" PRIu64, fields->weight);
	if (printer->shown & SHOW_INS_LAT)
		fprintf(printer->out, "%16u", fields->ins_lat);
}

static void print_registers(struct printer *printer, enum text_column column,
			    const struct register_dump *dump)
{
	if ((printer->shown & column) && dump->abi)
		fprintf(printer->out, " ABI:%" PRIu64 " %s", dump->abi,
			describe__registers(&printer->phrase, dump, printer->arch));
}

static void print_branch_end(struct printer *printer, const struct sample *sample, uint64_t address)
{
	struct location location = sample__resolve(sample, address);

	if (printer->shown & SHOW_BRSTACK)
		fprintf(printer->out, "0x%" PRIx64, address);
	else
		print_symbol(printer, location, true);
	print_dso(printer, "(", location);
	fputc('/', printer->out);
}

static void print_branch_stack(struct printer *printer, const struct sample *sample)
{
	if (!(printer->shown & (SHOW_BRSTACK | SHOW_BRSTACKSYM)))
		return;
	for (size_t i = 0; i < sample->fields->branch_stack_size; i++) {
		const struct perf_branch_entry *entry = &sample->fields->branch_stack[i];

		if (printer->shown & SHOW_BRSTACK)
			fputc(' ', printer->out);
		print_branch_end(printer, sample, entry->from);
		print_branch_end(printer, sample, entry->to);
		fprintf(printer->out, "%c/%c/%c/%u/%s ", describe__prediction(entry),
			entry->in_tx ? 'X' : '-', entry->abort ? 'A' : '-',
			(unsigned int)entry->cycles, describe__branch_type(entry));
	}
}

static void print_page_size(struct printer *printer, enum text_column column, uint64_t size)
{
	const char *unit = "BKMG";

	if (!(printer->shown & column))
		return;
	for (; size >= 1024 && unit[1]; unit++)
		size /= 1024;
	if (size)
		fprintf(printer->out, " %" PRIu64 "%c", size, *unit);
	else
		fputs(" N/A", printer->out);
}

static void print_details(struct printer *printer, const struct sample *sample)
{
	const struct sample_fields *fields = sample->fields;

	print_memory_access(printer, sample);
	print_ip(printer, sample);
	print_ip_source(printer, sample);
	print_registers(printer, SHOW_IREGS, &fields->intr_regs);
	print_registers(printer, SHOW_UREGS, &fields->user_regs);
	print_branch_stack(printer, sample);
	print_instruction(printer, sample);
	if (printer->shown & SHOW_PHYS_ADDR)
		fprintf(printer->out, "%16" PRIx64, fields->phys_addr);
	print_page_size(printer, SHOW_DATA_PAGE_SIZE, fields->data_page_size);
	print_page_size(printer, SHOW_CODE_PAGE_SIZE, fields->code_page_size);
	print_ipc(printer, sample);
}

static int end_line(struct printer *printer)
{
	fputc('\n', printer->out);
	return ferror(printer->out) ? error__from_errno(printer->error, "standard output") : 0;
}

static int print_sample(struct session_sink *sink, const struct sample *sample)
{
	struct printer *printer = container_of(sink, struct printer, sink);
	int err;

	if (sample->event != printer->event) {
		printer->event = sample->event;
		printer->shown = columns__of_event(printer->columns, sample->event);
	}
	if (!printer->shown)
		return 0;
	print_start(printer, sample);
	err = print_payload(printer, sample);
	if (err)
		return err;
	if (event__is_branch(sample->event))
		print_branch(printer, sample);
	else
		print_details(printer, sample);
	return end_line(printer);
}

static int print_error(struct session_sink *sink, const struct trace_error *error)
{
	struct printer *printer = container_of(sink, struct printer, sink);
	const struct thread *thread = error->thread;

	if (!error->code)
		return 0;
	fprintf(printer->out, " instruction trace error type 1 time %" PRIu64,
		error->time / NSEC_PER_SEC);
	if (error->time)
		fprintf(printer->out, ".%09" PRIu64, error->time % NSEC_PER_SEC);
	fprintf(printer->out, " cpu %d pid %d tid %d ip %#" PRIx64 " code %d: ", error->cpu,
		thread ? thread->pid : NO_PID, thread ? thread->tid : NO_PID, error->ip,
		error->code);
	text__print(printer->out, error->message);
	return end_line(printer);
}

int printer__print(struct session *session, const struct columns *columns, FILE *out,
		   struct error *error)
{
	const struct recording_info *info = recording__info(session__recording(session));
	struct printer printer = {
		.sink = { .sample = print_sample, .error = print_error },
		.columns = columns,
		.arch = info->arch,
		.out = out,
		.error = error,
	};
	const struct event *event;

	/* Samples decoded from a trace have fields that the recorded events do not list. */
	if (!info->aux_type &&
	    columns__check(columns, info->events, info->event_count, info->path, error))
		return -EINVAL;
	for (size_t i = 0; (event = session__event(session, i)); i++)
		printer.event_width = max(printer.event_width, (int)strlen(event->name));
	return session__deliver(session, &printer.sink);
}
