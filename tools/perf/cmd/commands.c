// SPDX-License-Identifier: GPL-2.0-or-later
#include "cmd/commands.h"

#include <ctype.h>
#include <getopt.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/interrupt.h"

#define LARGEST_AMOUNT 1e18

int command__help(const struct command *command)
{
	fputs(command->help, stdout);
	return STATUS_DONE;
}

int command__misuse(const struct command *command, const char *format, ...)
{
	char message[1024];
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(message, sizeof(message), format, arguments);
	va_end(arguments);
	notice("%s; see 'perf-db %s --help'", message, command->name);
	return STATUS_USAGE;
}

int command__bad_option(const struct command *command, int found, char **argv)
{
	const char *word = argv[optind - 1];

	if (found == ':')
		return command__misuse(command, "option '%s' needs a value", word);
	if (optopt > 0 && optopt < 128 && strncmp(word, "--", 2) != 0)
		return command__misuse(command, "unknown option '-%c'", optopt);
	return command__misuse(command, "unknown option '%s'", word);
}

int command__bad_value(const struct command *command, const char *option, const char *wanted)
{
	return command__misuse(command, "%s takes %s, not '%s'", option, wanted, optarg);
}

int command__positive(const struct command *command, const char *option, uint32_t most,
		      uint32_t *value)
{
	unsigned long long number;

	if (command__number(optarg, 1, most, &number))
		return command__misuse(command, "%s takes a number from 1 to %u, not '%s'", option,
				       most, optarg);
	*value = number;
	return STATUS_DONE;
}

int command__fail(const struct error *error, int code)
{
	if (interrupted()) {
		notice("stopped by SIG%s", sigabbrev_np(interrupted()));
		return 128 + interrupted();
	}
	notice("%s", error__message(error, code));
	return STATUS_FAILED;
}

int command__finish(int status)
{
	if ((fflush(stdout) || ferror(stdout)) && status == STATUS_DONE) {
		notice("standard output: %s", strerror(errno ?: EIO));
		return STATUS_FAILED;
	}
	return status;
}

int command__number(const char *text, unsigned long long least, unsigned long long most,
		    unsigned long long *number)
{
	char *end;

	errno = 0;
	*number = strtoull(text, &end, 10);
	if (!isdigit((unsigned char)*text) || *end || errno || *number < least || *number > most)
		return -EINVAL;
	return 0;
}

int command__count_or_time(const char *text, int64_t *amount, bool *is_time)
{
	static const struct {
		const char *name;
		double scale;
	} units[] = { { "", 1 }, { "ns", 1 }, { "us", 1e3 }, { "ms", 1e6 }, { "s", 1e9 } };
	char *unit;
	double number = strtod(text, &unit);

	for (size_t i = 0; unit != text && i < ARRAY_SIZE(units); i++) {
		double scaled = number * units[i].scale;

		if (!strcmp(unit, units[i].name) && scaled >= 0 && scaled <= LARGEST_AMOUNT) {
			*amount = (int64_t)(scaled + 0.5);
			*is_time = *unit;
			return 0;
		}
	}
	return -EINVAL;
}
