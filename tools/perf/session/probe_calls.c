// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The kernel gives every entry probe the field __probe_ip, and every return
 * probe __probe_func. A return belongs to the innermost open call of that
 * function in its thread; calls above it were skipped, by longjmp or an exception.
 *
 * An entry probe that has no return probe must not open a call, or all later
 * calls would pile up on it. The recording does not say where probes sit, so
 * their names decide: "f" or "f_entry" goes with "f__return", "f_ret" or "f_exit".
 * If some return probe is left without a partner, each remaining entry probe is a
 * "possible entry": it opens a call if it hits at the start of a function.
 */
#include "session/probe_calls.h"

#include <string.h>

#include "base/cursor.h"
#include "session/marker.h"

/* A probe on a function may sit after its endbr64. */
#define MAX_ENTRY_OFFSET 4

enum probe_role { ROLE_NONE, ROLE_ENTRY, ROLE_POSSIBLE_ENTRY, ROLE_RETURN };

struct probe {
	enum probe_role role;
	/* The rest is valid unless the role is ROLE_NONE. */
	const struct tracepoint_field *address; /* holds the probed function's address */
	const char *name;
	bool paired; /* its name matches that of a probe in the opposite role */
};

struct open_call {
	struct call call; /* its return time and sample are not set yet */
	struct call_path *path; /* the same as the call's, but writable */
	uint64_t address; /* of the probe */
};

struct probed_thread {
	VECTOR(struct open_call) stack;
	uint64_t time, sample; /* of its last hit */
};

struct probe_calls {
	struct call_context *context;
	bool swapped; /* the recording has the other byte order */
	uint64_t time; /* of the last sample of any kind */
	VECTOR(struct probed_thread) threads; /* by the thread's index */
	struct probe probes[]; /* by the event's index */
};

static struct probe describe_probe(const struct event *event, const struct tracepoints *tracepoints)
{
	const struct tracepoint *tracepoint = NULL;
	const struct tracepoint_field *address;

	if (event->attr.type == PERF_TYPE_TRACEPOINT && !marker_reader__wants(event))
		tracepoint = tracepoints__find(tracepoints, event->attr.config);
	if (!tracepoint)
		return (struct probe){ .role = ROLE_NONE };
	address = tracepoint__field(tracepoint, "__probe_func");
	if (address)
		return (struct probe){ ROLE_RETURN, address, tracepoint->name, false };
	address = tracepoint__field(tracepoint, "__probe_ip");
	return (struct probe){ address ? ROLE_ENTRY : ROLE_NONE, address, tracepoint->name, false };
}

/* The length of a probe's name without a suffix that marks its role. */
static size_t stem_length(const char *name)
{
	static const char *const suffixes[] = { "__return", "_return", "_ret",	"_exit",
						"__entry",  "_entry",  "_enter" };
	size_t length = strlen(name);

	for (size_t i = 0; i < ARRAY_SIZE(suffixes); i++)
		if (length > strlen(suffixes[i]) &&
		    !strcmp(name + length - strlen(suffixes[i]), suffixes[i]))
			return length - strlen(suffixes[i]);
	return length;
}

/* A function's own name may end in such a suffix: "do_exit" goes with "do_exit__return". */
static bool names_match(const char *entry, const char *ret)
{
	size_t stem = stem_length(ret);

	return !strncmp(entry, ret, stem) && (!entry[stem] || stem_length(entry) == stem);
}

/* Returns whether there is any return probe. */
static bool pair_probes(struct probe *first, struct probe *end)
{
	bool returns = false, lone_returns = false;

	for (struct probe *ret = first; ret < end; ret++) {
		if (ret->role != ROLE_RETURN)
			continue;
		for (struct probe *entry = first; entry < end; entry++)
			if (entry->role == ROLE_ENTRY && names_match(entry->name, ret->name))
				entry->paired = ret->paired = true;
		returns = true;
		lone_returns |= !ret->paired;
	}
	for (struct probe *entry = first; entry < end; entry++)
		if (entry->role == ROLE_ENTRY && !entry->paired)
			entry->role = lone_returns ? ROLE_POSSIBLE_ENTRY : ROLE_NONE;
	return returns;
}

int probe_calls__new(struct probe_calls **made, struct call_context *context,
		     const struct recording_info *info, const struct tracepoints *tracepoints)
{
	struct probe_calls *probes =
		calloc(1, sizeof(*probes) + info->event_count * sizeof(struct probe));

	*made = NULL;
	if (!probes)
		return -ENOMEM;
	probes->context = context;
	probes->swapped = info->swapped;
	for (size_t i = 0; i < info->event_count; i++)
		probes->probes[i] = describe_probe(info->events[i], tracepoints);
	if (pair_probes(probes->probes, probes->probes + info->event_count))
		*made = probes;
	else
		free(probes);
	return 0;
}

void probe_calls__delete(struct probe_calls *probes)
{
	if (!probes)
		return;
	vector__for_each(probed, &probes->threads)
		vector__free(&probed->stack);
	vector__free(&probes->threads);
	free(probes);
}

/* Finds or adds one, which may move the others. NULL when out of memory. */
static struct probed_thread *find_thread(struct probe_calls *probes, const struct thread *thread)
{
	while (probes->threads.count <= thread->index)
		if (vector__push(&probes->threads, (struct probed_thread){}))
			return NULL;
	return &probes->threads.items[thread->index];
}

/* Charges the time since the last hit to the innermost call. */
static void advance(struct probed_thread *probed, uint64_t time)
{
	if (time <= probed->time)
		return;
	if (probed->stack.count)
		vector__last(&probed->stack)->path->self.time += time - probed->time;
	probed->time = time;
}

static int open_call(struct probe_calls *probes, struct probed_thread *probed,
		     struct thread *thread, struct symbol *symbol, uint64_t address, uint32_t flags)
{
	const struct open_call *caller = probed->stack.count ? vector__last(&probed->stack) : NULL;
	struct call_tree *tree = &probes->context->tree;
	struct call_path *path = call_tree__child(
		tree, caller ? caller->path : call_tree__root(tree), symbol, address);
	struct call call = {
		.id = ++tree->call_count,
		.parent_id = caller ? caller->call.id : 0,
		.thread = thread,
		.comm = thread->leader->exec_comm,
		.path = path,
		.call_time = probed->time,
		.call_sample = probed->sample,
		.flags = flags,
	};

	if (!path)
		return -ENOMEM;
	path->calls += !(flags & CALL_NOT_SEEN);
	return vector__push(&probed->stack, (struct open_call){ call, path, address });
}

static int close_call(struct probe_calls *probes, struct probed_thread *probed, uint32_t flags)
{
	struct call *call = &probed->stack.items[--probed->stack.count].call;

	call->return_time = probed->time;
	call->return_sample = probed->sample;
	call->flags |= flags;
	return probes->context->call(probes->context, call);
}

static int unwind(struct probe_calls *probes, struct probed_thread *probed, size_t depth)
{
	int err = 0;

	while (!err && probed->stack.count > depth)
		err = close_call(probes, probed, CALL_NO_RETURN);
	return err;
}

/*
 * The number of open calls up to the innermost call of this function; 0 if it has
 * none. An entry probe may sit after the prologue, so we also compare symbols.
 */
static size_t find_depth(const struct probed_thread *probed, const struct symbol *symbol,
			 uint64_t address)
{
	const struct symbol *function = symbol && symbol->kind != SYMBOL_UNKNOWN ?
						symbol->function :
						NULL;
	size_t depth = probed->stack.count;

	for (; depth; depth--) {
		const struct open_call *open = &probed->stack.items[depth - 1];

		if (open->address == address || (function && open->path->symbol == function))
			break;
	}
	return depth;
}

static int take_return(struct probe_calls *probes, struct probed_thread *probed,
		       struct thread *thread, struct symbol *symbol, uint64_t address,
		       const struct call_path **path)
{
	size_t depth = find_depth(probed, symbol, address);
	int err = depth ? unwind(probes, probed, depth) :
			  open_call(probes, probed, thread, symbol, address, CALL_NOT_SEEN);

	if (err)
		return err;
	*path = vector__last(&probed->stack)->path;
	return close_call(probes, probed, 0);
}

static int take_entry(struct probe_calls *probes, struct probed_thread *probed,
		      struct thread *thread, struct symbol *symbol, uint64_t address,
		      const struct call_path **path)
{
	int err = probed->stack.count < MAX_CALL_DEPTH ? 0 : unwind(probes, probed, 0);

	if (err)
		return err;
	err = open_call(probes, probed, thread, symbol, address, 0);
	if (!err)
		*path = vector__last(&probed->stack)->path;
	return err;
}

/* 0 if the sample does not hold it. */
static uint64_t function_address(const struct probe_calls *probes, const struct probe *probe,
				 const struct sample_fields *fields)
{
	struct cursor field = { .swapped = probes->swapped };

	field.at = tracepoint_field__bytes(probe->address, fields->raw, fields->raw_size,
					   &field.left);
	return field.at && (field.left == 4 || field.left == 8) ? cursor__uint(&field, field.left) :
								  0;
}

int probe_calls__sample(struct probe_calls *probes, const struct sample *sample,
			const struct call_path **path)
{
	const struct probe *probe = &probes->probes[sample->event->index];
	struct probed_thread *probed;
	struct location at;
	uint64_t address;

	probes->time = max(probes->time, sample->time);
	if (probe->role == ROLE_NONE)
		return 0;
	address = function_address(probes, probe, sample->fields);
	at = thread__resolve(sample->thread, ADDRESS_ANY, address, NULL);
	if (!address || (probe->role == ROLE_POSSIBLE_ENTRY && at.symbol &&
			 at.symbol->kind != SYMBOL_UNKNOWN && at.offset > MAX_ENTRY_OFFSET))
		return 0;

	probed = find_thread(probes, sample->thread);
	if (!probed)
		return -ENOMEM;
	advance(probed, sample->time);
	probed->sample = sample->id;
	if (probe->role == ROLE_RETURN)
		return take_return(probes, probed, sample->thread, at.symbol, address, path);
	return take_entry(probes, probed, sample->thread, at.symbol, address, path);
}

int probe_calls__fork(struct probe_calls *probes, struct thread *parent, struct thread *child,
		      uint64_t time)
{
	struct probed_thread *from, *to;
	int err = 0;

	if (!probes)
		return 0;
	to = find_thread(probes, parent) ? find_thread(probes, child) : NULL;
	if (!to)
		return -ENOMEM;
	from = &probes->threads.items[parent->index];
	to->time = max(time, from->time);
	to->sample = from->sample;
	for (size_t i = 0; !err && i < from->stack.count; i++) {
		const struct open_call *open = &from->stack.items[i];

		err = open_call(probes, to, child, open->path->symbol, open->address,
				CALL_NOT_SEEN);
	}
	return err;
}

static int end_stack(struct probe_calls *probes, struct probed_thread *probed, uint64_t time)
{
	int err;

	advance(probed, time);
	err = unwind(probes, probed, 0);
	vector__free(&probed->stack);
	return err;
}

int probe_calls__end_thread(struct probe_calls *probes, struct thread *thread, uint64_t time)
{
	if (!probes || thread->index >= probes->threads.count)
		return 0;
	return end_stack(probes, &probes->threads.items[thread->index], time);
}

int probe_calls__end(struct probe_calls *probes)
{
	int err = 0;

	if (!probes)
		return 0;
	for (size_t i = 0; !err && i < probes->threads.count; i++)
		err = end_stack(probes, &probes->threads.items[i], probes->time);
	return err;
}
