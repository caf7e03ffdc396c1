// SPDX-License-Identifier: GPL-2.0-or-later
#include "session/call_chain.h"

#include "base/hash.h"
#include "calls/call_sites.h"
#include "session/stack_dump.h"

/* A dump has at most 64 KiB, but a corrupt signal frame could lead in a circle. */
#define MAX_UNWOUND_FRAMES 8192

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

/* The result is valid until the next call. */
static struct cached_location *resolve(const struct resolver *resolver, enum address_kind kind,
				       uint64_t ip)
{
	uint64_t generation = resolver->generation;
	struct cached_location *slot =
		&resolver->chain->cache[kind][hash__mix(ip, generation) % LOCATION_CACHE_SIZE];

	if (likely(slot->ip == ip && slot->generation == generation && generation))
		return slot;
	slot->ip = ip;
	slot->rule = NULL;
	slot->location = thread__resolve(resolver->thread, kind, ip, NULL);
	/* An unmapped address is not cached: mapping it later would not change the generation. */
	slot->generation = slot->location.symbol ? generation : 0;
	return slot;
}

static struct resolver resolver_for(struct call_chain *chain, const struct thread *thread)
{
	bool is_host = thread->machine->pid == HOST_PID;

	return (struct resolver){ chain, thread, is_host ? thread__code_generation(thread) : 0 };
}

static int add_frame(const struct resolver *resolver, enum address_kind kind, uint64_t ip,
		     bool follows_call)
{
	struct chain_frame frame = { ip, resolve(resolver, kind, ip)->location, follows_call };

	return vector__push(&resolver->chain->frames, frame);
}

/* With --call-graph lbr, the branch stack holds the open calls of user space. */
static int add_lbr_frames(const struct resolver *resolver, const struct sample_fields *fields)
{
	int err = add_frame(resolver, ADDRESS_USER, fields->branch_stack[0].to, false);

	for (size_t i = 0; !err && i < fields->branch_stack_size; i++)
		err = add_frame(resolver, ADDRESS_USER, fields->branch_stack[i].from, false);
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
	struct resolver resolver = resolver_for(chain, sample->thread);
	enum address_kind kind = ADDRESS_ANY;
	int err = 0;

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
			err = add_frame(&resolver, kind, ip,
					i && fields->callchain[i - 1] < PERF_CONTEXT_MAX);
	}
	sample->chain = chain->frames.items;
	sample->chain_size = chain->frames.count;
	return err;
}

/* As in perf, a caller's address is the last byte of its call. */
static int add_unwound_frames(const struct resolver *resolver, struct unwinder *unwinder)
{
	bool has_caller = true;

	for (size_t count = 0; has_caller && count < MAX_UNWOUND_FRAMES; count++) {
		uint64_t ip = unwinder->registers[DWARF_IP];
		struct cached_location *at = resolve(resolver, ADDRESS_USER,
						     unwinder__address(unwinder));
		struct chain_frame frame = { .ip = at->ip, .location = at->location };

		if (!at->rule)
			at->rule = location__unwind_rule(at->location);
		has_caller = unwinder__step_by(unwinder, at->location, at->rule);
		/* A handler returns to the start of a function, which made no call: name that. */
		if (unwinder->state == UNWIND_AT_INTERRUPTED)
			frame.location = resolve(resolver, ADDRESS_USER, ip)->location;
		if (vector__push(&resolver->chain->frames, frame))
			return -ENOMEM;
	}
	return 0;
}

int call_chain__unwind(struct call_chain *chain, struct sample *sample, bool *is_cut)
{
	struct resolver resolver = resolver_for(chain, sample->thread);
	struct stack_dump dump;
	int err;

	/* A chain that reaches user space was followed by the kernel, and needs nothing more. */
	if ((chain->frames.count && !is_kernel_address(vector__last(&chain->frames)->ip)) ||
	    !stack_dump__open(&dump, sample->fields))
		return 0;
	err = add_unwound_frames(&resolver, &dump.unwinder);
	*is_cut = dump.unwinder.state == UNWIND_LACKS_MEMORY;
	sample->chain = chain->frames.items;
	sample->chain_size = chain->frames.count;
	sample->chain_is_unwound = true;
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

int call_chain__charge_sites(struct call_tree *tree, const struct sample *sample, size_t depth,
			     struct call_path *path)
{
	const struct symbol *innermost = depth ? sample->chain[0].location.symbol : NULL;

	if (path->symbol != (innermost ? innermost->function : NULL))
		path = path->parent;
	for (size_t i = 1; i < depth; i++, path = path->parent) {
		struct location at = sample->chain[i].location;
		struct call_site *site;

		/* A return address may belong to the next inlined copy. */
		at.offset -= at.offset > 0;
		site = call_sites__find(tree, path, at);
		if (!site)
			return -ENOMEM;
		site->cost.period += sample->period;
	}
	return 0;
}
