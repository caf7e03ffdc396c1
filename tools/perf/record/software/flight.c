// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Each thread has a ring: a queue of its newest chunks of trace. The oldest chunk
 * is dropped once the others hold enough branches.
 *
 * Records cannot be dropped by age, since a mapping made at the start may still
 * be in use. A sweep goes through them, newest first, and drops:
 *  - those of a thread or process that no longer has a ring;
 *  - a marker or a remark from before its thread's oldest chunk;
 *  - a mapping or code that was replaced before any kept chunk could have used it.
 */
#include "record/software/flight.h"

#include <assert.h>
#include <string.h>

#include "abi/notes.h"
#include "base/hash.h"
#include "base/vector.h"

#define PRUNE_THRESHOLD 4096

struct kept_chunk {
	struct kept_chunk *next;
	struct encoded_chunk chunk;
	uint8_t bytes[];
};

struct ring {
	int32_t pid, tid;
	struct kept_chunk *oldest, *newest; /* both NULL if it is empty */
	uint64_t branches; /* the sum over its chunks */
	uint64_t lost_until;
	bool was_drained; /* by itself, since flight__drain() */
	bool stays; /* the drain that is under way leaves it alone; never once it has ended */
	struct ring *next_ended; /* valid once the thread has ended */
};

struct kept_record {
	struct record record;
	uint8_t bytes[]; /* what the record points to */
};

struct flight {
	uint64_t branches_per_thread;
	uint64_t overwritten; /* branches that were dropped */
	struct hash rings; /* of living threads, by tid */
	struct ring *first_ended, *last_ended; /* oldest first; the last is valid if the first is */
	size_t ended_count; /* at most FLIGHT_ENDED_THREADS */
	VECTOR(struct kept_record *) records; /* in the order of their arrival */
	size_t prune_at; /* the number of records that is worth a sweep */
};

/* What the sweep has learnt from newer records. */
struct sweep {
	struct hash needed_pids; /* by (pid, 0) and (pid, tid): rings, and their ancestors */
	struct hash last_forks; /* by the parent's pid: its oldest FORK so far */
	struct hash replacements; /* by pid and address range: the oldest record so far */
};

int flight__new(struct flight **created, uint64_t branches_per_thread)
{
	*created = calloc(1, sizeof(**created));
	if (!*created)
		return -ENOMEM;
	(*created)->branches_per_thread = branches_per_thread;
	(*created)->prune_at = PRUNE_THRESHOLD;
	return 0;
}

static void ring__drop_oldest(struct ring *ring)
{
	struct kept_chunk *oldest = ring->oldest;

	assert(ring->branches >= oldest->chunk.branches);
	ring->branches -= oldest->chunk.branches;
	ring->oldest = oldest->next;
	if (!ring->oldest)
		ring->newest = NULL;
	free(oldest);
}

static void ring__free(struct ring *ring)
{
	while (ring->oldest)
		ring__drop_oldest(ring);
	free(ring);
}

static void forget_first_ended(struct flight *flight)
{
	struct ring *ring = flight->first_ended;

	flight->first_ended = ring->next_ended;
	flight->ended_count--;
	flight->overwritten += ring->branches;
	ring__free(ring);
}

static int start_thread(struct flight *flight, const struct record *record)
{
	struct ring *ring;

	if (hash__find(&flight->rings, record->tid, 0))
		return 0;
	ring = calloc(1, sizeof(*ring));
	if (!ring || hash__put(&flight->rings, record->tid, 0, ring)) {
		free(ring);
		return -ENOMEM;
	}
	ring->pid = record->pid;
	ring->tid = record->tid;
	return 0;
}

static void end_thread(struct flight *flight, int32_t tid)
{
	struct ring *ring = hash__remove(&flight->rings, tid, 0);

	if (!ring)
		return;
	ring->stays = false;
	if (flight->first_ended)
		flight->last_ended->next_ended = ring;
	else
		flight->first_ended = ring;
	flight->last_ended = ring;
	if (++flight->ended_count > FLIGHT_ENDED_THREADS)
		forget_first_ended(flight);
}

static void drop_surplus(struct flight *flight, struct ring *ring)
{
	uint64_t left = ring->branches;

	for (struct kept_chunk *kept = ring->oldest; kept->next;) {
		left -= kept->chunk.branches;
		kept = kept->next;
		if (left < flight->branches_per_thread)
			break;
		while (!kept->chunk.continues && ring->oldest != kept) {
			flight->overwritten += ring->oldest->chunk.branches;
			ring->lost_until = ring->oldest->chunk.end_time;
			ring__drop_oldest(ring);
		}
	}
}

int flight__trace(struct flight *flight, const struct encoded_chunk *chunk)
{
	struct ring *ring = hash__find(&flight->rings, chunk->buffer.tid, 0);
	struct kept_chunk *kept = ring ? malloc(sizeof(*kept) + chunk->buffer.size) : NULL;

	if (!kept)
		return -ENOMEM;
	*kept = (struct kept_chunk){ .chunk = *chunk };
	kept->chunk.bytes = memcpy(kept->bytes, chunk->bytes, chunk->buffer.size);
	if (ring->newest)
		ring->newest->next = kept;
	else
		ring->oldest = kept;
	ring->newest = kept;
	ring->branches += chunk->branches;
	drop_surplus(flight, ring);
	return 0;
}

uint64_t flight__lost_until(const struct flight *flight, int32_t tid)
{
	const struct ring *ring = hash__find(&flight->rings, tid, 0);

	return ring ? ring->lost_until : 0;
}

/* Finds the one pointer in a record, and returns the size of what it points to. */
static size_t find_attachment(struct record *record, void **pointer)
{
	switch (record->kind) {
	case RECORD_MMAP:
		*pointer = &record->mmap.path;
		return strlen(record->mmap.path) + 1;
	case RECORD_COMM:
		*pointer = &record->comm.name;
		return strlen(record->comm.name) + 1;
	case RECORD_TEXT_POKE:
		*pointer = &record->text_poke.bytes;
		return record->text_poke.size;
	case RECORD_SAMPLE:
		*pointer = &record->sample.raw;
		return record->sample.raw_size;
	case RECORD_REMARK:
		*pointer = &record->remark.payload;
		return record->remark.size;
	default:
		return 0;
	}
}

int flight__record(struct flight *flight, const struct record *record)
{
	struct record copy = *record;
	void *pointer = NULL;
	size_t size = find_attachment(&copy, &pointer);
	struct kept_record *kept = malloc(sizeof(*kept) + size);

	if (!kept || vector__push(&flight->records, kept)) {
		free(kept);
		return -ENOMEM;
	}
	if (size) {
		const void *bytes;

		memcpy(&bytes, pointer, sizeof(bytes));
		bytes = memcpy(kept->bytes, bytes, size);
		memcpy(pointer, &bytes, sizeof(bytes));
	}
	kept->record = copy;
	if (record->kind == RECORD_EXIT)
		end_thread(flight, record->tid);
	return record->kind == RECORD_ITRACE_START ? start_thread(flight, record) : 0;
}

struct ring_list {
	struct ring **items;
	size_t count, capacity;
};

static int list_rings(const struct flight *flight, struct ring_list *list)
{
	int err = 0;

	for (struct ring *ring = flight->first_ended; ring && !err; ring = ring->next_ended)
		err = vector__push(list, ring);
	hash__for_each(slot, &flight->rings)
		if (!err)
			err = vector__push(list, slot->value);
	return err;
}

static bool traced_between(const struct ring_list *rings, int32_t pid, uint64_t from, uint64_t to)
{
	vector__for_each(item, rings) {
		const struct ring *ring = *item;

		if (ring->pid == pid && ring->oldest && ring->oldest->chunk.start_time <= to &&
		    ring->newest->chunk.end_time >= from)
			return true;
	}
	return false;
}

/* Whether a later record takes the place of this one before anything depends on it. */
static int is_replaced(struct sweep *sweep, const struct ring_list *rings, struct record *record)
{
	bool code = record->kind == RECORD_TEXT_POKE;
	uint64_t start = code ? record->text_poke.address : record->mmap.start;
	uint64_t size = code ? record->text_poke.size : record->mmap.size;
	uint64_t place = hash__mix(record->pid, size * 2 + code);
	const struct record *next = hash__find(&sweep->replacements, start, place);
	const struct record *fork = hash__find(&sweep->last_forks, record->pid, 0);

	if (next && !(fork && fork->time < next->time) &&
	    !traced_between(rings, record->pid, record->time, next->time))
		return 1;
	return hash__put(&sweep->replacements, start, place, record);
}

static bool is_part_of_trace(const struct record *record)
{
	return record->kind == RECORD_SAMPLE || record->kind == RECORD_REMARK;
}

/* 1 if the record can go, 0 if it must stay, or -ENOMEM. */
static int is_obsolete(struct sweep *sweep, const struct ring_list *rings, struct record *record)
{
	const struct ring *ring = hash__find(&sweep->needed_pids, record->pid, record->tid);
	int32_t parent = record->task.parent_pid;

	if (!hash__find(&sweep->needed_pids, record->pid, 0))
		return 1;
	if (record->kind == RECORD_MMAP || record->kind == RECORD_TEXT_POKE)
		return is_replaced(sweep, rings, record);
	if (is_part_of_trace(record))
		return !ring || (ring->oldest && ring->oldest->chunk.buffer.offset &&
				 record->time < ring->oldest->chunk.start_time);
	if (record->tid != record->pid)
		return !ring;
	if (record->kind != RECORD_FORK)
		return 0;
	return hash__put(&sweep->needed_pids, parent, 0, record) ?:
		       hash__put(&sweep->last_forks, parent, 0, record);
}

static int sweep_records(struct flight *flight, const struct ring_list *rings)
{
	struct kept_record **records = flight->records.items;
	size_t count = flight->records.count, first_kept = count;
	struct sweep sweep = { 0 };
	int err = 0;

	vector__for_each(ring, rings) {
		if (hash__put(&sweep.needed_pids, (*ring)->pid, 0, *ring) ||
		    hash__put(&sweep.needed_pids, (*ring)->pid, (*ring)->tid, *ring))
			err = -ENOMEM;
	}
	for (size_t i = count; i--;) {
		int obsolete = err ?: is_obsolete(&sweep, rings, &records[i]->record);

		if (obsolete > 0)
			free(records[i]);
		else
			records[--first_kept] = records[i];
		err = min(obsolete, 0);
	}
	flight->records.count = count - first_kept;
	for (size_t i = first_kept; i < count; i++)
		records[i - first_kept] = records[i];
	hash__free(&sweep.needed_pids);
	hash__free(&sweep.last_forks);
	hash__free(&sweep.replacements);
	return err;
}

int flight__prune(struct flight *flight)
{
	struct ring_list rings = { 0 };
	int err;

	if (flight->records.count < flight->prune_at)
		return 0;
	err = list_rings(flight, &rings) ?: sweep_records(flight, &rings);
	flight->prune_at = max(2 * flight->records.count, PRUNE_THRESHOLD);
	vector__free(&rings);
	return err;
}

static bool is_staying(const struct flight *flight, const struct record *record)
{
	const struct ring *ring = hash__find(&flight->rings, record->tid, 0);

	return is_part_of_trace(record) && ring && ring->stays;
}

static int drain(struct flight *flight, struct writer *writer)
{
	struct ring_list rings = { 0 };
	int err = list_rings(flight, &rings) ?: sweep_records(flight, &rings);
	size_t left = 0;

	vector__for_each(kept, &flight->records) {
		if (is_staying(flight, &(*kept)->record)) {
			flight->records.items[left++] = *kept;
			continue;
		}
		writer__record(writer, &(*kept)->record);
		free(*kept);
	}
	flight->records.count = left;
	vector__for_each(ring, &rings)
		for (; (*ring)->oldest && !(*ring)->stays; ring__drop_oldest(*ring)) {
			const struct encoded_chunk *chunk = &(*ring)->oldest->chunk;

			writer__aux(writer, chunk->queue, &chunk->buffer, chunk->bytes);
		}
	vector__free(&rings);
	return err;
}

int flight__drain_thread(struct flight *flight, struct writer *writer, int32_t tid)
{
	hash__for_each(slot, &flight->rings) {
		struct ring *ring = slot->value;

		ring->stays = ring->tid != tid;
		ring->was_drained |= ring->tid == tid;
	}
	return drain(flight, writer);
}

int flight__drain(struct flight *flight, struct writer *writer)
{
	hash__for_each(slot, &flight->rings) {
		struct ring *ring = slot->value;

		ring->stays = ring->was_drained;
		ring->was_drained = false;
	}
	return drain(flight, writer) ?:
		       writer__note_number(writer, NOTE_OVERWRITTEN, flight->overwritten);
}

void flight__free(struct flight *flight)
{
	if (!flight)
		return;
	while (flight->first_ended)
		forget_first_ended(flight);
	hash__for_each(slot, &flight->rings)
		ring__free(slot->value);
	hash__free(&flight->rings);
	vector__for_each(kept, &flight->records)
		free(*kept);
	vector__free(&flight->records);
	free(flight);
}
