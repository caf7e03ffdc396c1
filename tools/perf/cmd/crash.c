// SPDX-License-Identifier: GPL-2.0-or-later
#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>

#include "abi/notes.h"
#include "base/text.h"
#include "cmd/crash_trace.h"
#include "cmd/input.h"

#define DEFAULT_BRANCHES 20
#define MAX_BRANCHES 10000000
/* Of a deeper stack, only this many frames at each end are shown. */
#define FRAMES_AT_EACH_END 32

static void print_place(struct location at, uint64_t ip)
{
	if (!at.symbol) {
		printf("0x%" PRIx64 " (not mapped)", ip);
	} else if (at.symbol->kind == SYMBOL_UNKNOWN) {
		text__print(stdout, at.symbol->dso->short_name);
		printf("+%#" PRIx64, at.offset);
	} else {
		text__print(stdout, at.symbol->name);
		if (at.offset)
			printf("+%#" PRIx64, at.offset);
	}
}

static void print_source(struct location at)
{
	struct source_line source = location__source_line(at);

	if (source.file) {
		fputs(" at ", stdout);
		/* A relative path is relative to wherever the library was built. */
		text__print(stdout, source.file[0] == '/' ? source.file : basename(source.file));
		printf(":%u", source.line);
	} else if (at.symbol && !at.symbol->unnamed) {
		fputs(" in ", stdout);
		text__print(stdout, at.symbol->dso->short_name);
	}
}

static void print_cause(const struct crash *crash)
{
	bool is_fault = crash->signal == SIGSEGV || crash->signal == SIGBUS ||
			crash->signal == SIGILL || crash->signal == SIGFPE;

	text__print(stdout, crash->thread->comm->name);
	printf(" (pid %d, thread %d) died of SIG%s: %s\n", crash->thread->pid, crash->thread->tid,
	       sigabbrev_np(crash->signal) ?: "?", sigdescr_np(crash->signal) ?: "unknown signal");
	if (is_fault)
		printf("Fault address: 0x%" PRIx64 "\n", crash->address);
	fputs("Instruction:   ", stdout);
	print_place(crash->at, crash->ip);
	print_source(crash->at);
	putchar('\n');
}

static void print_frame(const struct crash_trace *trace, const struct crash *crash, size_t depth)
{
	const struct call *call = &trace->stack.items[depth];
	struct location at = depth ? call[-1].site : crash->at;

	printf("  #%-3zu ", depth);
	/* After a wild return, the flow is no longer in the function that is on top. */
	if (!at.symbol || at.symbol->function != call->path->symbol)
		at = (struct location){ call->path->symbol, 0 };
	if (at.symbol && at.symbol->kind != SYMBOL_UNKNOWN)
		text__print(stdout, at.symbol->name);
	else
		print_place(at, call->path->ip);
	print_source(at);
	if (call->flags & CALL_IS_JUMP)
		fputs(" (tail call)", stdout);
	putchar('\n');
}

static void print_stack(const struct crash_trace *trace, const struct crash *crash)
{
	size_t count = trace->stack.count;

	puts("\nCall stack as the trace shows it, innermost first:");
	for (size_t depth = 0; depth < count; depth++) {
		if (depth == FRAMES_AT_EACH_END && count > depth + FRAMES_AT_EACH_END + 1) {
			printf("       ... %zu more frames ...\n",
			       count - depth - FRAMES_AT_EACH_END);
			depth = count - FRAMES_AT_EACH_END;
		}
		print_frame(trace, crash, depth);
	}
}

static const char *kind_of(uint32_t flags)
{
	if (flags & BRANCH_TX_ABORT)
		return "abort";
	if (flags & BRANCH_SYSCALL)
		return flags & BRANCH_CALL ? "syscall" : "sysret";
	if (flags & (BRANCH_INTERRUPT | BRANCH_ASYNC))
		return flags & BRANCH_RETURN ? "iret" : "int";
	if (flags & (BRANCH_CALL | BRANCH_RETURN))
		return flags & BRANCH_CALL ? "call" : "return";
	return flags & BRANCH_CONDITIONAL ? "if" : "jump";
}

static void print_branches(const struct crash_trace *trace)
{
	uint64_t shown = min(trace->branch_count, trace->ring_size);

	printf("\nThe last %" PRIu64 " of %" PRIu64 " branches, newest last:\n", shown,
	       trace->branch_count);
	for (uint64_t i = trace->branch_count - shown; i < trace->branch_count; i++) {
		const struct last_branch *branch = &trace->ring[i % trace->ring_size];

		printf("  %-8s", kind_of(branch->flags));
		print_place(branch->source, branch->from);
		print_source(branch->source);
		if (branch->to || !(branch->flags & (BRANCH_SYSCALL | BRANCH_INTERRUPT))) {
			fputs(" -> ", stdout);
			print_place(branch->target, branch->to);
		}
		putchar('\n');
	}
}

static int explain(struct input *input, size_t branch_count)
{
	const struct note *tid = recording__note(input->recording, NOTE_CRASH_TID);
	const struct crash *crash = NULL;
	struct crash_trace trace = { 0 };
	int result = 0;

	input->options.calls = true;
	if (tid) {
		int32_t number = (int32_t)strtol(tid->value, NULL, 0);

		result = input__start(input, "b");
		if (!result)
			result = crash_trace__collect(&trace, input->session, number, branch_count);
		crash = result ? NULL : session__crash(input->session);
	}
	if (crash) {
		print_cause(crash);
		print_stack(&trace, crash);
		print_branches(&trace);
	} else if (!result) {
		result = error__set(
			&input->error, -EINVAL,
			"%s: it records no crash; 'perf-db record --core FILE -- CMD' saves one",
			input->path);
	}
	crash_trace__free(&trace);
	return result;
}

static int crash_main(int argc, char **argv)
{
	static const struct option options[] = {
		INPUT_LONG_OPTIONS,
		{ "branches", required_argument, NULL, 'n' },
		{ "help", no_argument, NULL, 'h' },
		{ 0 },
	};
	uint32_t branch_count = DEFAULT_BRANCHES;
	struct input input;
	int found, status = STATUS_DONE;

	input__init(&input);
	while (!status && (found = getopt_long(argc, argv, ":" INPUT_SHORT_OPTIONS "n:h", options,
					       NULL)) != -1) {
		if (found == 'h')
			return command__help(&crash_command);
		if (found == 'n')
			status = command__positive(&crash_command, "--branches", MAX_BRANCHES,
						   &branch_count);
		else
			status = input__option(&input, &crash_command, found, argv);
	}
	if (status)
		return status;
	if (!input.path && optind < argc)
		input.path = argv[optind++];
	if (!input.path || optind < argc)
		return command__misuse(&crash_command, "name one core file");
	return input__finish(&input, input__open(&input) ?: explain(&input, branch_count));
}

const struct command crash_command = {
	.name = "crash",
	.summary = "show how a crashed program got there",
	.help = "usage: perf-db crash [OPTION...] CORE\n\n"
		"Prints the signal, the fault address, the call stack as the trace shows it, and\n"
		"the last branches. CORE comes from 'perf-db record --core', or from a kernel\n"
		"with perf-db's patches. A recording of a program that crashed will do too.\n\n"
		"Options:\n"
		"  -n, --branches N      how many branches to show (20)\n" BINARIES_HELP "\n"
		"Examples:\n"
		"  perf-db record --last 100000 --core core -- ./server\n"
		"  perf-db crash core\n",
	.main = crash_main,
};
