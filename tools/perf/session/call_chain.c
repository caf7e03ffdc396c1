// SPDX-License-Identifier: GPL-2.0-or-later
#include "session/call_chain.h"

#include "base/hash.h"

/* The chain of one sample, while it is being resolved. */
struct resolver {
	struct call_chain *chain;
	const struct thread *thread;
	uint64_t generation; /* of the thread's address space; 0 in a guest, which has no cache */
};

void call_chain__free(struct call_chain *chain)
{
	vector__free(&chain->frames);
}

static struct location resolve(const struct resolver *resolver, enum address_kind kind, uint64_t ip)
{
	uint64_t generation = resolver->generation;
	struct cached_location *slot =
		&resolver->chain->cache[kind][hash__mix(ip, generation) % LOCATION_CACHE_SIZE];

	if (!generation)
		return thread__resolve(resolver->thread, kind, ip, NULL);
	if (likely(slot->ip == ip && slot->generation == generation))
		return slot->location;
	slot->ip = ip;
	slot->location = thread__resolve(resolver->thread, kind, ip, NULL);
	/* An unmapped address is not cached: mapping it later would not change the generation. */
	slot->generation = slot->location.symbol ? generation : 0;
	return slot->location;
}

static int add_frame(const struct resolver *resolver, enum address_kind kind, uint64_t ip)
{
	struct chain_frame frame = { ip, resolve(resolver, kind, ip) };

	return vector__push(&resolver->chain->frames, frame);
}

/* With --call-graph lbr, the branch stack holds the open calls of user space. */
static int add_lbr_frames(const struct resolver *resolver, const struct sample_fields *fields)
{
	int err = add_frame(resolver, ADDRESS_USER, fields->branch_stack[0].to);

	for (size_t i = 0; !err && i < fields->branch_stack_size; i++)
		err = add_frame(resolver, ADDRESS_USER, fields->branch_stack[i].from);
	return err;
}

/* A PERF_CONTEXT_* entry in a chain says what kind the addresses after it are. */
static enum address_kind kind_of_context(uint64_t context)
{
	if (context == PERF_CONTEXT_KERNEL || context == PERF_CONTEXT_GUEST_KERNEL)
		return ADDRESS_KERNEL;
	if (context == PERF_CONTEXT_USER || context == PERF_CONTEXT_GUEST_USER)
		return ADDRESS_USER;
	return ADDRESS_ANY;
}

int call_chain__resolve(struct call_chain *chain, struct sample *sample)
{
	const struct sample_fields *fields = sample->fields;
	bool in_lbr = fields->branch_stack_size &&
		      (sample->event->attr.branch_sample_type & PERF_SAMPLE_BRANCH_CALL_STACK);
	struct resolver resolver = { .chain = chain, .thread = sample->thread };
	enum address_kind kind = ADDRESS_ANY;
	int err = 0;

	if (sample->thread->machine->pid == HOST_PID)
		resolver.generation = thread__code_generation(sample->thread);
	chain->frames.count = 0;
	for (size_t i = 0; !err && i < fields->callchain_size; i++) {
		uint64_t ip = fields->callchain[i];

		if (ip == PERF_CONTEXT_USER && in_lbr) {
			err = add_lbr_frames(&resolver, fields);
			break;
		}
		if (ip >= PERF_CONTEXT_MAX)
			kind = kind_of_context(ip);
		else
			err = add_frame(&resolver, kind, ip);
	}
	sample->chain = chain->frames.items;
	sample->chain_size = chain->frames.count;
	return err;
}

struct call_path *call_chain__find_path(struct call_tree *tree, const struct sample *sample,
					size_t depth)
{
	struct call_path *path = call_tree__root(tree);

	for (size_t i = depth; path && i--;)
		path = call_tree__child(tree, path, sample->chain[i].location.symbol,
					sample->chain[i].ip);
	/* A chain may lack the sample's own function, as a user-only chain of a kernel sample does. */
	if (path && (!depth || (sample->at.symbol && path->symbol != sample->at.symbol->function)))
		path = call_tree__child(tree, path, sample->at.symbol, 0);
	return path;
}
