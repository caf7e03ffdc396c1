// SPDX-License-Identifier: GPL-2.0-or-later
/* Names come from the recording, so only those that are plain identifiers go into the code. */
#include "python/skeleton.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/io.h"
#include "base/output_file.h"
#include "decode/tracepoint/tracepoint.h"

static const char opening[] =
	"# Handlers for \"perf-db script -s " SKELETON_PATH "\", and for perf script. Edit them.\n"
	"\n\n"
	"def trace_begin():\n"
	"    print(\"in trace_begin\")\n"
	"\n\n"
	"def trace_end():\n"
	"    print(\"in trace_end\")\n"
	"\n\n"
	"def show(event, fields):\n"
	"    sample = event[\"sample\"]\n"
	"    seconds, nanoseconds = divmod(sample[\"time\"], 10**9)\n"
	"    print(f\"{event['ev_name']:20} {sample['cpu']:5} {seconds:05}.{nanoseconds:09}\",\n"
	"          f\"{sample['tid']:8} {event['comm']:20}\",\n"
	"          \", \".join(f\"{name}={value}\" for name, value in fields.items()))\n"
	"    for frame in event[\"callchain\"]:\n"
	"        print(f\"\\t[{frame['ip']:x}]\", frame.get(\"sym\", {}).get(\"name\", \"\"))\n"
	"\n\n"
	"# Each sample that is not a tracepoint's.\n"
	"def process_event(event):\n"
	"    show(event, {\"ip\": hex(event[\"sample\"][\"ip\"]), \"symbol\": event.get(\"symbol\")})\n"
	"\n\n"
	"# A tracepoint that has no handler below.\n"
	"def trace_unhandled(event_name, context, fields, event):\n"
	"    show(event, fields)\n";

/* Python's keywords, and the names that a handler uses for itself. */
static const char taken_names[] =
	" False None True and as assert async await break class continue def del elif else except"
	" finally for from global if import in is lambda nonlocal not or pass raise return try while"
	" with yield show event_name context perf_sample_dict common_cpu common_secs common_nsecs"
	" common_pid common_comm common_callchain ";

static bool is_identifier(const char *name)
{
	for (const char *at = name; *at; at++)
		if (!isascii(*at) || (!isalnum(*at) && *at != '_'))
			return false;
	return *name && !isdigit(*name);
}

static bool is_taken(const struct tracepoint *tracepoint, size_t index)
{
	const char *name = tracepoint->fields[index].name;
	size_t size = strlen(name);

	for (const char *at = taken_names; (at = strstr(at + 1, name));)
		if (at[-1] == ' ' && at[size] == ' ')
			return true;
	return tracepoint__field(tracepoint, name) != &tracepoint->fields[index];
}

static void print_parameter(FILE *out, const struct tracepoint *tracepoint, size_t index)
{
	if (is_identifier(tracepoint->fields[index].name) && !is_taken(tracepoint, index))
		fputs(tracepoint->fields[index].name, out);
	else
		fprintf(out, "field_%zu", index);
}

static void print_handler(FILE *out, const struct tracepoint *tracepoint)
{
	if (!is_identifier(tracepoint->system) || !is_identifier(tracepoint->name))
		return;
	fprintf(out,
		"\n\ndef %s__%s(\n"
		"        event_name, context, common_cpu, common_secs, common_nsecs, common_pid,\n"
		"        common_comm, common_callchain,\n",
		tracepoint->system, tracepoint->name);
	for (size_t i = 0; i < tracepoint->field_count; i++) {
		if (tracepoint->fields[i].common)
			continue;
		fputs("        ", out);
		print_parameter(out, tracepoint, i);
		fputs(",\n", out);
	}
	fputs("        perf_sample_dict):\n    show(perf_sample_dict, {\n", out);
	for (size_t i = 0; i < tracepoint->field_count; i++) {
		const char *name = tracepoint->fields[i].name;

		if (tracepoint->fields[i].common)
			continue;
		if (is_identifier(name))
			fprintf(out, "        \"%s\": ", name);
		else
			fprintf(out, "        \"field_%zu\": ", i);
		print_parameter(out, tracepoint, i);
		fputs(",\n", out);
	}
	fputs("    })\n", out);
}

/* The caller frees *@text. */
static int compose(const struct recording_info *info, char **text, size_t *size)
{
	struct tracepoints *tracepoints;
	FILE *out;
	int err = tracepoints__new(&tracepoints, &info->tracing);

	if (err)
		return err;
	out = open_memstream(text, size);
	if (out)
		fputs(opening, out);
	for (size_t i = 0; out && i < info->event_count; i++) {
		const struct perf_event_attr *attr = &info->events[i]->attr;
		const struct tracepoint *tracepoint = tracepoints__find(tracepoints, attr->config);

		if (attr->type == PERF_TYPE_TRACEPOINT && tracepoint)
			print_handler(out, tracepoint);
	}
	tracepoints__delete(tracepoints);
	return out && !fclose(out) ? 0 : -ENOMEM;
}

static int save(const char *text, size_t size, bool replace, struct error *cause)
{
	struct output_file_options options = { SKELETON_PATH, replace, DEFFILEMODE, getegid() };
	struct output_file file;
	int err = output_file__open(&file, &options, cause);

	if (!err)
		err = io__write(file.fd, text, size) ?: output_file__publish(&file, cause);
	output_file__close(&file);
	return err;
}

int skeleton__write(const struct recording_info *info, bool replace, struct error *error)
{
	struct error cause = {};
	char *text = NULL;
	size_t size = 0;
	int err = compose(info, &text, &size);

	if (!err)
		err = save(text, size, replace, &cause);
	free(text);
	if (!err)
		return 0;
	return error__set(error, err, SKELETON_PATH ": %s%s", error__message(&cause, err),
			  err == -EEXIST ? "; -f replaces it" : "");
}
