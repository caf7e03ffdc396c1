// SPDX-License-Identifier: GPL-2.0-or-later
#include "cmd/record_options.h"

#include <stdio.h>
#include <string.h>

#define LAST_MAX (1ULL << 32)
#define OWN_OPTIONS_MAX 64

enum {
	OPTION_ENGINE = RECORD_FIRST_OPTION,
	OPTION_LAST,
	OPTION_CORE,
	OPTION_COUNTERS,
	OPTION_MARKERS_IN,
	OPTION_FIRST_PERF_FLAG,
};

static const struct option shared_options[] = {
	{ "event", required_argument, NULL, 'e' },
	{ "engine", required_argument, NULL, OPTION_ENGINE },
	{ "last", required_argument, NULL, OPTION_LAST },
	{ "core", required_argument, NULL, OPTION_CORE },
	{ "counters", required_argument, NULL, OPTION_COUNTERS },
	{ "markers-in", required_argument, NULL, OPTION_MARKERS_IN },
	{ "no-buildid-cache", no_argument, NULL, 'N' },
	{ "quiet", no_argument, NULL, 'q' },
	{ "help", no_argument, NULL, 'h' },
};

enum flag_effect {
	NEEDS_KERNEL,
	HARMLESS, /* the software engine has no use for it, and loses nothing */
	SIZES_RING,
	SAMPLES,
	ATTACHES,
};

struct perf_flag {
	const char *spelling; /* as perf gets it */
	char letter;
	bool has_value;
	enum flag_effect effect;
};

static const struct perf_flag perf_flags[] = {
	{ "--freq", 'F', true, SAMPLES },
	{ "--count", 'c', true, SAMPLES },
	{ "--pid", 'p', true, ATTACHES },
	{ "--tid", 't', true, ATTACHES },
	{ "--uid", 'u', true, ATTACHES },
	{ "--all-cpus", 'a', false, ATTACHES },
	{ "--cpu", 'C', true, ATTACHES },
	{ "--cgroup", 'G', true, ATTACHES },
	{ "--mmap-pages", 'm', true, SIZES_RING },
	{ "-g", 'g', false, HARMLESS },
	{ "--call-graph", 0, true, HARMLESS },
	{ "--per-thread", 0, false, HARMLESS },
	{ "--timestamp", 'T', false, HARMLESS },
	{ "--period", 'P', false, HARMLESS },
	{ "--raw-samples", 'R', false, HARMLESS },
	{ "--all-user", 0, false, HARMLESS },
	{ "--buildid-all", 0, false, HARMLESS },
	{ "--buildid-mmap", 0, false, HARMLESS },
	{ "--no-buildid", 'B', false, HARMLESS },
	{ "--no-bpf-event", 0, false, HARMLESS },
	{ "--verbose", 'v', false, HARMLESS },
	{ "--branch-any", 'b', false, NEEDS_KERNEL },
	{ "--branch-filter", 'j', true, NEEDS_KERNEL },
	{ "--data", 'd', false, NEEDS_KERNEL },
	{ "--weight", 'W', false, NEEDS_KERNEL },
	{ "--transaction", 0, false, NEEDS_KERNEL },
	{ "--stat", 's', false, NEEDS_KERNEL },
	{ "--delay", 'D', true, NEEDS_KERNEL },
	{ "--clockid", 'k', true, NEEDS_KERNEL },
	{ "--no-inherit", 'i', false, NEEDS_KERNEL },
	{ "--realtime", 'r', true, NEEDS_KERNEL },
	{ "-z", 'z', false, NEEDS_KERNEL },
	{ "--filter", 0, true, NEEDS_KERNEL },
	{ "--switch-events", 0, false, NEEDS_KERNEL },
	{ "--sample-cpu", 0, false, NEEDS_KERNEL },
	{ "--phys-data", 0, false, NEEDS_KERNEL },
	{ "--namespaces", 0, false, NEEDS_KERNEL },
	{ "--all-kernel", 0, false, NEEDS_KERNEL },
	{ "--user-callchains", 0, false, NEEDS_KERNEL },
	{ "--kernel-callchains", 0, false, NEEDS_KERNEL },
	{ "--kcore", 0, false, NEEDS_KERNEL },
	{ "--threads", 0, false, NEEDS_KERNEL },
	{ "--max-size", 0, true, NEEDS_KERNEL },
};

struct option_tables {
	char letters[2 * (ARRAY_SIZE(perf_flags) + OWN_OPTIONS_MAX) + 16];
	struct option names[ARRAY_SIZE(shared_options) + ARRAY_SIZE(perf_flags) + OWN_OPTIONS_MAX];
};

/* getopt takes the first match, so the command's own go first. */
static void build_tables(struct option_tables *tables, const struct own_options *own)
{
	char *letter = tables->letters + sprintf(tables->letters, "+:%se:Nqh", own->short_options);
	struct option *name = tables->names;

	for (const struct option *at = own->long_options; at->name; at++)
		*name++ = *at;
	for (size_t i = 0; i < ARRAY_SIZE(shared_options); i++)
		*name++ = shared_options[i];
	for (size_t i = 0; i < ARRAY_SIZE(perf_flags); i++) {
		const struct perf_flag *flag = &perf_flags[i];

		if (flag->letter)
			letter += sprintf(letter, "%c%s", flag->letter, flag->has_value ? ":" : "");
		if (flag->spelling[1] == '-')
			*name++ = (struct option){ flag->spelling + 2, flag->has_value, NULL,
						   OPTION_FIRST_PERF_FLAG + i };
	}
	*name = (struct option){ 0 };
}

static const struct perf_flag *find_perf_flag(int found)
{
	for (size_t i = 0; i < ARRAY_SIZE(perf_flags); i++)
		if (found == perf_flags[i].letter || found == OPTION_FIRST_PERF_FLAG + (int)i)
			return &perf_flags[i];
	return NULL;
}

static int append(struct words *words, const char *word)
{
	return vector__push(words, word) ? command__fail(&(struct error){ 0 }, -ENOMEM) :
					   STATUS_DONE;
}

static int take_perf_flag(struct record_options *options, const struct perf_flag *flag)
{
	options->samples |= flag->effect == SAMPLES;
	options->attaches |= flag->effect == ATTACHES;
	options->sizes_ring |= flag->effect == SIZES_RING;
	if (!options->kernel_flag && (flag->effect == NEEDS_KERNEL || flag->effect == SAMPLES))
		options->kernel_flag = flag->spelling;
	return append(&options->perf_flags, flag->spelling) ?:
		       flag->has_value			    ? append(&options->perf_flags, optarg) :
							      STATUS_DONE;
}

static int take_engine(struct record_options *options, const struct command *command)
{
	static const char *const names[] = { [CHOOSE_AUTO] = "auto",
					     [CHOOSE_HARDWARE] = "hardware",
					     [CHOOSE_SOFTWARE] = "software" };

	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		if (!strcmp(optarg, names[i])) {
			options->engine = i;
			return STATUS_DONE;
		}
	return command__misuse(command, "--engine takes auto, hardware or software, not '%s'",
			       optarg);
}

static int take_last(struct record_options *options, const struct command *command)
{
	unsigned long long last;

	if (command__number(optarg, 1, LAST_MAX, &last))
		return command__misuse(command, "--last takes a number from 1 to %llu, not '%s'",
				       LAST_MAX, optarg);
	options->last = last;
	return STATUS_DONE;
}

static int take_option(struct record_options *options, const struct command *command,
		       const struct own_options *own, int found)
{
	const struct perf_flag *flag = find_perf_flag(found);

	if (found < 0x100 && strchr(own->short_options, found))
		return own->take(own->context, found, optarg);
	switch (found) {
	case 'e':
		return append(&options->events, optarg);
	case OPTION_ENGINE:
		return take_engine(options, command);
	case OPTION_LAST:
		return take_last(options, command);
	case OPTION_CORE:
		options->core = optarg;
		return STATUS_DONE;
	case OPTION_COUNTERS:
		options->counters = optarg;
		return STATUS_DONE;
	case OPTION_MARKERS_IN:
		return append(&options->marker_files, optarg);
	case 'N':
		options->no_cache = true;
		return STATUS_DONE;
	case 'q':
		options->quiet = true;
		return STATUS_DONE;
	case 'h':
		command__help(command);
		return STATUS_HELPED;
	default:
		return flag ? take_perf_flag(options, flag) :
			      own->take(own->context, found, optarg);
	}
}

int record_options__parse(struct record_options *options, const struct command *command,
			  const struct own_options *own, int argc, char **argv)
{
	struct option_tables tables;
	int found, status = STATUS_DONE;

	/* Our own name stands before the command's. */
	*options = (struct record_options){ .output = "perf.data",
					    .command_line = (const char *const *)argv - 1 };
	build_tables(&tables, own);
	while (!status &&
	       (found = getopt_long(argc, argv, tables.letters, tables.names, NULL)) != -1)
		status = found == '?' || found == ':' ? command__bad_option(command, found, argv) :
							take_option(options, command, own, found);
	if (status)
		return status;
	options->command = argv + optind;
	if (!options->command[0] && !options->attaches)
		return command__misuse(command, "no command to record");
	if (options->core && !options->command[0])
		return command__misuse(command, "--core needs a command to run");
	if (options->core && !options->last)
		options->last = DEFAULT_LAST;
	return STATUS_DONE;
}

void record_options__free(struct record_options *options)
{
	vector__free(&options->events);
	vector__free(&options->marker_files);
	vector__free(&options->perf_flags);
}
