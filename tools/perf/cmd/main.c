// SPDX-License-Identifier: GPL-2.0-or-later
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "base/install.h"
#include "base/proc.h"
#include "cmd/commands.h"
#include "cmd/complete.h"
#include "cmd/help.h"
#include "cmd/man_page.h"

static const struct command *const commands[] = {
	&run_command,
	&record_command,
	&export_command,
	&script_command,
	&query_command,
	&report_command,
	&view_command,
	&crash_command,
	&mark_command,
	&profile_command,
	NULL,
};

static const struct command *find_command(const char *name)
{
	for (size_t i = 0; commands[i]; i++)
		if (!strcmp(commands[i]->name, name))
			return commands[i];
	notice("'%s' is not a command; see 'perf-db --help'", name);
	return NULL;
}

/* "perf db" runs us as its child and forwards no signals, so killing it would leave us running. */
static void end_with_perf(void)
{
	char name[32];

	proc__read_line(name, sizeof(name), "/proc/%d/comm", getppid());
	if (!strcmp(name, "perf"))
		prctl(PR_SET_PDEATHSIG, SIGTERM);
}

/* Prints the help or the man page of the command @name, or of perf-db itself for NULL. */
static int document(const char *name, bool as_man_page)
{
	const struct command *command = name ? find_command(name) : NULL;

	if (name && !command)
		return STATUS_USAGE;
	if (command && as_man_page)
		man_page__print(command);
	else if (command)
		help__print(command);
	else if (as_man_page)
		man_page__print_overview(commands);
	else
		help__print_overview(stdout, commands);
	return STATUS_DONE;
}

static int dispatch(int argc, char **argv)
{
	const struct command *command;

	if (!argc) {
		help__print_overview(stderr, commands);
		return STATUS_USAGE;
	}
	if (!strcmp(argv[0], "--version") || !strcmp(argv[0], "version")) {
		puts("perf-db " PERF_DB_VERSION);
		return STATUS_DONE;
	}
	if (!strcmp(argv[0], "--help") || !strcmp(argv[0], "-h") || !strcmp(argv[0], "help"))
		return document(argv[1], false);
	/* These two serve the scripts in packaging/. */
	if (!strcmp(argv[0], "--man"))
		return document(argv[1], true);
	if (!strcmp(argv[0], "--complete")) {
		complete__print(commands, argc - 1, argv + 1);
		return STATUS_DONE;
	}

	command = find_command(argv[0]);
	if (!command)
		return STATUS_USAGE;
	/* Ctrl-C kills perf too, but a recorded program may catch it and go on. */
	if (command != &run_command && command != &record_command)
		end_with_perf();
	return command->main(argc, argv);
}

int main(int argc, char **argv)
{
	return command__finish(dispatch(argc - 1, argv + 1));
}
