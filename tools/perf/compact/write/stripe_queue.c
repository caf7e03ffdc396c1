// SPDX-License-Identifier: GPL-2.0-or-later
#include "compact/write/stripe_queue.h"

#include "base/work_queue.h"
#include "compact/format/call_stripe.h"
#include "compact/format/directory.h"
#include "compact/format/implied_calls.h"
#include "db/sorter.h"

/* The thread that makes the rows cannot keep more than this many busy. */
#define MAX_WORKERS 3
#define JOBS_PER_WORKER 3
#define SORT_BATCH_LENGTH (1 << 19)

struct stripe_job {
	struct job job;
	bool in_use; /* it was submitted, and its stripe is not stored yet */
	enum sequence sequence;
	struct sample_rows samples; /* the rows, in one of these two */
	struct call_rows calls;

	/* The worker's results. It leaves the summary's blob id as it is. */
	struct packer packer;
	struct stripe_summary summary;
	struct stripe_summary implied; /* valid if the stripe has samples that imply calls */
	struct key_set keys;
	int err;
};

struct stripe_queue {
	struct db_writer *db;
	struct work_queue *workers;
	int64_t next_blob;
	struct directory directories[SEQUENCE_COUNT];
	struct sorter index; /* of each key and blob id */
	VECTOR(struct index_pair) index_stripe; /* the one that is being filled, at the end */
	struct index_pair last_pair; /* the newest of the index; a repeat of it is dropped */
	struct packer packer; /* for the index and the directories */

	size_t ring_size;
	size_t oldest; /* the job to use next, once its stripe is stored */
	struct stripe_job ring[];
};

static bool stripe_job__implies_calls(const struct stripe_job *job)
{
	return job->sequence == SEQUENCE_SAMPLES && job->samples.segments.count;
}

static int stripe_job__encode(struct stripe_job *job)
{
	int err;

	key_set__start(&job->keys);
	if (job->sequence == SEQUENCE_SAMPLES)
		err = sample_stripe__encode(&job->samples, &job->packer, &job->summary, &job->keys);
	else
		err = call_stripe__encode(job->calls.rows.items, job->calls.rows.count,
					  &job->packer, &job->summary, &job->keys);
	if (err)
		return err;
	if (stripe_job__implies_calls(job))
		implied_calls__summarize(&job->samples, &job->summary, &job->implied, &job->keys);
	if (job->keys.out_of_memory)
		return -ENOMEM;
	return packer__finish(&job->packer, job->summary.blob);
}

static void encode_stripe(void *context, struct job *queued, size_t worker)
{
	struct stripe_job *job = container_of(queued, struct stripe_job, job);

	(void)context;
	(void)worker;
	job->err = stripe_job__encode(job);
}

struct stripe_queue *stripe_queue__new(struct db_writer *db, unsigned int jobs)
{
	struct work_queue_options options = { .work = encode_stripe };
	struct stripe_queue *queue;
	size_t ring_size;

	options.workers = jobs > 1 ? min(jobs - 1, MAX_WORKERS) : 0;
	ring_size = options.workers * JOBS_PER_WORKER + 1;
	queue = calloc(1, sizeof(*queue) + ring_size * sizeof(queue->ring[0]));
	if (!queue)
		return NULL;
	queue->db = db;
	queue->next_blob = FIRST_STRIPE_BLOB;
	queue->index.folder = db_writer__folder(db);
	queue->index.batch_length = SORT_BATCH_LENGTH;
	queue->ring_size = ring_size;
	queue->workers = work_queue__new(&options);
	if (queue->workers)
		return queue;
	free(queue);
	return NULL;
}

void stripe_queue__delete(struct stripe_queue *queue)
{
	if (!queue)
		return;
	work_queue__delete(queue->workers);
	for (struct stripe_job *job = queue->ring; job < queue->ring + queue->ring_size; job++) {
		sample_rows__free(&job->samples);
		vector__free(&job->calls.rows);
		packer__free(&job->packer);
		vector__free(&job->keys.keys);
	}
	for (enum sequence sequence = 0; sequence < SEQUENCE_COUNT; sequence++)
		vector__free(&queue->directories[sequence].stripes);
	sorter__free(&queue->index);
	vector__free(&queue->index_stripe);
	packer__free(&queue->packer);
	free(queue);
}

static int stripe_queue__store_blob(struct stripe_queue *queue, int64_t id,
				    const struct packer *packer)
{
	struct value row[] = {
		value__integer(id),
		{ .type = VALUE_BLOB, .blob = { packer->blob.items, packer->blob.count } },
	};

	return db_writer__insert(queue->db, TABLE_COMPACT_BLOBS, row, ARRAY_SIZE(row));
}

static int stripe_queue__store_stripe(struct stripe_queue *queue, enum sequence sequence,
				      const struct stripe_summary *summary,
				      const struct packer *packer)
{
	struct directory *directory = &queue->directories[sequence];

	if (directory->stripes.count == MAX_SEQUENCE_STRIPES)
		return -EFBIG;
	if (vector__push(&directory->stripes, *summary))
		return -ENOMEM;
	return stripe_queue__store_blob(queue, summary->blob, packer);
}

/* Waits for the job if it is in use, and stores its stripe. */
static int stripe_queue__retire(struct stripe_queue *queue, struct stripe_job *job)
{
	if (!job->in_use)
		return 0;
	work_queue__finish(queue->workers, &job->job);
	job->in_use = false;
	if (job->err)
		return job->err;
	vector__for_each(key, &job->keys.keys) {
		int err = sorter__add(&queue->index, *key, job->summary.blob);

		if (err)
			return err;
	}
	/* This sequence has no more stripes than that of the samples, whose number is checked. */
	job->implied.blob = job->summary.blob;
	if (stripe_job__implies_calls(job) &&
	    vector__push(&queue->directories[SEQUENCE_IMPLIED_CALLS].stripes, job->implied))
		return -ENOMEM;
	return stripe_queue__store_stripe(queue, job->sequence, &job->summary, &job->packer);
}

/* The oldest job has been retired, and given its rows. */
static void stripe_queue__submit(struct stripe_queue *queue, enum sequence sequence)
{
	struct stripe_job *job = &queue->ring[queue->oldest];

	job->in_use = true;
	job->sequence = sequence;
	job->summary.blob = queue->next_blob++;
	work_queue__submit(queue->workers, &job->job);
	queue->oldest = (queue->oldest + 1) % queue->ring_size;
}

int stripe_queue__add_samples(struct stripe_queue *queue, struct sample_rows *samples)
{
	struct stripe_job *job = &queue->ring[queue->oldest];
	int err = stripe_queue__retire(queue, job);
	struct sample_rows used = job->samples;

	if (err)
		return err;
	job->samples = *samples;
	*samples = used;
	stripe_queue__submit(queue, SEQUENCE_SAMPLES);
	return 0;
}

int stripe_queue__add_calls(struct stripe_queue *queue, enum sequence sequence,
			    struct call_rows *calls)
{
	struct stripe_job *job = &queue->ring[queue->oldest];
	int err = stripe_queue__retire(queue, job);
	struct call_rows used = job->calls;

	if (err)
		return err;
	job->calls = *calls;
	*calls = used;
	stripe_queue__submit(queue, sequence);
	return 0;
}

static int stripe_queue__store_index_stripe(struct stripe_queue *queue)
{
	struct stripe_summary summary = { .blob = queue->next_blob++ };
	int err = index_stripe__encode(queue->index_stripe.items, queue->index_stripe.count,
				       &queue->packer, &summary);

	if (!err)
		err = packer__finish(&queue->packer, summary.blob);
	if (err)
		return err;
	queue->index_stripe.count = 0;
	return stripe_queue__store_stripe(queue, SEQUENCE_INDEX, &summary, &queue->packer);
}

static int add_to_index(void *context, const struct index_entry *entries, size_t count)
{
	struct stripe_queue *queue = context;
	int err = 0;

	for (size_t i = 0; i < count && !err; i++) {
		struct index_pair pair = { entries[i].key, entries[i].rowid };

		if (pair.key == queue->last_pair.key && pair.blob == queue->last_pair.blob)
			continue;
		queue->last_pair = pair;
		err = vector__push(&queue->index_stripe, pair);
		if (queue->index_stripe.count == MAX_STRIPE_INDEX_ENTRIES)
			err = stripe_queue__store_index_stripe(queue);
	}
	return err;
}

static int stripe_queue__store_directory(struct stripe_queue *queue, enum sequence sequence)
{
	int err = directory__encode(&queue->directories[sequence], sequence, &queue->packer);

	if (err)
		return err;
	return packer__finish(&queue->packer, sequence) ?:
		       stripe_queue__store_blob(queue, sequence, &queue->packer);
}

int stripe_queue__finish(struct stripe_queue *queue)
{
	int err = 0;

	for (size_t i = 0; i < queue->ring_size && !err; i++)
		err = stripe_queue__retire(queue,
					   &queue->ring[(queue->oldest + i) % queue->ring_size]);
	if (!err)
		err = sorter__finish(&queue->index, add_to_index, queue);
	if (!err && queue->index_stripe.count)
		err = stripe_queue__store_index_stripe(queue);
	for (enum sequence sequence = 0; sequence < SEQUENCE_COUNT && !err; sequence++)
		err = stripe_queue__store_directory(queue, sequence);
	return err;
}
