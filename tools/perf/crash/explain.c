// SPDX-License-Identifier: GPL-2.0-or-later
#include "crash/explain.h"

#include <inttypes.h>
#include <signal.h>
#include <string.h>

#include "abi/notes.h"
#include "base/text.h"
#include "crash/place.h"
#include "crash/stacks.h"

static void print_cause(FILE *out, const struct crash *crash)
{
	bool is_fault = crash->signal == SIGSEGV || crash->signal == SIGBUS ||
			crash->signal == SIGILL || crash->signal == SIGFPE;

	text__print(out, crash->thread->comm->name);
	fprintf(out, " (pid %d, thread %d) died of SIG%s: %s\n", crash->thread->pid,
		crash->thread->tid, sigabbrev_np(crash->signal) ?: "?",
		sigdescr_np(crash->signal) ?: "unknown signal");
	if (is_fault)
		fprintf(out, "Fault address: 0x%" PRIx64 "\n", crash->address);
	fputs("Instruction:   ", out);
	place__print(out, crash->at, crash->ip);
	place__print_source(out, crash->at);
	fputc('\n', out);
}

static const char *branch_kind(uint32_t flags)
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

static void print_branches(FILE *out, const struct crash_history *history)
{
	uint64_t first = history->entry_count - min(history->entry_count, history->ring_size);
	uint64_t shown = 0;

	for (uint64_t i = first; i < history->entry_count; i++)
		shown += history->ring[i % history->ring_size].repeats;
	fprintf(out, "\nThe last %" PRIu64 " of %" PRIu64 " branches, newest last:\n", shown,
		history->branch_count);
	for (uint64_t i = first; i < history->entry_count; i++) {
		const struct last_branch *branch = &history->ring[i % history->ring_size];

		fprintf(out, "  %-8s", branch_kind(branch->flags));
		place__print(out, branch->source, branch->from);
		place__print_source(out, branch->source);
		if (branch->to || !(branch->flags & (BRANCH_SYSCALL | BRANCH_INTERRUPT))) {
			fputs(" -> ", out);
			place__print(out, branch->target, branch->to);
		}
		if (branch->repeats > 1)
			fprintf(out, " ×%" PRIu64, branch->repeats);
		fputc('\n', out);
	}
}

static int no_crash(const struct recording *recording, struct error *error)
{
	const struct recording_info *info = recording__info(recording);

	/* The crash is described at the very end of a recording, so a cut loses that first. */
	if (info->damage)
		return error__set(
			error, -ENODATA,
			"%s: %s; if it recorded a crash, that part is lost, but 'perf-db export' "
			"reads the rest",
			info->path, info->damage);
	return error__set(error, -EINVAL,
			  "%s: it records no crash; 'perf-db record --core FILE -- CMD' saves one",
			  info->path);
}

int crash__require(const struct recording *recording, struct error *error)
{
	return recording__note(recording, NOTE_CRASH_TID) ? 0 : no_crash(recording, error);
}

int crash__explain(struct session *session, size_t branch_count, FILE *out, struct error *error)
{
	const struct recording *recording = session__recording(session);
	const struct note *tid = recording__note(recording, NOTE_CRASH_TID);
	struct crash_history history;
	core_stacks real = { 0 };
	const struct crash *crash;
	int err;

	if (!tid)
		return no_crash(recording, error);
	err = crash_history__collect(&history, session, (int32_t)strtol(tid->value, NULL, 0),
				     branch_count);
	if (err)
		goto free_history;
	crash = session__crash(session);
	if (!crash) {
		err = no_crash(recording, error);
		goto free_history;
	}
	err = core_stacks__read(&real, recording__info(recording)->path, crash->thread);
	if (err)
		goto free_history;
	print_cause(out, crash);
	stacks__print_crashed(out, &history, crash, &real);
	stacks__print_others(out, crash, &real);
	print_branches(out, &history);
free_history:
	core_stacks__free(&real);
	crash_history__free(&history);
	return err;
}
