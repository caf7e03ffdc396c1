// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Each record passes through these stages:
 *
 *	source		reads bytes from the files
 *	scanner		finds where each record begins and ends
 *	stream		decompresses
 *	merger		orders the records of all files by time
 *	parser		decodes the fields
 *	deferred	joins a sample to the rest of its call chain
 *	group		splits a sample of several counters into one for each
 *
 * Opening a recording makes a first pass through the first three, to fill the catalog.
 */
#include "data/read/recording.h"

#include <fcntl.h>
#include <unistd.h>

#include "data/read/deferred.h"
#include "data/read/first_pass.h"
#include "data/read/group.h"
#include "data/read/header.h"
#include "data/read/merger.h"
#include "data/read/source_open.h"

struct recording {
	struct source source;
	struct catalog catalog;
	struct merger merger;
	struct group_splitter splitter;
	struct record record; /* the one that recording__next() returned last */
	struct parser parser;
	struct deferred deferred;
};

/* Makes the first pass over each file, and hands the file to the merger for the second. */
static int add_files(struct recording *recording, const struct data_section *data)
{
	struct source *source = &recording->source;
	struct catalog *catalog = &recording->catalog;

	vector__for_each(file, &source->files) {
		bool is_first = file == source->files.items;
		uint64_t start = is_first ? data->start : file->start;
		uint64_t end = is_first ? data->end : file->end;
		struct stream stream = stream__over(source, start, end, catalog->info.swapped);
		int err = first_pass__read(catalog, stream);

		if (err)
			return err;
		err = merger__add_input(&recording->merger, stream);
		if (err)
			return err;
		catalog->info.size += file->end - file->start;
	}
	if (data->damage)
		source__damaged(source, data->end, data->damage);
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

static int read_metadata(struct recording *recording, struct error *error)
{
	struct source *source = &recording->source;
	struct catalog *catalog = &recording->catalog;
	struct data_section data;
	int err = header__read(source, catalog, &data, error);

	if (err)
		return err;
	err = add_files(recording, &data);
	if (err)
		return err;
	err = catalog__finish(catalog);
	if (err)
		return err;
	if (!catalog->info.event_count)
		return error__set(error, -EINVAL, "%s: it describes no event%s%s", source->path,
				  source->damage[0] ? ": " : "", source->damage);
	catalog->info.path = source->path;
	catalog->info.mode = source->mode;
	catalog->info.group = source->group;
	parser__init(&recording->parser, catalog);
	merger__start(&recording->merger, catalog);
	publish_damage(recording);
	return 0;
}

static int describe_error(const char *path, int err, struct error *error)
{
	if (err == -E2BIG)
		error__describe(
			error,
			"%s: past the limits of %d events, %d event ids and %d MiB of tables", path,
			EVENTS_MAX, EVENT_IDS_MAX, CATALOG_SIZE_MAX >> 20);
	else if (err == -EOVERFLOW)
		error__describe(error, "%s: its data unpacks to more than %d times its size", path,
				COMPRESSION_RATIO_MAX);
	else if (err == -ENODATA)
		error__describe(error, "%s: it shrank while it was being read", path);
	else if (err != -EINTR)
		error__describe(error, "%s: %s", path, strerror(-err));
	return err;
}

int recording__open_fd(struct recording **opened, int fd, const char *name, struct error *error)
{
	struct recording *recording = calloc(1, sizeof(*recording));
	int err;

	if (!recording) {
		close(fd);
		return -ENOMEM;
	}
	err = source__open(&recording->source, fd, name, error);
	if (!err)
		err = read_metadata(recording, error);
	if (err) {
		recording__close(recording);
		return describe_error(name, err, error);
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
	merger__free(&recording->merger);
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

/* Returns 1 if recording->record is ready, 0 if @raw was skipped or held back, or -errno. */
static int parse_or_hold(struct recording *recording, const struct raw_record *raw)
{
	struct deferred *deferred = &recording->deferred;
	int status;

	if (unlikely(!raw->event)) {
		source__damaged(&recording->source, raw->position, "a sample belongs to no event");
		return 0;
	}
	recording->parser.swallowed_size = 0;
	if (unlikely(raw->type == RECORD_TYPE_DEFERRED_CALLCHAIN))
		status = deferred__supply(deferred, raw);
	else
		status = parser__parse(&recording->parser, raw, &recording->record);
	if (unlikely(status == -EBADMSG)) {
		source__damaged(&recording->source, raw->position,
				"a record does not fit its size");
		return 0;
	}
	if (unlikely(recording->parser.swallowed_size) && !raw->was_split) {
		source__damaged(&recording->source, raw->position, "a record has a wrong size");
		return merger__split_record(&recording->merger, raw,
					    recording->parser.swallowed_size);
	}
	if (status > 0 && unlikely(deferred->oldest || deferred__is_needed(&recording->record)))
		return deferred__hold(deferred, raw, &recording->record);
	return status;
}

/* Fills recording->record, with its whole call chain. Returns 1, 0 at the end, or -errno. */
static int next_joined(struct recording *recording)
{
	struct deferred *deferred = &recording->deferred;
	int status = 0;

	while (!status) {
		const struct raw_record *raw;

		if (unlikely(deferred->oldest) &&
		    deferred__take(deferred, false, &recording->parser, &recording->record))
			return 1;
		status = merger__next(&recording->merger, &raw);
		if (!status)
			return deferred__take(deferred, true, &recording->parser,
					      &recording->record);
		if (status > 0)
			status = parse_or_hold(recording, raw);
	}
	return status;
}

int recording__next(struct recording *recording, const struct record **record, struct error *error)
{
	struct record *current = &recording->record;
	int status;

	for (;;) {
		status = group_splitter__next(&recording->splitter, current);
		if (status)
			break;
		status = next_joined(recording);
		if (status <= 0 || current->kind != RECORD_SAMPLE ||
		    !group_splitter__start(&recording->splitter, current))
			break;
	}
	publish_damage(recording);
	*record = current;
	return status < 0 ? describe_error(recording->source.path, status, error) : status;
}

int recording__read_aux(const struct recording *recording, uint64_t position, void *bytes,
			size_t size)
{
	return source__read(&recording->source, position, bytes, size);
}
