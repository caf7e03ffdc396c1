// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Programs parse this text, so it matches perf's down to the spaces. The one
 * difference is that control characters in names from the trace are escaped.
 */
#include "text/printer.h"

#include <string.h>

#include "base/text.h"
#include "decode/tracepoint/tracepoint.h"
#include "text/branch_code.h"
#include "text/describe.h"
#include "text/places.h"

#define SYNTH_WIDTH 34
#define INDENT_PER_CALL 4

struct printer {
	struct session_sink sink;
	struct session *session;
	struct text_options *options;
	struct text_output output;
	const char *arch; /* the recording's; NULL if it does not say */
	FILE *out;
	struct error *error;
	const struct event *event; /* of the last sample; NULL before the first */
	uint64_t shown; /* the columns of @event: a set of enum text_column */
	int event_width; /* of the longest event name */
	int data_source_width; /* of the longest so far; as in perf, the column only grows */
	int call_width; /* of the "callindent" column */
	struct phrase phrase; /* scratch space */
	struct frame_cache frames;
};

static struct places places_of(const struct printer *printer)
{
	return (struct places){ printer->out, printer->shown };
}

static bool shows_chain(const struct printer *printer, const struct sample *sample)
{
	return columns__show_chain(&printer->options->columns, sample->event, printer->shown);
}

static void print_start(struct printer *printer, const struct sample *sample)
{
	struct line_start start = {
		.comm = sample->thread->comm->name,
		.pid = sample->thread->pid,
		.tid = sample->thread->tid,
		.cpu = sample->cpu,
		.cpumode = sample->cpumode,
		.misc_letters = "",
		.time = sample->time,
	};
	FILE *out = printer->out;

	line_start__print(&printer->output, sample->event, printer->shown, &start);
	if (printer->shown & SHOW_PERIOD)
		fprintf(out, "%10" PRIu64 " ", sample->period);
	if (printer->shown & SHOW_EVENT) {
		print_right_aligned(out, sample->event->name, printer->event_width);
		fputs(": ", out);
	}
	if (printer->shown & SHOW_FLAGS)
		fprintf(out, "  %-21s ", describe__flags(&printer->phrase, sample->flags));
}

static void print_ip(struct printer *printer, const struct sample *sample)
{
	if (shows_chain(printer, sample)) {
		places__print_chain(places_of(printer), sample, &printer->options->chains,
				    &printer->frames);
	} else if (printer->shown & SHOW_IP) {
		fputc(' ', printer->out);
		places__print_location(places_of(printer), sample->ip, sample->at);
	}
}

static void print_ip_source(struct printer *printer, const struct sample *sample)
{
	if ((printer->shown & SHOW_IP) && !shows_chain(printer, sample) &&
	    places__show_source_of(places_of(printer), sample->at))
		places__print_source_line(places_of(printer), sample->at,
					  location__source_line(sample->at));
}

static void print_addr(struct printer *printer, const struct sample *sample)
{
	if (event__has_target(sample->event))
		places__print_location(places_of(printer), sample__addr(sample),
				       sample__target(sample));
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
	struct instruction instruction;

	if (!(printer->shown & (SHOW_INSN | SHOW_INSNLEN | SHOW_DISASM)))
		return;
	instruction = instruction__read(sample->at, printer->arch);
	if (printer->shown & SHOW_INSNLEN)
		fprintf(printer->out, " ilen: %zu", instruction.size);
	for (size_t i = 0; (printer->shown & SHOW_INSN) && i < instruction.size; i++)
		fprintf(printer->out, "%s %02x", i ? "" : " insn:", instruction.bytes[i]);
	if ((printer->shown & SHOW_DISASM) && instruction.size) {
		fputs("\t\t", printer->out);
		instruction__print_assembly(&instruction, sample->ip, printer->out);
	}
}

static void print_branch_code(struct printer *printer, const struct sample *sample)
{
	struct branch_code_options options = {
		.arch = printer->arch,
		.assembly = printer->options->columns.assembly,
		.lengths = printer->shown & SHOW_BRSTACKINSNLEN,
	};

	if (printer->shown & (SHOW_BRSTACKINSN | SHOW_BRSTACKINSNLEN))
		branch_code__print(sample, &options, printer->out);
}

/* Prints the function that a branch enters or leaves, by its depth. Returns the width. */
static int print_indented_function(struct printer *printer, const struct sample *sample)
{
	bool enters = sample->flags & (BRANCH_CALL | BRANCH_TRACE_BEGIN);
	const char *name = location__symbol_name(enters ? sample->to : sample->at);
	uint64_t address = enters ? sample->to_ip : sample->ip;
	/* A return is shown at the depth of its call, which it has closed by now. */
	size_t depth = session__call_depth(printer->session, sample->thread) +
		       !!(sample->flags & BRANCH_RETURN);
	int width;

	if (!address || (!enters && !(sample->flags & (BRANCH_RETURN | BRANCH_TRACE_END))))
		return 0;
	width = fprintf(printer->out, "%*s", (int)depth * INDENT_PER_CALL, "");
	if (!name)
		return width + fprintf(printer->out, "%16" PRIx64, address);
	text__print(printer->out, name);
	return width + (int)strlen(name);
}

/* With a @width, the name is cut or padded so that a space follows it, as in perf. */
static void print_dso_of_call(FILE *out, const char *name, int width)
{
	char cut[PATH_MAX];

	snprintf(cut, width ? (size_t)width : sizeof(cut), "%s", name);
	fputc('(', out);
	text__print(out, cut);
	fprintf(out, "%*s)\t", max(width - (int)strlen(cut), 0), "");
}

static void print_call(struct printer *printer, const struct sample *sample)
{
	int width;

	if (!(printer->shown & SHOW_CALLINDENT))
		return;
	if ((printer->shown & SHOW_DSO) && !(printer->shown & (SHOW_IP | SHOW_ADDR)))
		print_dso_of_call(printer->out, location__dso_name(sample->at),
				  printer->options->columns.dso_width);
	width = print_indented_function(printer, sample);
	/* As in perf, the column grows in steps of 32, and shrinks only when it is far too wide. */
	if (width > printer->call_width || (width && width + 52 < printer->call_width))
		printer->call_width = (width + INDENT_PER_CALL + 31) / 32 * 32;
	fprintf(printer->out, "%*s", printer->call_width - width, "");
}

static void print_branch(struct printer *printer, const struct sample *sample)
{
	print_call(printer, sample);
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
		places__print_symbol(places_of(printer), location__symbol_name(location), location,
				     true);
	places__print_dso(places_of(printer), "(", location);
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
	print_branch_code(printer, sample);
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

	if (!selection__take(&printer->options->selection, sample))
		return 0;
	if (sample->event != printer->event) {
		printer->event = sample->event;
		printer->shown = columns__of_event(&printer->options->columns, sample->event);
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

static int print_record(struct session_sink *sink, const struct record *record)
{
	struct printer *printer = container_of(sink, struct printer, sink);

	if (!sideband_choice__has(&printer->options->sideband, record) ||
	    !selection__has_cpu(&printer->options->selection, record->cpu))
		return 0;
	sideband_line__print(&printer->output, printer->session, record);
	return end_line(printer);
}

/* A field that would be empty on every line is a mistake. */
static int check_columns(const struct printer *printer, const struct recording_info *info)
{
	const struct columns *columns = &printer->options->columns;
	const struct event *event;

	/* Samples decoded from a trace have fields that the recorded events do not list. */
	if (!info->aux_type &&
	    columns__check(columns, info->events, info->event_count, info->path, printer->error))
		return -EINVAL;
	if (!columns__were_asked_for(columns, SHOW_BRSTACKINSN | SHOW_BRSTACKINSNLEN))
		return 0;
	for (size_t i = 0; (event = session__event(printer->session, i)); i++)
		if (event->attr.sample_type & PERF_SAMPLE_BRANCH_STACK)
			return 0;
	return error__set(
		printer->error, -EINVAL,
		"%s: 'brstackinsn' needs a branch stack: use --itrace=il, or perf record -b",
		info->path);
}

int printer__print(struct session *session, struct text_options *options, FILE *out,
		   struct error *error)
{
	const struct recording_info *info = recording__info(session__recording(session));
	struct printer printer = {
		.sink = { .sample = print_sample, .error = print_error, .record = print_record },
		.session = session,
		.options = options,
		.output = { .out = out, .columns = &options->columns },
		.arch = info->arch,
		.out = out,
		.error = error,
	};
	const struct event *event;
	int err = check_columns(&printer, info);

	if (err)
		return err;
	for (size_t i = 0; (event = session__event(session, i)); i++)
		printer.event_width = max(printer.event_width, (int)strlen(event->name));
	err = session__deliver(session, &printer.sink);
	frame_cache__free(&printer.frames);
	return err;
}
