// SPDX-License-Identifier: GPL-2.0-or-later
#include "session/jit_code.h"

#include <stdio.h>
#include <time.h>

#include "abi/notes.h"
#include "base/jit_dump_file.h"
#include "base/regular_file.h"
#include "base/text.h"

struct found_dump {
	char *path;
	const struct address_space *space;
	char *contents; /* NULL if they are in the recording */
	struct jit_dump dump;
};

static bool is_from_our_engine(const struct jit_code *jit)
{
	const struct note *engine = recording__note(jit->recording, NOTE_ENGINE);

	return engine && !strcmp(engine->value, "software");
}

static bool shares_clock(const struct jit_code *jit, const struct jit_dump *dump,
			 const struct record *record)
{
	if (dump->uses_tsc || (jit->format->type && !jit->format->has_time))
		return false;
	if (is_from_our_engine(jit))
		return true;
	return record->event && record->event->attr.use_clockid &&
	       record->event->attr.clockid == CLOCK_MONOTONIC;
}

static int add_function(const struct jit_code *jit, struct thread *thread,
			const struct jit_function *function)
{
	/* Our engine records the bytes as they were executed, patches included. */
	bool with_code = jit->format->type && !is_from_our_engine(jit);
	int err = traced_samples__stop_decoding(jit->traced);

	if (err)
		return err;
	streams__code_appeared(&jit->traced->streams);
	return machine__add_jit_function(thread->machine, thread, function, with_code);
}

static int latest_first(const void *left, const void *right)
{
	const struct waiting_function *a = left, *b = right;

	if (a->function->time != b->function->time)
		return three_way(b->function->time, a->function->time);
	return three_way(b->sequence, a->sequence);
}

static int schedule(struct jit_code *jit, struct thread *thread, const struct record *record,
		    const struct jit_dump *dump)
{
	bool has_times = shares_clock(jit, dump, record);
	size_t unnamed = 0;
	int err = 0;

	for (size_t i = 0; !err && i < dump->functions.count; i++) {
		const struct jit_function *function = dump->functions.items[i];
		struct waiting_function later = { function, thread, jit->sequence++ };

		if (!has_times && (function->replaces || function->is_replaced))
			unnamed++;
		else if (function->replaces)
			err = vector__push(&jit->waiting, later);
		else
			err = add_function(jit, thread, function);
	}
	vector__sort(&jit->waiting, latest_first);
	if (unnamed)
		warning("%s: %zu functions share their addresses, and get no names: the "
			"recording lacks the JIT's clock, which 'record -k mono' gives samples",
			record->mmap.path, unnamed);
	return err;
}

static int read_contents(const struct jit_code *jit, struct found_dump *found, struct cursor *bytes)
{
	const struct note *note = NULL;
	char path[PATH_MAX];
	size_t size;
	int err = -ENOENT;

	if (!text__format_path(path, NOTE_JIT_DUMP "%s", found->path))
		note = recording__note(jit->recording, path);
	if (note) {
		*bytes = cursor__over(note->value, note->size);
		return 0;
	}
	if (jit->symfs && !text__format_path(path, "%s/%s", jit->symfs, found->path))
		err = read_trusted_file(path, &found->contents, &size);
	if (err)
		err = read_trusted_file(found->path, &found->contents, &size);
	if (!err)
		*bytes = cursor__over(found->contents, size);
	return err;
}

int jit_code__on_mmap(struct jit_code *jit, struct thread *thread, const struct record *record)
{
	struct found_dump *found;
	struct cursor bytes;
	int err;

	if (!thread || !jit_dump_file__is_named(record->mmap.path))
		return 0;
	vector__for_each(known, &jit->dumps)
		if ((*known)->space == thread->space && !strcmp((*known)->path, record->mmap.path))
			return 0;
	found = calloc(1, sizeof(*found));
	if (!found || vector__push(&jit->dumps, found)) {
		free(found);
		return -ENOMEM;
	}
	found->path = strdup(record->mmap.path);
	found->space = thread->space;
	err = found->path ? read_contents(jit, found, &bytes) : -ENOMEM;
	if (!err)
		err = jit_dump__parse(&found->dump, bytes);
	if (!err)
		return schedule(jit, thread, record, &found->dump);
	if (err == -ENOMEM || err == -EINTR)
		return err;
	warning("%s: %s; the code that it describes has no names", found->path,
		err == -EBADMSG ? "not a jitdump" : strerror(-err));
	return 0;
}

uint64_t jit_code__next_time(const struct jit_code *jit)
{
	return jit->waiting.count ? vector__last(&jit->waiting)->function->time : END_OF_TIME;
}

int jit_code__advance(struct jit_code *jit, uint64_t time)
{
	while (jit->waiting.count && vector__last(&jit->waiting)->function->time <= time) {
		struct waiting_function next = jit->waiting.items[--jit->waiting.count];
		int err = streams__deliver_until(&jit->traced->streams, next.function->time,
						 next.function->time);

		if (!err)
			err = add_function(jit, next.thread, next.function);
		if (err)
			return err;
	}
	return 0;
}

void jit_code__free(struct jit_code *jit)
{
	vector__for_each(found, &jit->dumps) {
		jit_dump__free(&(*found)->dump);
		free((*found)->contents);
		free((*found)->path);
		free(*found);
	}
	vector__free(&jit->dumps);
	vector__free(&jit->waiting);
}
