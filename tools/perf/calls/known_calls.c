// SPDX-License-Identifier: GPL-2.0-or-later
#include "calls/known_calls.h"

#include "calls/call_sites.h"

#define MISSES_PER_REVIEW (1 << 15)
#define USEFUL_STEPS_PER_MISS 10
#define FIRST_REST_STEPS (1 << 19)
#define MAX_REST_DOUBLINGS 6

/* The open calls of a known call, as its steps are read again. Entry 0 is its caller. */
struct replay {
	const struct call_tree *tree;
	size_t depth;
	struct call_path *paths[KNOWN_CALL_MAX_STEPS];
	struct skipped_code skipped[KNOWN_CALL_MAX_STEPS];
};

/* Moves to the step's path: a child of the last step's, or one that is open. True if a child. */
static bool replay__enter(struct replay *replay, struct step step)
{
	struct call_path *path = replay->tree->paths.items[step.path - 1];

	if (path->parent == replay->paths[replay->depth]) {
		replay->paths[++replay->depth] = path;
		replay->skipped[replay->depth] = (struct skipped_code){ 0 };
		return true;
	}
	while (replay->depth && replay->paths[replay->depth] != path)
		replay->depth--;
	return false;
}

static void replay__start(struct replay *replay, const struct call_tree *tree, struct step first)
{
	replay->tree = tree;
	replay->depth = 0;
	replay->paths[0] = tree->paths.items[first.path - 1];
	replay->skipped[0] = (struct skipped_code){ 0 };
}

/* The site of the call whose first step is @step: the step before, or the one that led to its stub. */
static struct location site_before(const struct known_call *call, const struct step_rule *rules,
				   size_t step)
{
	const struct step_rule *earlier = step > 1 ? &rules[call->tokens[step - 2]] : NULL;

	if (earlier && (earlier->kind == RULE_CALL_TO_STUB || earlier->kind == RULE_JUMP_TO_STUB))
		return earlier->site;
	return rules[call->tokens[step - 1]].site;
}

/* A known call has no tick, and so takes no time. */
static void settle(const struct known_call *call, struct step_rule *rules, struct call_tree *tree)
{
	struct call_site *sites[KNOWN_CALL_MAX_STEPS]; /* by depth; NULL if it is not counted */
	uint64_t repeats = call->repeats;
	struct replay replay;

	replay__start(&replay, tree, call->steps[0]);
	for (size_t i = 0; repeats && i < call->count; i++) {
		bool opens = replay__enter(&replay, call->steps[i]);
		struct skipped_code *skipped = &replay.skipped[replay.depth];
		struct call_path *path = replay.paths[replay.depth];
		struct step_rule *rule = &rules[call->tokens[i]];

		if (opens) {
			struct call_site *site = call_sites__of_call(tree, path,
								     site_before(call, rules, i));

			path->calls += repeats;
			if (site)
				site->calls += repeats;
			sites[replay.depth] = site;
		}
		for (size_t depth = replay.depth; depth; depth--) {
			if (sites[depth]) {
				sites[depth]->cost.branches += repeats;
				sites[depth]->cost.insns += repeats * rule->insns;
			}
		}
		path->self.branches += repeats;
		path->self.insns += repeats * rule->insns;
		rule->count += repeats;
		if (rule->kind == RULE_FORWARD)
			skipped_code__jump_forward(skipped, rule->from, rule->to);
		else if (rule->kind == RULE_BACKWARD)
			loop__iterate(rule->loop, skipped, rule->to, repeats);
	}
}

static struct known_call *copy_call(const struct seen_call *seen, const struct step_rule *rules,
				    const struct call_tree *tree)
{
	size_t count = seen->count;
	struct known_call *call =
		malloc(sizeof(*call) + count * (sizeof(*call->tokens) + sizeof(*call->steps)));
	struct replay replay;

	if (!call)
		return NULL;
	*call = (struct known_call){ .caller = seen->caller, .count = count, .calls = seen->calls };
	call->steps = mempcpy(call->tokens, seen->tokens, count * sizeof(*call->tokens));
	memcpy(call->steps, seen->steps, count * sizeof(*call->steps));
	replay__start(&replay, tree, seen->steps[0]);
	for (size_t i = 0; i < count; i++) {
		replay__enter(&replay, seen->steps[i]);
		call->depth = max(call->depth, replay.depth);
		call->insns += rules[seen->tokens[i]].insns;
	}
	return call;
}

/* A free way, or one whose call has not been repeated since the last time that we looked. */
static struct known_call **choose_way(struct known_call_set *set)
{
	struct known_call **chosen = NULL;

	for (struct known_call **way = set->ways; way < set->ways + KNOWN_CALL_WAYS; way++) {
		if (!*way)
			return way;
		if ((*way)->repeats == (*way)->repeats_when_aged)
			chosen = way;
		/* A call with many repeats survives a few quiet rounds. */
		(*way)->repeats_when_aged += ((*way)->repeats - (*way)->repeats_when_aged + 1) / 2;
	}
	return chosen;
}

void known_calls__add(struct known_call_set *set, const struct seen_call *seen,
		      struct step_rule *rules, struct call_tree *tree)
{
	struct known_call **way = choose_way(set);
	struct known_call *call = way ? copy_call(seen, rules, tree) : NULL;

	if (!call)
		return;
	if (*way)
		settle(*way, rules, tree);
	free(*way);
	*way = call;
	set->counts[way - set->ways] = call->count;
	set->last_tokens[way - set->ways] = call->tokens[call->count - 1];
}

bool known_calls__are_useful(struct known_calls *known, uint64_t sample)
{
	if (known->misses >= MISSES_PER_REVIEW) {
		if (known->repeated_steps >= USEFUL_STEPS_PER_MISS * known->misses) {
			known->poor_reviews = 0;
		} else {
			known->rest_until = sample +
					    ((uint64_t)FIRST_REST_STEPS << known->poor_reviews);
			known->poor_reviews += known->poor_reviews < MAX_REST_DOUBLINGS;
		}
		known->repeated_steps = known->misses = 0;
	}
	return sample >= known->rest_until;
}

void known_calls__settle(struct known_calls *known, struct step_rule *rules, struct call_tree *tree)
{
	for (size_t set = 0; set < ARRAY_SIZE(known->sets); set++)
		for (size_t way = 0; way < KNOWN_CALL_WAYS && known->sets[set].ways[way]; way++)
			settle(known->sets[set].ways[way], rules, tree);
	known_calls__free(known);
}

void known_calls__free(struct known_calls *known)
{
	known->last_found = NULL;
	for (size_t set = 0; set < ARRAY_SIZE(known->sets); set++) {
		struct known_call **ways = known->sets[set].ways;

		for (size_t way = 0; way < KNOWN_CALL_WAYS && ways[way]; way++) {
			free(ways[way]);
			ways[way] = NULL;
			known->sets[set].counts[way] = 0;
		}
	}
}
