// SPDX-License-Identifier: GPL-2.0-or-later
#include "cmd/record_options.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "cmd/parse.h"
#include "cmd/watch_options.h"

#define LAST_MAX (1ULL << 32)

/* What one of perf's own flags means for the choice of engine. */
enum flag_effect {
	NEEDS_KERNEL, /* the software engine cannot do what it asks */
	HARMLESS, /* the software engine ignores it, and loses nothing */
	SAMPLES, /* sets a sampling rate or period */
	ATTACHES, /* names running processes or CPUs */
};

static int append(struct words *words, const char *word)
{
	int err = vector__push(words, word);

	return err ? command__fail(&(struct error){}, err) : STATUS_DONE;
}

static int take_word(const struct option_value *value)
{
	return append(value->field, value->text);
}

/* perf takes an optional value only in the form "--flag=value". */
static int append_joined(struct record_options *options, const char *name, const char *text)
{
	size_t size = strlen(name) + strlen(text) + sizeof("=");
	char *word = arena__alloc(&options->joined_flags, size);

	if (!word)
		return command__fail(&(struct error){}, -ENOMEM);
	snprintf(word, size, "%s=%s", name, text);
	return append(&options->perf_flags, word);
}

static int take_perf_flag(const struct option_value *value)
{
	struct record_options *options = value->field;
	enum flag_effect effect = value->spec->tag;
	int status;

	options->samples |= effect == SAMPLES;
	options->attaches |= effect == ATTACHES;
	if (!options->kernel_flag && (effect != HARMLESS))
		options->kernel_flag = value->spec->name;
	if (value->text && value->spec->value_is_optional)
		return append_joined(options, value->spec->name, value->text);
	status = append(&options->perf_flags, value->spec->name);
	if (status || !value->text)
		return status;
	return append(&options->perf_flags, value->text);
}

/* Passes a flag on to perf with a value in the form that perf wants. */
static int append_pair(struct record_options *options, const char *name, const char *text)
{
	const char *copy = arena__copy(&options->joined_flags, text, strlen(text));

	if (!copy)
		return command__fail(&(struct error){}, -ENOMEM);
	return append(&options->perf_flags, name) ?: append(&options->perf_flags, copy);
}

/* pidof and pgrep separate their lists with white space. */
static int add_pids(const struct option_value *value, FILE *list)
{
	struct record_options *options = value->field;
	char *words = arena__copy(&options->joined_flags, value->text, strlen(value->text)), *word;
	size_t known = options->pids.count;
	uint64_t pid;

	while ((word = strsep(&words, ", \t\r\n"))) {
		if (!*word)
			continue;
		if (parse__number(word, 1, INT32_MAX, &pid))
			return option__refuse(value,
					      "process ids, such as \"$(pidof redis-server)\"");
		if (vector__push(&options->pids, (pid_t)pid))
			return command__fail(&(struct error){}, -ENOMEM);
	}
	vector__for_each(item, &options->pids)
		fprintf(list, "%s%d", item == options->pids.items ? "" : ",", *item);
	return options->pids.count > known ? STATUS_DONE : option__refuse(value, "process ids");
}

static int take_pids(const struct option_value *value)
{
	struct record_options *options = value->field;
	char *text = NULL;
	size_t size;
	FILE *list = open_memstream(&text, &size);
	int status = list ? add_pids(value, list) : command__fail(&(struct error){}, -ENOMEM);

	if (list)
		fclose(list);
	options->attaches = true;
	if (!status)
		status = append_pair(options, value->spec->name, text);
	free(text);
	return status;
}

static int take_delay(const struct option_value *value)
{
	struct record_options *options = value->field;
	char milliseconds[24];

	if (parse__duration(value->text, NSEC_PER_MSEC, &options->delay)) {
		if (!strchr(value->text, '-'))
			return option__refuse(value, "milliseconds, or a time such as 2s");
		options->kernel_flag = options->kernel_flag ?: "--delay of -1 or with ranges";
		return take_perf_flag(value);
	}
	snprintf(milliseconds, sizeof(milliseconds), "%" PRIu64, options->delay / NSEC_PER_MSEC);
	return append_pair(options, value->spec->name, milliseconds);
}

static int take_duration(const struct option_value *value)
{
	uint64_t *duration = value->field;

	if (parse__duration(value->text, NSEC_PER_SEC, duration) || !*duration)
		return option__refuse(value, "seconds above 0, or a time such as 200ms");
	return STATUS_DONE;
}

static const char *const engine_names[] = { [CHOOSE_AUTO] = "auto",
					    [CHOOSE_HARDWARE] = "hardware",
					    [CHOOSE_SOFTWARE] = "software",
					    NULL };
static const char *const common_events[] = { "intel_pt//u", "intel_bts//u", "cpu-clock", NULL };

const struct option_spec recorder_options[] = {
	{ "--event", 'e', "EVENT", "intel_pt//u (the default), intel_bts//u or any of perf's",
	  TAKE_WITH(take_word, struct record_options, events), .choices = common_events },
	{ "--engine", 0, "WHICH", "auto, hardware or software (auto)",
	  TAKE_CHOICE(struct record_options, engine, engine_names) },
	{ "--pid", 'p', "PID", "attach to these running processes, until Ctrl-C",
	  .take = take_pids },
	{ "--delay", 'D', "MS", "start to record after this time", .take = take_delay },
	{ "--duration", 0, "SECONDS", "record for this long, and let the program run on",
	  TAKE_WITH(take_duration, struct record_options, duration), .is_later = true },
	{ "--last", 0, "N",
	  "keep only the newest N branches of each thread, and write them on exit, on a crash and on SIGUSR2",
	  TAKE_U64(struct record_options, last, 1, LAST_MAX) },
	{ "--core", 0, "FILE", "after a crash, leave a core that holds the trace",
	  TAKE_TEXT(struct record_options, core) },
	{ "--only", 0, "FUNCTION", "trace only this function's calls, and what they call",
	  .take = watch_options__take, .tag = SITE_ONLY, .is_later = true },
	{ "--trigger", 0, "'FUNCTION>TIME'",
	  "save the ring of --last whenever a call takes longer, as in 'request>5ms'",
	  .take = watch_options__take, .tag = SITE_TRIGGER, .is_later = true },
	{ "--capture", 0, "FUNCTION[:TYPE,...]",
	  "save each call's arguments and result; a TYPE is int, int32 or str",
	  .take = watch_options__take, .tag = SITE_CAPTURE, .is_later = true },
	{ "--counters", 0, "LIST", "kernel events to read at each marker",
	  TAKE_TEXT(struct record_options, counters) },
	{ "--markers-in", 0, "FILE", "also look for markers in this program or library",
	  TAKE_WITH(take_word, struct record_options, marker_files) },
	{ "--language", 0, NULL,
	  "make Python 3.12 and later, Node and Java name their functions, for 'report --language'",
	  TAKE_FLAG(struct record_options, names_language), .is_later = true },
	{ "--no-stack-hints", 0, NULL,
	  "record stack switches faster, and infer where they go as for trace hardware",
	  TAKE_FLAG(struct record_options, no_stack_hints), .is_later = true },
	{ "--no-buildid-cache", 'N', NULL, "don't keep copies of the binaries",
	  TAKE_FLAG(struct record_options, no_cache) },
	{ "--quiet", 'q', NULL, "don't say which engine records",
	  TAKE_FLAG(struct record_options, quiet) },
	{},
};

#define PERF_FLAG(effect) .take = take_perf_flag, .tag = (effect)

const struct option_spec perf_record_options[] = {
	{ "--freq", 'F', "VALUE", PERF_FLAG(SAMPLES) },
	{ "--count", 'c', "VALUE", PERF_FLAG(SAMPLES) },
	{ "--tid", 't', "VALUE", PERF_FLAG(ATTACHES) },
	{ "--uid", 'u', "VALUE", PERF_FLAG(ATTACHES) },
	{ "--all-cpus", 'a', NULL, PERF_FLAG(ATTACHES) },
	{ "--cpu", 'C', "VALUE", PERF_FLAG(ATTACHES) },
	{ "--cgroup", 'G', "VALUE", PERF_FLAG(ATTACHES) },
	{ "--mmap-pages", 'm', "VALUE", PERF_FLAG(HARMLESS) },
	{ "-g", 'g', NULL, PERF_FLAG(HARMLESS) },
	{ "--call-graph", 0, "VALUE", PERF_FLAG(HARMLESS) },
	{ "--per-thread", 0, NULL, PERF_FLAG(HARMLESS) },
	{ "--timestamp", 'T', NULL, PERF_FLAG(HARMLESS) },
	{ "--period", 'P', NULL, PERF_FLAG(HARMLESS) },
	{ "--raw-samples", 'R', NULL, PERF_FLAG(HARMLESS) },
	{ "--all-user", 0, NULL, PERF_FLAG(HARMLESS) },
	{ "--buildid-all", 0, NULL, PERF_FLAG(HARMLESS) },
	{ "--buildid-mmap", 0, NULL, PERF_FLAG(HARMLESS) },
	{ "--no-buildid", 'B', NULL, PERF_FLAG(HARMLESS) },
	{ "--no-bpf-event", 0, NULL, PERF_FLAG(HARMLESS) },
	{ "--verbose", 'v', NULL, PERF_FLAG(HARMLESS) },
	{ "--branch-any", 'b', NULL, PERF_FLAG(NEEDS_KERNEL) },
	{ "--branch-filter", 'j', "VALUE", PERF_FLAG(NEEDS_KERNEL) },
	{ "--data", 'd', NULL, PERF_FLAG(NEEDS_KERNEL) },
	{ "--weight", 'W', NULL, PERF_FLAG(NEEDS_KERNEL) },
	{ "--transaction", 0, NULL, PERF_FLAG(NEEDS_KERNEL) },
	{ "--stat", 's', NULL, PERF_FLAG(NEEDS_KERNEL) },
	{ "--clockid", 'k', "VALUE", PERF_FLAG(NEEDS_KERNEL) },
	{ "--no-inherit", 'i', NULL, PERF_FLAG(NEEDS_KERNEL) },
	{ "--realtime", 'r', "VALUE", PERF_FLAG(NEEDS_KERNEL) },
	{ "-z", 'z', NULL, PERF_FLAG(NEEDS_KERNEL) },
	{ "--filter", 0, "VALUE", PERF_FLAG(NEEDS_KERNEL) },
	{ "--switch-events", 0, NULL, PERF_FLAG(NEEDS_KERNEL) },
	{ "--sample-cpu", 0, NULL, PERF_FLAG(NEEDS_KERNEL) },
	{ "--phys-data", 0, NULL, PERF_FLAG(NEEDS_KERNEL) },
	{ "--namespaces", 0, NULL, PERF_FLAG(NEEDS_KERNEL) },
	{ "--all-kernel", 0, NULL, PERF_FLAG(NEEDS_KERNEL) },
	{ "--user-callchains", 0, NULL, PERF_FLAG(NEEDS_KERNEL) },
	{ "--kernel-callchains", 0, NULL, PERF_FLAG(NEEDS_KERNEL) },
	{ "--kcore", 0, NULL, PERF_FLAG(NEEDS_KERNEL) },
	{ "--threads", 0, NULL, PERF_FLAG(NEEDS_KERNEL) },
	{ "--max-size", 0, "VALUE", PERF_FLAG(NEEDS_KERNEL) },
	{ "--snapshot", 'S', "VALUE", PERF_FLAG(NEEDS_KERNEL), .value_is_optional = true,
	  .is_later = true },
	{ "--aux-sample", 0, "VALUE", PERF_FLAG(NEEDS_KERNEL), .value_is_optional = true,
	  .is_later = true },
	{ "--switch-output", 0, "VALUE", PERF_FLAG(NEEDS_KERNEL), .value_is_optional = true,
	  .is_later = true },
	{ "--control", 0, "VALUE", PERF_FLAG(NEEDS_KERNEL), .is_later = true },
	{ "--overwrite", 0, NULL, PERF_FLAG(NEEDS_KERNEL), .is_later = true },
	{},
};

void record_options__init(struct record_options *options, char **argv)
{
	/* argv starts at the subcommand's name, and the program's name stands before that. */
	*options = (struct record_options){ .output = "perf.data",
					    .command_line = (const char *const *)argv - 1 };
}

int record_options__set_command(struct record_options *options, const struct command *command,
				const struct operands *operands)
{
	options->command = operands->words;
	if (!options->command[0] && !options->attaches)
		return command__misuse(command, "no command to record");
	if (options->names_language && !options->command[0])
		return command__misuse(command, "--language needs a command to run");
	if (options->core && !options->command[0])
		return command__misuse(command, "--core needs a command to run");
	if (options->core && perf_flags__have(options, "--switch-output"))
		return command__misuse(
			command,
			"a core holds one recording, so --core does not go with --switch-output");
	if (options->watch_roles & SITE_TRIGGER && !options->last)
		options->last = DEFAULT_TRIGGER_LAST;
	if (options->core && !options->last)
		options->last = DEFAULT_LAST;
	return STATUS_DONE;
}

void record_options__free(struct record_options *options)
{
	vector__free(&options->pids);
	vector__free(&options->events);
	vector__free(&options->marker_files);
	vector__free(&options->watches);
	vector__free(&options->perf_flags);
	arena__free(&options->joined_flags);
}
