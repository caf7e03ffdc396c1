// SPDX-License-Identifier: GPL-2.0-or-later
#include <string.h>

#include "base/cursor.h"
#include "base/hash.h"
#include "base/heap.h"
#include "base/text.h"
#include "base/vector.h"
#include "base/work_queue.h"
#include "check.h"

static void hash_agrees_with_an_array(void)
{
	char present[512] = { 0 };
	struct hash hash = { 0 };

	for (uint64_t step = 0; step < 100000; step++) {
		uint64_t random = hash__mix(step, 1), key = random % sizeof(present);

		CHECK(hash__find(&hash, key, ~key) == (present[key] ? &present[key] : NULL));
		present[key] = (char)(random >> 20 & 1);
		if (present[key])
			CHECK(!hash__put(&hash, key, ~key, &present[key]));
		else
			hash__remove(&hash, key, ~key);
	}
	hash__free(&hash);
}

static void vector_keeps_its_items(void)
{
	VECTOR(int) numbers = { 0 };
	int sum = 0;

	for (int i = 1; i <= 100; i++)
		CHECK(!vector__push(&numbers, i));
	vector__for_each(number, &numbers)
		sum += *number;
	CHECK(sum == 5050);
	vector__free(&numbers);
}

/* Sequence i holds the multiples of i + 1 below LIMIT, so equal keys are common. */
static void heap_merges_by_key_then_tiebreak(void)
{
	enum { SEQUENCES = 9, LIMIT = 100 };
	struct heap heap = { 0 };

	for (uint64_t i = SEQUENCES; i--;)
		CHECK(!heap__push(&heap, (struct heap_entry){ .key = 0, .tiebreak = i }));
	for (uint64_t key = 0; key < LIMIT; key++) {
		for (uint64_t i = 0; i < SEQUENCES; i++) {
			const struct heap_entry *first = heap__first(&heap);

			if (key % (i + 1))
				continue;
			CHECK(first && first->key == key && first->tiebreak == i);
			for (size_t other = 1; other < heap.entries.count; other++)
				CHECK(!heap_entry__precedes(&heap.entries.items[other],
							    heap__second(&heap)));
			if (key + i + 1 < LIMIT)
				heap__update_first(&heap, key + i + 1, i);
			else
				heap__pop(&heap);
		}
	}
	CHECK(!heap__first(&heap) && !heap__second(&heap));
	heap__free(&heap);
}

struct numbered_job {
	struct job job;
	size_t turn; /* from 1; 0 until the job is done */
};

static void take_turn(void *turns, struct job *job, size_t worker)
{
	(void)worker;
	container_of(job, struct numbered_job, job)->turn = ++*(_Atomic size_t *)turns;
}

/* No job is left asleep below the waking threshold, and up to one worker they keep their order. */
static void work_queue_does_each_job_once(size_t workers)
{
	struct numbered_job jobs[1000] = { 0 };
	_Atomic size_t turns = 0;
	struct work_queue *queue = work_queue__new(&(struct work_queue_options){
		.work = take_turn, .context = &turns, .workers = workers, .wake_at = 7 });

	CHECK(queue);
	for (size_t i = 0; i < ARRAY_SIZE(jobs); i++) {
		work_queue__submit(queue, &jobs[i].job);
		if (i % 10 == 0)
			work_queue__wait(queue, &jobs[i].job);
	}
	for (size_t i = 0; i < ARRAY_SIZE(jobs); i++) {
		if (workers > 1)
			work_queue__finish(queue, &jobs[i].job);
		else
			work_queue__wait(queue, &jobs[i].job);
		CHECK(!work_queue__is_pending(queue, &jobs[i].job));
		CHECK(workers > 1 ? jobs[i].turn : jobs[i].turn == i + 1);
	}
	work_queue__delete(queue);
	CHECK(turns == ARRAY_SIZE(jobs));
}

static void cursor_stops_at_its_end(void)
{
	struct cursor cursor = cursor__over("\1\2\3\4\5", 5);

	CHECK(cursor__u16(&cursor) == 0x0201);
	cursor.swapped = true;
	CHECK(cursor__u16(&cursor) == 0x0304 && !cursor.overrun);
	CHECK(cursor__u16(&cursor) == 0 && cursor.overrun);
	CHECK(!cursor__take_array(&cursor, 1ULL << 61, 8));
}

static void cursor_reads_strings_and_leb128(void)
{
	struct cursor cursor = cursor__over("ab\0\xe5\x8e\x26\x7fxy", 9);
	const char *string = cursor__c_string(&cursor);

	CHECK(string && !strcmp(string, "ab"));
	CHECK(cursor__leb128(&cursor, false) == 624485);
	CHECK(cursor__leb128(&cursor, true) == UINT64_MAX);
	CHECK(!cursor__c_string(&cursor) && cursor.overrun);
}

static void check_text(const char *bytes, const char *expected)
{
	char *text = text__from_bytes(bytes, strlen(bytes));

	CHECK(text && !strcmp(text, expected));
	free(text);
}

int main(void)
{
	hash_agrees_with_an_array();
	vector_keeps_its_items();
	heap_merges_by_key_then_tiebreak();
	for (size_t workers = 0; workers < 4; workers++)
		work_queue_does_each_job_once(workers);
	cursor_stops_at_its_end();
	cursor_reads_strings_and_leb128();
	check_text("gr\xc3\xbcn\\n", "gr\xc3\xbcn\\n");
	check_text("\xff\\xff", "\\xff\\x5cxff");
	check_text("\xc0\x80\xed\xa0\x80\xe2\x82", "\\xc0\\x80\\xed\\xa0\\x80\\xe2\\x82");
	return 0;
}
