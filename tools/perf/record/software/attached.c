// SPDX-License-Identifier: GPL-2.0-or-later
#include "record/software/attached.h"

#include <unistd.h>

#include "abi/remark.h"
#include "record/software/thread_records.h"
#include "record/software/tracee_thread.h"

void attached__adopt(struct tracee *tracee, int socket, const struct found_process *found)
{
	close(tracee->socket);
	tracee->socket = socket;
	found_process__free(&tracee->found);
	tracee->found = *found;
	tracee->generates_code |= found->has_generated_code;
}

int attached__follow_exec(struct tracee_thread *thread, const char *path,
			  struct engine_answer answer)
{
	struct tracee *tracee = thread->tracee;
	const struct keeper *keeper = &tracee->software->keeper;
	struct found_process found = { 0 };
	struct error why = { 0 };
	int socket = keeper__watch_exec(keeper, tracee->pid, thread->own_tid, &why);

	channel__answer(tracee->socket, answer, -1);
	if (!socket)
		socket = keeper__attach_after_exec(keeper, &found, &why);
	if (socket >= 0) {
		attached__adopt(tracee, socket, &found);
		return 0;
	}
	found_process__free(&found);
	if (socket == -ENOEXEC || socket == -ESRCH)
		return 0;
	warning("cannot attach to %s: %s", path, error__message(&why, socket));
	free(thread->untraced_path);
	thread->untraced_path = strdup(path);
	thread->obstacle = OBSTACLE_ATTACHED;
	return thread->untraced_path ? 0 : -ENOMEM;
}

void attached__add_file(struct tracee *tracee, struct question *question)
{
	struct engine_mapping mapping;

	if (question->message.header.type != ENGINE_MAP || question->fd >= 0)
		return;
	memcpy(&mapping, question->message.payload, sizeof(mapping));
	vector__for_each(file, &tracee->found.files) {
		if (file->address == mapping.start) {
			question->fd = file->fd;
			file->fd = -1;
		}
	}
}

static void describe_thread(struct tracee *tracee, const struct found_thread *found, uint64_t time)
{
	struct tracee_thread *thread = tracee__find_thread(tracee, found->own_tid);

	if (!thread)
		return;
	if (thread->tid != tracee->pid)
		tracee_thread__emit(thread, time,
				    (struct record){ .kind = RECORD_COMM,
						     .comm.name = found->name });
	/* With --only, the roots are the calls of its function. */
	if (found->frame_count > 1 && !(tracee->software->options->watch_roles & SITE_ONLY))
		tracee_thread__remark(thread, time, REMARK_OPEN_CALLS, found->frames,
				      found->frame_count * sizeof(*found->frames));
}

void attached__note_question(struct tracee *tracee, const struct question *question)
{
	const struct engine_message *header = &question->message.header;
	struct found_process *found = &tracee->found;

	if (!found->threads.count)
		return;
	found->mappings_left -= header->type == ENGINE_MAP;
	if (found->mappings_left || tracee->threads.count != found->threads.count)
		return;
	vector__for_each(thread, &found->threads)
		describe_thread(tracee, thread,
				max(tracee__time_of(tracee, header), tracee->mapped_at + 1));
	found_process__free(found);
}
