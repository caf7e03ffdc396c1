// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * A protocol buffer is a sequence of fields, each a varint or a counted string of bytes, such as a
 * nested message. Repeated fields may be interleaved, so each string, mapping and function is
 * written when it is first needed. A function has one location, with the same id.
 */
#include "report/draw/pprof.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>

#include "base/hash.h"
#include "base/interrupt.h"

enum wire_type { WIRE_VARINT = 0, WIRE_BYTES = 2 };

/* The numbers of the fields of profile.proto's messages. */
enum {
	PROFILE_SAMPLE_TYPE = 1,
	PROFILE_SAMPLE,
	PROFILE_MAPPING,
	PROFILE_LOCATION,
	PROFILE_FUNCTION,
	PROFILE_STRING
};
enum { TYPE_NAME = 1, TYPE_UNIT };
enum { SAMPLE_LOCATION = 1, SAMPLE_VALUE };
enum {
	MAPPING_ID = 1,
	MAPPING_FILE = 5,
	MAPPING_HAS_FUNCTIONS = 7,
	MAPPING_HAS_FILES,
	MAPPING_HAS_LINES
};
enum { LOCATION_ID = 1, LOCATION_MAPPING, LOCATION_LINE = 4 };
enum { LINE_FUNCTION = 1, LINE_NUMBER };
enum { FUNCTION_ID = 1, FUNCTION_NAME, FUNCTION_FILE = 4, FUNCTION_START_LINE };

struct message {
	unsigned char *items;
	size_t count, capacity;
};

struct writer {
	gzFile file;
	struct message outer,
		inner; /* the field of the profile that is being built, and one of its own */
	int64_t strings; /* how many are written */
	struct hash functions; /* by struct function: its id */
	struct hash mappings; /* by the hash of a dso's name: its id */
	int err; /* the first failure */
};

static void put_varint(struct writer *writer, struct message *message, uint64_t number)
{
	do {
		if (vector__push(message, (number & 0x7f) | (number > 0x7f ? 0x80 : 0)))
			writer->err = -ENOMEM;
	} while (number >>= 7);
}

static void put_number(struct writer *writer, struct message *message, int field, uint64_t number)
{
	put_varint(writer, message, field << 3 | WIRE_VARINT);
	put_varint(writer, message, number);
}

static void put_bytes(struct writer *writer, struct message *message, int field, const void *bytes,
		      size_t size)
{
	put_varint(writer, message, field << 3 | WIRE_BYTES);
	put_varint(writer, message, size);
	if (vector__reserve(message, message->count + size)) {
		writer->err = -ENOMEM;
	} else if (size) {
		memcpy(message->items + message->count, bytes, size);
		message->count += size;
	}
}

/* Writes one field of the profile. It uses the inner message as scratch. */
static void write_field(struct writer *writer, int field, const void *bytes, size_t size)
{
	struct message *scratch = &writer->inner;

	put_bytes(writer, scratch, field, bytes, size);
	if (!writer->err && !gzfwrite(scratch->items, scratch->count, 1, writer->file))
		writer->err = -(errno ?: EIO);
	scratch->count = 0;
}

static void write_outer(struct writer *writer, int field)
{
	write_field(writer, field, writer->outer.items, writer->outer.count);
	writer->outer.count = 0;
}

/* Moves the inner message into the outer one. */
static void nest(struct writer *writer, int field)
{
	put_bytes(writer, &writer->outer, field, writer->inner.items, writer->inner.count);
	writer->inner.count = 0;
}

/* Returns its index in the table of strings. */
static int64_t write_string(struct writer *writer, const char *text)
{
	write_field(writer, PROFILE_STRING, text, strlen(text));
	return writer->strings++;
}

static void write_sample_type(struct writer *writer, const char *name, const char *unit)
{
	put_number(writer, &writer->outer, TYPE_NAME, write_string(writer, name));
	put_number(writer, &writer->outer, TYPE_UNIT, write_string(writer, unit));
	write_outer(writer, PROFILE_SAMPLE_TYPE);
}

/* Gives @key the next id in @ids. */
static uintptr_t add_id(struct writer *writer, struct hash *ids, uint64_t key)
{
	uintptr_t id = ids->count + 1;

	if (hash__put(ids, key, 0, (void *)id))
		writer->err = -ENOMEM;
	return id;
}

/* It says that its names are known, or pprof would look for the binary. */
static uintptr_t find_mapping(struct writer *writer, const char *dso)
{
	uint64_t key = hash__bytes(dso, strlen(dso));
	uintptr_t id = (uintptr_t)hash__find(&writer->mappings, key, 0);

	if (id)
		return id;
	id = add_id(writer, &writer->mappings, key);
	put_number(writer, &writer->outer, MAPPING_ID, id);
	put_number(writer, &writer->outer, MAPPING_FILE, write_string(writer, dso));
	put_number(writer, &writer->outer, MAPPING_HAS_FUNCTIONS, true);
	put_number(writer, &writer->outer, MAPPING_HAS_FILES, true);
	put_number(writer, &writer->outer, MAPPING_HAS_LINES, true);
	write_outer(writer, PROFILE_MAPPING);
	return id;
}

static void write_function(struct writer *writer, const struct function *function)
{
	uintptr_t mapping = function->dso[0] ? find_mapping(writer, function->dso) : 0;
	uintptr_t id = add_id(writer, &writer->functions, (uintptr_t)function);

	put_number(writer, &writer->outer, FUNCTION_ID, id);
	put_number(writer, &writer->outer, FUNCTION_NAME, write_string(writer, function->name));
	put_number(writer, &writer->outer, FUNCTION_FILE, write_string(writer, function->file));
	put_number(writer, &writer->outer, FUNCTION_START_LINE, function->line);
	write_outer(writer, PROFILE_FUNCTION);

	put_number(writer, &writer->outer, LOCATION_ID, id);
	put_number(writer, &writer->outer, LOCATION_MAPPING, mapping);
	put_number(writer, &writer->inner, LINE_FUNCTION, id);
	put_number(writer, &writer->inner, LINE_NUMBER, function->line);
	nest(writer, LOCATION_LINE);
	write_outer(writer, PROFILE_LOCATION);
}

/* The functions of the frame's callers have been written. @top is the outermost that counts. */
static void write_sample(struct writer *writer, const struct frame *frame, int64_t top,
			 bool with_calls)
{
	if (!hash__find(&writer->functions, (uintptr_t)frame->function, 0))
		write_function(writer, frame->function);
	if (!frame->unshown && !frame->calls)
		return;
	for (const struct frame *at = frame; at && (at == frame || at->depth >= top);
	     at = at->parent)
		put_varint(writer, &writer->inner,
			   (uintptr_t)hash__find(&writer->functions, (uintptr_t)at->function, 0));
	nest(writer, SAMPLE_LOCATION);
	if (with_calls)
		put_varint(writer, &writer->inner, frame->calls);
	put_varint(writer, &writer->inner, frame->unshown);
	nest(writer, SAMPLE_VALUE);
	write_outer(writer, PROFILE_SAMPLE);
}

static void write_profile(struct writer *writer, const struct question *question,
			  const struct call_graph *graph)
{
	bool with_calls = !question__is_sampled(question);

	write_string(writer, "");
	/* pprof shows the last type unless it is told otherwise. */
	if (with_calls)
		write_sample_type(writer, "calls", "count");
	write_sample_type(writer, question->metric->unit,
			  question__is_timed(question) ? "nanoseconds" : "count");
	for (size_t i = 0; !writer->err && i < graph->frames.count; i++) {
		write_sample(writer, graph->frames.items[i], graph->subject.count ? 0 : 1,
			     with_calls);
		if (interrupted())
			writer->err = -EINTR;
	}
}

int pprof__print(FILE *out, const struct question *question, const struct call_graph *graph)
{
	int fd = fcntl(fileno(out), F_DUPFD_CLOEXEC, 0);
	struct writer writer = {};

	if (fd < 0)
		return -errno;
	writer.file = gzdopen(fd, "wb");
	if (!writer.file) {
		close(fd);
		return -ENOMEM;
	}
	write_profile(&writer, question, graph);
	if (gzclose(writer.file) != Z_OK && !writer.err)
		writer.err = -(errno ?: EIO);
	vector__free(&writer.outer);
	vector__free(&writer.inner);
	hash__free(&writer.functions);
	hash__free(&writer.mappings);
	return writer.err;
}
