// SPDX-License-Identifier: GPL-2.0-or-later
#include "text/sideband_lines.h"

#include <inttypes.h>
#include <sys/mman.h>
#include <sys/sysmacros.h>

#include "base/text.h"

bool sideband_choice__has(const struct sideband_choice *choice, const struct record *record)
{
	switch (record->kind) {
	case RECORD_MMAP:
		return choice->mmaps;
	case RECORD_COMM:
	case RECORD_FORK:
	case RECORD_EXIT:
		return choice->tasks;
	case RECORD_SWITCH:
		return choice->switches;
	case RECORD_LOST:
		return choice->losses;
	default:
		return false;
	}
}

static const char *misc_letters(const struct record *record)
{
	if (record->kind == RECORD_MMAP && record->misc & PERF_RECORD_MISC_MMAP_DATA)
		return "M";
	if (record->kind == RECORD_COMM && record->comm.exec)
		return "E";
	if (record->kind == RECORD_SWITCH && record->context_switch.out)
		return record->context_switch.preempted ? "Sp" : "S";
	return "";
}

/* The name that the thread has once the record has taken effect; NULL if it has none. */
static const char *comm_after(struct session *session, const struct record *record)
{
	const struct thread *thread;

	if (record->kind == RECORD_COMM)
		return record->comm.name;
	if (record->kind != RECORD_FORK) {
		thread = session__find_thread(session, record, record->tid);
		return thread ? thread->comm->name : NULL;
	}
	/* A name that is only ":TID" is not inherited. */
	thread = session__find_thread(session, record, record->task.parent_tid);
	return thread && thread->comm->name[0] != ':' ? thread->comm->name : NULL;
}

static void print_start(struct text_output *output, struct session *session,
			const struct record *record)
{
	bool has_writer = record->event->attr.sample_id_all;
	struct line_start start = {
		.comm = comm_after(session, record),
		.pid = has_writer ? record->writer_pid : record->pid,
		.tid = has_writer ? record->writer_tid : record->tid,
		.cpu = has_writer ? record->cpu : 0,
		.cpumode = record->misc,
		.misc_letters = misc_letters(record),
		.time = record->time,
	};
	char number[16];

	snprintf(number, sizeof(number), ":%d", record->tid);
	if (!start.comm)
		start.comm = record->tid ? number : "swapper";
	line_start__print(output, record->event, columns__of_event(output->columns, record->event),
			  &start);
}

static void print_mmap(FILE *out, const struct record *record)
{
	uint32_t prot = record->mmap.prot;
	char id[BUILD_ID_TEXT_SIZE];

	fprintf(out, "MMAP%s %d/%d: [%#" PRIx64 "(%#" PRIx64 ") @ %#" PRIx64,
		record->mmap.is_mmap2 ? "2" : "", record->pid, record->tid, record->mmap.start,
		record->mmap.size, record->mmap.offset);
	if (!record->mmap.is_mmap2) {
		fprintf(out, "]: %c ", prot & PROT_EXEC ? 'x' : 'r');
	} else {
		if (record->misc & PERF_RECORD_MISC_MMAP_BUILD_ID)
			fprintf(out, " <%s>", build_id__format(&record->mmap.build_id, id));
		else
			fprintf(out, " %02x:%02x %" PRIu64 " %" PRIu64, major(record->mmap.device),
				minor(record->mmap.device), record->mmap.inode,
				record->mmap.inode_generation);
		fprintf(out, "]: %c%c%c%c ", prot & PROT_READ ? 'r' : '-',
			prot & PROT_WRITE ? 'w' : '-', prot & PROT_EXEC ? 'x' : '-',
			record->mmap.is_shared ? 's' : 'p');
	}
	text__print(out, record->mmap.path);
}

static void print_switch(FILE *out, const struct record *record)
{
	const char *direction = "IN";

	if (record->context_switch.out)
		direction = record->context_switch.preempted ? "OUT preempt" : "OUT";
	fprintf(out, "SWITCH%s %-11s", record->context_switch.cpu_wide ? "_CPU_WIDE" : "",
		direction);
	if (record->context_switch.cpu_wide)
		fprintf(out, "  %s pid/tid: %5d/%-5d", record->context_switch.out ? "next" : "prev",
			record->context_switch.other_pid, record->context_switch.other_tid);
}

void sideband_line__print(struct text_output *output, struct session *session,
			  const struct record *record)
{
	FILE *out = output->out;

	if (record->event)
		print_start(output, session, record);
	fputs("PERF_RECORD_", out);
	switch (record->kind) {
	case RECORD_MMAP:
		print_mmap(out, record);
		break;
	case RECORD_COMM:
		fprintf(out, "COMM%s: ", record->comm.exec ? " exec" : "");
		text__print(out, record->comm.name);
		fprintf(out, ":%d/%d", record->pid, record->tid);
		break;
	case RECORD_SWITCH:
		print_switch(out, record);
		break;
	case RECORD_LOST:
		fprintf(out, "LOST lost %" PRIu64, record->lost.count);
		break;
	default:
		fprintf(out, "%s(%d:%d):(%d:%d)", record->kind == RECORD_FORK ? "FORK" : "EXIT",
			record->pid, record->tid, record->task.parent_pid, record->task.parent_tid);
	}
}
