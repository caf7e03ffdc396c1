// SPDX-License-Identifier: GPL-2.0-or-later
#include "data/read/deferred.h"

#include <assert.h>

/* Past this, the oldest sample is delivered with only the kernel's part of its chain. */
#define HELD_SIZE_MAX (64 << 20)

/* The user part of a call chain. All samples from one entry into the kernel share it. */
struct user_chain {
	uint64_t cookie;
	size_t references; /* held records that point here; it is freed at 0 */
	size_t size; /* of @ips */
	uint64_t *ips; /* NULL until the chain arrives */
};

struct held_record {
	struct held_record *newer; /* NULL for the newest */
	struct user_chain *chain; /* NULL unless it is a sample with a deferred chain */
	struct raw_record raw; /* points to @body */
	uint8_t body[];
};

static struct user_chain *wait_for(struct deferred *deferred, uint64_t cookie)
{
	struct user_chain *chain = hash__find(&deferred->waiting, cookie, 0);

	if (!chain) {
		chain = calloc(1, sizeof(*chain));
		if (!chain || hash__put(&deferred->waiting, cookie, 0, chain)) {
			free(chain);
			return NULL;
		}
		chain->cookie = cookie;
	}
	chain->references++;
	return chain;
}

static void release(struct deferred *deferred, struct held_record *held)
{
	struct user_chain *chain = held ? held->chain : NULL;

	if (chain && !--chain->references) {
		if (!chain->ips)
			hash__remove(&deferred->waiting, chain->cookie, 0);
		deferred->held -= chain->size * sizeof(*chain->ips);
		free(chain->ips);
		free(chain);
	}
	free(held);
}

int deferred__hold(struct deferred *deferred, const struct raw_record *raw,
		   const struct record *record)
{
	const struct sample_fields *sample = &record->sample;
	struct held_record *held = malloc(sizeof(*held) + raw->size);

	if (!held)
		return -ENOMEM;
	*held = (struct held_record){ .raw = *raw };
	held->raw.body = memcpy(held->body, raw->body, raw->size);
	if (deferred->oldest)
		deferred->newest->newer = held;
	else
		deferred->oldest = held;
	deferred->newest = held;
	deferred->held += sizeof(*held) + raw->size;
	if (!deferred__is_needed(record))
		return 0;
	held->chain = wait_for(deferred, sample->callchain[sample->callchain_size - 1]);
	return held->chain ? 0 : -ENOMEM;
}

int deferred__supply(struct deferred *deferred, const struct raw_record *raw)
{
	struct cursor body = raw_record__body(raw);
	uint64_t cookie = cursor__u64(&body), size = cursor__u64(&body);
	struct user_chain *chain = hash__find(&deferred->waiting, cookie, 0);

	if (body.overrun || size > body.left / sizeof(uint64_t))
		return -EBADMSG;
	if (!chain)
		return 0;
	chain->ips = calloc(size + 1, sizeof(*chain->ips));
	if (!chain->ips)
		return -ENOMEM;
	while (chain->size < size)
		chain->ips[chain->size++] = cursor__u64(&body);
	deferred->held += size * sizeof(*chain->ips);
	hash__remove(&deferred->waiting, cookie, 0);
	return 0;
}

static void join(struct deferred *deferred, const struct user_chain *chain,
		 struct sample_fields *sample)
{
	size_t size = sample->callchain_size - 2;

	assert(size + 1 + chain->size <= ARRAY_SIZE(deferred->joined));
	memcpy(deferred->joined, sample->callchain, size * sizeof(uint64_t));
	if (chain->ips && chain->size) {
		deferred->joined[size++] = PERF_CONTEXT_USER;
		memcpy(deferred->joined + size, chain->ips, chain->size * sizeof(uint64_t));
	}
	sample->callchain = deferred->joined;
	sample->callchain_size = size + chain->size;
}

bool deferred__take(struct deferred *deferred, bool ending, struct parser *parser,
		    struct record *record)
{
	struct held_record *held = deferred->oldest;

	if (!held ||
	    (held->chain && !held->chain->ips && !ending && deferred->held <= HELD_SIZE_MAX))
		return false;
	release(deferred, deferred->taken);
	deferred->taken = held;
	deferred->oldest = held->newer;
	deferred->held -= sizeof(*held) + held->raw.size;
	parser__parse(parser, &held->raw, record);
	if (held->chain)
		join(deferred, held->chain, &record->sample);
	return true;
}

void deferred__free(struct deferred *deferred)
{
	release(deferred, deferred->taken);
	while (deferred->oldest) {
		struct held_record *held = deferred->oldest;

		deferred->oldest = held->newer;
		release(deferred, held);
	}
	hash__free(&deferred->waiting);
}
