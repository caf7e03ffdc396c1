// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * A record's way out:
 *
 *	source -> frames -> stream -> timeline -> parser -> deferred -> group
 *	bytes     records   unpacked  sorted      fields    whole chain  one sample a counter
 *
 * Opening takes a first, light pass as far as the stream, to fill the catalog.
 */
#include "data/read/recording.h"

#include <fcntl.h>
#include <unistd.h>

#include "data/read/deferred.h"
#include "data/read/group.h"
#include "data/read/header.h"
#include "data/read/survey.h"
#include "data/read/timeline.h"

struct recording {
	struct source source;
	struct catalog catalog;
	struct timeline timeline;
	struct group_splitter splitter;
	struct record record;
	struct parser parser;
	struct deferred deferred;
};

static int survey_files(struct recording *recording, const struct data_section *data)
{
	struct source *source = &recording->source;
	struct catalog *catalog = &recording->catalog;

	vector__for_each(file, &source->files) {
		bool is_first = file == source->files.items;
		struct lane lane = {
			.stream = stream__over(source, is_first ? data->start : file->start,
					       is_first ? data->end : file->end,
					       catalog->info.swapped),
		};
		int err = survey__run(catalog, lane.stream);

		err = err ?: vector__push(&recording->timeline.lanes, lane);
		if (err)
			return err;
		catalog->info.size += file->end - file->start;
	}
	if (data->fault)
		source__damaged(source, data->end, data->fault);
	if (catalog->is_directory && source->files.count == 1)
		source__damaged(source, data->end,
				"the other files of its directory are missing; it ends");
	return 0;
}

static void publish_damage(struct recording *recording)
{
	if (unlikely(recording->source.damage[0]))
		recording->catalog.info.damage = recording->source.damage;
}

static int start(struct recording *recording, struct error *error)
{
	struct source *source = &recording->source;
	struct catalog *catalog = &recording->catalog;
	struct data_section data;
	int err = header__read(source, catalog, &data, error);

	err = err ?: survey_files(recording, &data) ?: catalog__finish(catalog);
	if (err)
		return err;
	if (!catalog->info.event_count)
		return error__set(error, -EINVAL, "%s: it describes no event%s%s", source->path,
				  source->damage[0] ? ": " : "", source->damage);
	catalog->info.path = source->path;
	catalog->info.mode = source->mode;
	catalog->info.group = source->group;
	recording->parser.catalog = catalog;
	timeline__start(&recording->timeline, catalog);
	publish_damage(recording);
	return 0;
}

static int explain(const char *path, int code, struct error *error)
{
	if (code == -E2BIG)
		error__describe(
			error,
			"%s: past the limits of %d events, %d event ids and %d MiB of tables", path,
			EVENTS_MAX, EVENT_IDS_MAX, CATALOG_SIZE_MAX >> 20);
	else if (code == -EOVERFLOW)
		error__describe(error, "%s: its data unpacks to more than %d times its size", path,
				COMPRESSION_RATIO_MAX);
	else if (code == -ENODATA)
		error__describe(error, "%s: it shrank while it was being read", path);
	else if (code != -EINTR)
		error__describe(error, "%s: %s", path, strerror(-code));
	return code;
}

int recording__open_fd(struct recording **opened, int fd, const char *name, struct error *error)
{
	struct recording *recording = calloc(1, sizeof(*recording));
	int err;

	if (!recording) {
		close(fd);
		return -ENOMEM;
	}
	err = source__open(&recording->source, fd, name, error) ?: start(recording, error);
	if (err) {
		recording__close(recording);
		return explain(name, err, error);
	}
	*opened = recording;
	return 0;
}

int recording__open(struct recording **opened, const char *path, struct error *error)
{
	bool is_stdin = !strcmp(path, "-");
	const char *name = is_stdin ? "standard input" : path;
	int fd = is_stdin ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0) :
			    open(path, O_RDONLY | O_CLOEXEC);

	if (fd < 0)
		return error__from_errno(error, "%s", name);
	return recording__open_fd(opened, fd, name, error);
}

void recording__close(struct recording *recording)
{
	if (!recording)
		return;
	deferred__free(&recording->deferred);
	group_splitter__free(&recording->splitter);
	timeline__free(&recording->timeline);
	catalog__free(&recording->catalog);
	source__close(&recording->source);
	free(recording);
}

const struct recording_info *recording__info(const struct recording *recording)
{
	return &recording->catalog.info;
}

const struct note *recording__note(const struct recording *recording, const char *key)
{
	vector__for_each(note, &recording->catalog.notes) {
		if (!strcmp(note->key, key))
			return note;
	}
	return NULL;
}

uint64_t recording__note_number(const struct recording *recording, const char *key)
{
	const struct note *note = recording__note(recording, key);

	return note ? strtoull(note->value, NULL, 0) : 0;
}

/* Returns 1 if the record is ready to be delivered. */
static int take_in(struct recording *recording, const struct raw_record *raw)
{
	struct deferred *deferred = &recording->deferred;
	int result;

	if (unlikely(!raw->event)) {
		source__damaged(&recording->source, raw->position, "a sample belongs to no event");
		return 0;
	}
	recording->parser.hidden_size = 0;
	if (unlikely(raw->type == RECORD_TYPE_DEFERRED_CALLCHAIN))
		result = deferred__supply(deferred, raw);
	else
		result = parser__parse(&recording->parser, raw, &recording->record);
	if (unlikely(result == -EBADMSG)) {
		source__damaged(&recording->source, raw->position,
				"a record does not fit its size");
		return 0;
	}
	if (unlikely(recording->parser.hidden_size) && !raw->was_hidden) {
		source__damaged(&recording->source, raw->position, "a record has a wrong size");
		return timeline__uncover(&recording->timeline, raw, recording->parser.hidden_size);
	}
	if (result > 0 && unlikely(deferred->oldest || deferred__is_needed(&recording->record)))
		return deferred__hold(deferred, raw, &recording->record);
	return result;
}

static int next_whole(struct recording *recording)
{
	struct deferred *deferred = &recording->deferred;
	int result = 0;

	while (!result) {
		const struct raw_record *raw;

		if (unlikely(deferred->oldest) &&
		    deferred__take(deferred, false, &recording->parser, &recording->record))
			return 1;
		result = timeline__next(&recording->timeline, &raw);
		if (!result)
			return deferred__take(deferred, true, &recording->parser,
					      &recording->record);
		if (result > 0)
			result = take_in(recording, raw);
	}
	return result;
}

int recording__next(struct recording *recording, const struct record **record, struct error *error)
{
	struct record *current = &recording->record;
	int result;

	while (!(result = group_splitter__next(&recording->splitter, current))) {
		result = next_whole(recording);
		if (result <= 0 || current->kind != RECORD_SAMPLE ||
		    !group_splitter__start(&recording->splitter, current))
			break;
	}
	publish_damage(recording);
	*record = current;
	return result < 0 ? explain(recording->source.path, result, error) : result;
}

int recording__read_aux(const struct recording *recording, uint64_t position, void *bytes,
			size_t size)
{
	return source__read(&recording->source, position, bytes, size);
}
