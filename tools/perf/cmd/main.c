// SPDX-License-Identifier: GPL-2.0-or-later
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "base/install.h"
#include "cmd/commands.h"

static const struct command *const commands[] = {
	&run_command,	 &record_command, &export_command, &script_command,  &query_command,
	&report_command, &crash_command,  &mark_command,   &profile_command,
};

static void print_overview(FILE *out)
{
	fputs("usage: perf-db COMMAND [ARG...]\n\n"
	      "Record every branch that a program takes, and ask questions about it in SQL.\n\n",
	      out);
	for (size_t i = 0; i < ARRAY_SIZE(commands); i++)
		fprintf(out, "  %-9s%s\n", commands[i]->name, commands[i]->summary);
	fputs("\nStart with 'perf-db run -- PROGRAM'. 'perf-db COMMAND --help' has examples.\n",
	      out);
}

static const struct command *find_command(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(commands); i++)
		if (!strcmp(commands[i]->name, name))
			return commands[i];
	notice("'%s' is not a command; see 'perf-db --help'", name);
	return NULL;
}

/* "perf db" runs us as its child and passes no signal on, so "kill $!" would leave us behind. */
static void end_with_perf(void)
{
	char path[32], name[32] = "";
	FILE *file;

	snprintf(path, sizeof(path), "/proc/%d/comm", getppid());
	file = fopen(path, "re");
	if (!file)
		return;
	if (fgets(name, sizeof(name), file) && !strcmp(name, "perf\n"))
		prctl(PR_SET_PDEATHSIG, SIGTERM);
	fclose(file);
}

static int dispatch(int argc, char **argv)
{
	const struct command *command;

	if (!argc) {
		print_overview(stderr);
		return STATUS_USAGE;
	}
	if (!strcmp(argv[0], "--version") || !strcmp(argv[0], "version")) {
		puts("perf-db " PERF_DB_VERSION);
		return STATUS_DONE;
	}
	if (!strcmp(argv[0], "--help") || !strcmp(argv[0], "-h") || !strcmp(argv[0], "help")) {
		if (argc == 1) {
			print_overview(stdout);
			return STATUS_DONE;
		}
		command = find_command(argv[1]);
		return command ? command__help(command) : STATUS_USAGE;
	}
	command = find_command(argv[0]);
	/* Ctrl-C kills perf too, and a recorded program may want to outlive that. */
	if (command != &run_command && command != &record_command)
		end_with_perf();
	return command ? command->main(argc, argv) : STATUS_USAGE;
}

int main(int argc, char **argv)
{
	return command__finish(dispatch(argc - 1, argv + 1));
}
