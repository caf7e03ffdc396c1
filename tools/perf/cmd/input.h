/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The options and steps that every subcommand which reads a recording shares. */
#pragma once

#include <getopt.h>

#include "cmd/commands.h"
#include "session/session.h"

#define MAX_JOBS 256

struct input {
	const char *path; /* NULL for the default: perf.data, or else a pipe on standard input */
	struct session_options options;
	struct recording *recording; /* NULL until input__open() */
	struct session *session; /* NULL until input__start() */
	struct error error;
};

/* These groups fill a struct input. */
extern const struct option_spec input_options[]; /* -i, -j, --itrace */
extern const struct option_spec binaries_options[]; /* where to look for binaries */
/* Fills a struct itrace_options. */
int input__take_itrace(const struct option_value *value);

enum input_option {
	OPTION_ITRACE = 0x100,
	OPTION_NO_ITRACE,
	OPTION_SYMFS,
	OPTION_KALLSYMS,
	OPTION_AFTER_INPUT,
};

/* clang-format off */
#define INPUT_SHORT_OPTIONS "i:j:k:"
#define INPUT_LONG_OPTIONS \
	{ "input", required_argument, NULL, 'i' }, \
	{ "jobs", required_argument, NULL, 'j' }, \
	{ "vmlinux", required_argument, NULL, 'k' }, \
	{ "itrace", optional_argument, NULL, OPTION_ITRACE }, \
	{ "no-itrace", no_argument, NULL, OPTION_NO_ITRACE }, \
	{ "symfs", required_argument, NULL, OPTION_SYMFS }, \
	{ "kallsyms", required_argument, NULL, OPTION_KALLSYMS }
#define INPUT_HELP \
	"  -i, --input FILE      a perf.data, a core file, or - for a pipe (perf.data)\n" \
	"  -j, --jobs N          threads to use (all cores)\n" \
	"      --itrace=LETTERS  what to make from a branch trace: b branches, c calls,\n" \
	"                        r returns, x transactions, w ptwrites, p power events,\n" \
	"                        e errors, iN[i|ns|us|ms] an instruction in each period\n" \
	"      --no-itrace       leave branch traces undecoded\n" \
	BINARIES_HELP
#define BINARIES_HELP \
	"      --symfs DIR       look for binaries under DIR\n" \
	"  -k, --vmlinux FILE    the kernel's image\n" \
	"      --kallsyms FILE   the kernel's symbols\n"
/* clang-format on */

void input__init(struct input *input);
/* Takes what getopt_long() returned and the command does not know itself. Returns a status. */
int input__option(struct input *input, const struct command *command, int found, char **argv);
/* Catches interrupts, and opens the recording. */
int input__open(struct input *input);
/* Makes the session. @default_itrace applies unless the user chose. */
int input__start(struct input *input, const char *default_itrace);
/* Frees everything, says what went wrong, and returns the exit status for @err. */
int input__finish(struct input *input, int err);
