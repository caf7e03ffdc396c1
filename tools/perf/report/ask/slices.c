// SPDX-License-Identifier: GPL-2.0-or-later
#include "report/ask/slices.h"

#include <math.h>

#define MAX_DEPTH 512
#define MAX_LANES 16
/* Of the calls that are read for one picture, and of those that are in it. */
#define MAX_GATHERED 100000
#define MAX_SLICES 50000
/* Up to this many calls for each pixel of the width, none is left out. */
#define CALLS_PER_PIXEL 4
/* A step of more pixels than this gets a warning. */
#define COARSEST_PIXELS 16
/* How far the calls that have one time are spread: in all, and for each branch. In nanoseconds. */
#define MAX_SPREAD 4096
#define MAX_SPREAD_PER_BRANCH 4

struct path {
	int64_t id, function;
	uint32_t depth;
};

/* The starts and ends of one thread's calls that have the same time. */
struct tick {
	int64_t thread, time;
	struct stretch samples;
	int64_t length; /* that they are spread over */
};

struct gatherer {
	struct call_search search;
	struct tracks *tracks;
	const struct viewport *viewport;
	sqlite3_stmt *path_by_id;
	VECTOR(struct path) unknown_paths; /* scratch for find_path() */
	VECTOR(struct call_row) calls;
	bool is_too_deep;

	struct hash ticks; /* by thread and time; empty unless every call was gathered */
	struct arena memory;
};

/* Reads the path, and those of its callers that are not yet known. */
static int find_path(struct gatherer *gatherer, int64_t id, const struct path **found)
{
	static const struct path unknown;
	struct tracks *tracks = gatherer->tracks;
	sqlite3_stmt *row = gatherer->path_by_id;
	int err = 0;

	gatherer->unknown_paths.count = 0;
	for (*found = NULL; !err && id > 1 && !(*found = hash__find(&tracks->paths, id, 0));) {
		struct path path = { .id = id };

		sqlite3_reset(row);
		sqlite3_bind_int64(row, 1, id);
		id = 0;
		if (database__next_row(tracks->database, row, &err)) {
			id = sqlite3_column_int64(row, 0);
			path.function = sqlite3_column_int64(row, 1);
		}
		err = err ?: vector__push(&gatherer->unknown_paths, path);
	}
	while (!err && gatherer->unknown_paths.count) {
		struct path next = gatherer->unknown_paths.items[--gatherer->unknown_paths.count];
		struct path *path = hash__find_or_add(&tracks->paths, next.id, 0, &tracks->memory,
						      sizeof(*path));

		if (!path)
			return -ENOMEM;
		next.depth = *found ? (*found)->depth + 1 : 0;
		*path = next;
		*found = path;
	}
	*found = *found ?: &unknown;
	return err;
}

static int compare_ids(const void *a, const void *b)
{
	return three_way(*(const int64_t *)a, *(const int64_t *)b);
}

static int gather_call(struct call_search *search, const struct call_row *call)
{
	struct gatherer *gatherer = container_of(search, struct gatherer, search);
	const struct viewport *viewport = gatherer->viewport;
	const struct path *path;
	int err;

	if (!bsearch(&call->thread_id, viewport->threads.items, viewport->threads.count,
		     sizeof(int64_t), compare_ids))
		return 0;
	err = find_path(gatherer, call->call_path_id, &path);
	gatherer->is_too_deep |= !err && path->depth >= MAX_DEPTH;
	if (err || path->depth >= MAX_DEPTH)
		return err;
	return gatherer->calls.count == MAX_GATHERED ? -E2BIG :
						       vector__push(&gatherer->calls, *call);
}

static int gather(struct gatherer *gatherer)
{
	gatherer->calls.count = 0;
	return call_index__search(&gatherer->tracks->calls, &gatherer->search);
}

static int gatherer__init(struct gatherer *gatherer, struct tracks *tracks,
			  const struct viewport *viewport)
{
	const struct axis *axis = viewport->axis;
	/* So that a tick is spread alike in every viewport. */
	int64_t margin = axis->clock == CLOCK_OF_TIME ? MAX_SPREAD : 0;

	*gatherer = (struct gatherer){
		.search = { axis->clock,
			    { axis->origin + (int64_t)floor(viewport->from) - margin,
			      axis->origin + (int64_t)ceil(viewport->to) + margin },
			    .found = gather_call },
		.tracks = tracks,
		.viewport = viewport,
	};
	return database__query(tracks->database, &gatherer->path_by_id,
			       "SELECT iif(parent_id < id, parent_id, 0), symbol_id "
			       "FROM main.call_paths WHERE id = ?");
}

static void gatherer__free(struct gatherer *gatherer)
{
	sqlite3_finalize(gatherer->path_by_id);
	vector__free(&gatherer->unknown_paths);
	vector__free(&gatherer->calls);
	hash__free(&gatherer->ticks);
	arena__free(&gatherer->memory);
}

static int add_to_tick(struct gatherer *gatherer, int64_t thread, int64_t time, int64_t sample)
{
	struct tick *tick;

	if (!stretch__overlaps((struct stretch){ time, time }, gatherer->search.stretch) ||
	    sample < 0)
		return 0;
	tick = hash__find_or_add(&gatherer->ticks, thread, time, &gatherer->memory, sizeof(*tick));
	if (!tick)
		return -ENOMEM;
	if (!tick->length)
		*tick = (struct tick){ thread, time, { sample, sample }, MAX_SPREAD };
	tick->samples.first = min(tick->samples.first, sample);
	tick->samples.last = max(tick->samples.last, sample);
	return 0;
}

static int by_thread_and_time(const void *a, const void *b)
{
	const struct tick *left = *(struct tick *const *)a, *right = *(struct tick *const *)b;

	return three_way(left->thread, right->thread) ?: three_way(left->time, right->time);
}

/*
 * A trace's clock ticks once for many calls, which would all lie at one point. So each tick's
 * calls are spread by their branches, and never as far as the next tick.
 */
static int find_ticks(struct gatherer *gatherer)
{
	VECTOR(struct tick *) ticks = {};
	int err = 0;

	if (gatherer->search.clock != CLOCK_OF_TIME)
		return 0;
	vector__for_each(call, &gatherer->calls)
		if (!err)
			err = add_to_tick(gatherer, call->thread_id, call->call_time, call->call_id) ?:
				      add_to_tick(gatherer, call->thread_id, call->return_time,
						  call->return_id);
	hash__for_each(slot, &gatherer->ticks)
		err = err ?: vector__push(&ticks, slot->value);
	vector__sort(&ticks, by_thread_and_time);
	for (size_t i = 0; i + 1 < ticks.count; i++)
		if (ticks.items[i + 1]->thread == ticks.items[i]->thread)
			ticks.items[i]->length =
				min(ticks.items[i + 1]->time - ticks.items[i]->time, MAX_SPREAD);
	vector__free(&ticks);
	return err;
}

static double position_of(const struct gatherer *gatherer, int64_t thread, int64_t clock,
			  int64_t sample)
{
	const struct tick *tick = hash__find(&gatherer->ticks, thread, clock);
	double position = (double)(max(clock, 0) - gatherer->viewport->axis->origin), per_branch;

	if (!tick || sample < 0)
		return position;
	per_branch = (double)tick->length /
		     ((double)(tick->samples.last - tick->samples.first) + 1);
	return position +
	       (double)(sample - tick->samples.first) * min(per_branch, MAX_SPREAD_PER_BRANCH);
}

static int make_slice(struct gatherer *gatherer, const struct call_row *call, struct slice *slice)
{
	struct stretch own = stretch__of_call(call, gatherer->search.clock);
	const struct path *path;
	int err = find_path(gatherer, call->call_path_id, &path);

	if (err)
		return err;
	*slice = (struct slice){
		.start = position_of(gatherer, call->thread_id, own.first, call->call_id),
		.end = position_of(gatherer, call->thread_id, own.last, call->return_id),
		.id = call->id,
		.parent = call->parent_id,
		.thread = call->thread_id,
		.function = path->function,
		.cost = gatherer->search.clock == CLOCK_OF_TIME ?
				max(own.last, 0) - max(own.first, 0) :
				call->branch_count,
		.depth = path->depth,
		.flags = call->flags,
	};
	slice->end = max(slice->end, slice->start);
	return 0;
}

/* The least power of two that is as wide as a pixel. */
static double pixel_step(const struct viewport *viewport)
{
	return exp2(ceil(log2(max((viewport->to - viewport->from) / viewport->width, 1.0 / 1024))));
}

/* Makes the search take calls at about @step, and returns the step that it will have. */
static double choose_steps(struct gatherer *gatherer, const struct call_census *census, double step)
{
	const struct stretch *samples = &census->stretches[CLOCK_OF_SAMPLES];
	const struct viewport *viewport = gatherer->viewport;
	struct call_search *search = &gatherer->search;
	bool is_short = census->calls <= gatherer->tracks->calls.most_searched;
	int64_t *steps = search->steps;

	step = max(step, 1);
	steps[CLOCK_OF_TIME] = steps[CLOCK_OF_SAMPLES] = search->least_time = 0;
	search->detail = is_short ? EVERY_CALL : FINE_OUTLINE;
	if (search->clock == CLOCK_OF_SAMPLES) {
		call_search__step_by_samples(search, step);
		return (double)steps[CLOCK_OF_SAMPLES];
	}
	if (step >= OUTLINE_NANOSECONDS)
		search->detail = COARSE_OUTLINE;
	if (search->detail != FINE_OUTLINE) {
		steps[CLOCK_OF_TIME] = (int64_t)step;
		return step;
	}
	/* The fine outline has its points by branches, so take as many of those as there are steps. */
	search->least_time = (int64_t)step;
	call_search__step_by_samples(search, stretch__length(*samples) * step /
						     max(viewport->to - viewport->from, step));
	search->detail = FINE_OUTLINE;
	return step;
}

/* Gathers every call if they are few, and else a sample. *@step is then that sample's. */
static int gather_visible(struct gatherer *gatherer, double *step)
{
	struct call_index *index = &gatherer->tracks->calls;
	double wanted = pixel_step(gatherer->viewport);
	struct call_census census;
	int err = call_index__census(index, gatherer->search.clock, gatherer->search.stretch,
				     &census);

	if (err)
		return err;
	err = census.calls <= index->most_searched ? gather(gatherer) : -E2BIG;
	if (!err)
		return find_ticks(gatherer);
	for (; err == -E2BIG && wanted < 4 * MAX_POSITION; wanted = 4 * max(wanted, 1)) {
		*step = choose_steps(gatherer, &census, wanted);
		err = gather(gatherer);
	}
	return err;
}

static void keep_at_step(struct slices *slices, double step)
{
	size_t kept = 0;

	vector__for_each(slice, slices)
		if (floor(slice->end / step) > floor(slice->start / step))
			slices->items[kept++] = *slice;
	slices->count = kept;
	slices->step = step;
}

static int by_place(const void *a, const void *b)
{
	const struct slice *left = a, *right = b;

	return three_way(left->thread, right->thread)	    ?:
		       three_way(left->lane, right->lane)   ?:
		       three_way(left->start, right->start) ?:
		       three_way(right->end, left->end)	    ?:
		       three_way(left->depth, right->depth) ?:
							      three_way(left->id, right->id);
}

/* The calls of one thread that are open at some point, as it is drawn from left to right. */
struct lane {
	struct slice *open[MAX_DEPTH]; /* by depth; an entry may have ended */
};

static bool lane__fits(const struct lane *lane, const struct slice *slice)
{
	const struct slice *beside = lane->open[slice->depth];
	const struct slice *above = slice->depth ? lane->open[slice->depth - 1] : NULL;

	if (beside && beside->end > slice->start)
		return false;
	return !above || above->end <= slice->start;
}

static void lane__add(struct lane *lane, struct slice *slice)
{
	struct slice *beside = lane->open[slice->depth];
	bool is_sibling = beside && beside->parent == slice->parent;

	/*
	 * A lazily bound call overlaps the linker's calls that find it, and is drawn after them.
	 * Its start may sort before theirs or, if the clock ticked meanwhile, after.
	 */
	if (is_sibling && beside->id > slice->id && beside->end >= slice->end) {
		beside->start = slice->end;
		return;
	}
	if (is_sibling && beside->end <= slice->end)
		slice->start = max(slice->start, beside->end);
	lane->open[slice->depth] = slice;
}

/* A call goes under its caller; a coroutine's first goes to the first lane that has room. */
static int assign_lanes(struct slices *slices, bool *is_crowded)
{
	struct lane *lanes = calloc(MAX_LANES, sizeof(*lanes));
	struct hash placed = {}; /* by id */
	size_t used = 1;
	int err = lanes ? 0 : -ENOMEM;

	for (size_t i = 0; !err && i < slices->count; i++) {
		struct slice *slice = &slices->items[i];
		const struct slice *parent = hash__find(&placed, slice->parent, slice->thread);

		if (i && slice[-1].thread != slice->thread) {
			while (used)
				lanes[--used] = (struct lane){};
		}
		if (parent)
			slice->lane = parent->lane;
		else
			while (slice->lane < MAX_LANES && !lane__fits(&lanes[slice->lane], slice))
				slice->lane++;
		if (slice->lane < MAX_LANES) {
			lane__add(&lanes[slice->lane], slice);
			used = max(used, slice->lane + 1U);
		}
		*is_crowded |= slice->lane == MAX_LANES;
		err = hash__put(&placed, slice->id, slice->thread, slice);
	}
	hash__free(&placed);
	free(lanes);
	return err;
}

static int arrange(struct slices *slices)
{
	bool is_crowded = false;
	size_t kept = 0;
	int err;

	vector__sort(slices, by_place);
	err = assign_lanes(slices, &is_crowded);
	vector__for_each(slice, slices)
		if (slice->lane < MAX_LANES)
			slices->items[kept++] = *slice;
	slices->count = kept;
	vector__sort(slices, by_place);
	if (is_crowded)
		notice("a thread has more than %d coroutines here at once; the rest are not drawn",
		       MAX_LANES);
	return err;
}

int slices__find(struct slices *slices, struct tracks *tracks, const struct viewport *viewport)
{
	struct gatherer gatherer;
	int err;

	*slices = (struct slices){};
	if (!tracks->calls.database || !viewport->threads.count)
		return 0;
	err = gatherer__init(&gatherer, tracks, viewport) ?:
							    gather_visible(&gatherer, &slices->step);
	for (size_t i = 0; !err && i < gatherer.calls.count; i++) {
		struct slice slice;

		err = make_slice(&gatherer, &gatherer.calls.items[i], &slice);
		if (!err && slice.start <= viewport->to && slice.end >= viewport->from)
			err = vector__push(slices, slice);
	}
	if (!slices->step && (double)slices->count > CALLS_PER_PIXEL * viewport->width)
		keep_at_step(slices, pixel_step(viewport));
	while (slices->count > MAX_SLICES && slices->step < MAX_POSITION)
		keep_at_step(slices, 2 * slices->step);
	if (slices->step > max(COARSEST_PIXELS * pixel_step(viewport), 1))
		notice("there are too many calls to draw even the wide ones; zoom in");
	if (gatherer.is_too_deep)
		notice("calls more than %d deep are not drawn", MAX_DEPTH);
	gatherer__free(&gatherer);
	return err ?: arrange(slices);
}

/* Where @call would be drawn in a viewport around @clock. */
static int place_near(struct slice *slice, struct tracks *tracks, const struct axis *axis,
		      struct call_row *call, int64_t clock)
{
	double position = min((double)(max(clock, 0) - axis->origin), MAX_POSITION);
	struct viewport viewport = { axis, position, position, 1, { &call->thread_id, 1, 1 } };
	struct gatherer gatherer;
	int err = gatherer__init(&gatherer, tracks, &viewport);

	if (!err && axis->clock == CLOCK_OF_TIME)
		err = gather(&gatherer) ?: find_ticks(&gatherer);
	if (!err || err == -E2BIG)
		err = make_slice(&gatherer, call, slice);
	gatherer__free(&gatherer);
	return err;
}

int slice__of_call(struct slice *slice, struct tracks *tracks, const struct axis *axis, int64_t id)
{
	struct call_row call;
	struct slice at_end;
	struct stretch own;
	int err;

	if (!tracks->calls.database)
		return database__lacks(tracks->database,
				       "has no single calls; that takes a branch trace");
	err = call_index__get(&tracks->calls, id, &call);
	if (err)
		return err;
	own = stretch__of_call(&call, axis->clock);
	err = place_near(slice, tracks, axis, &call, own.first) ?:
		      place_near(&at_end, tracks, axis, &call, own.last);
	if (!err)
		slice->end = max(at_end.end, slice->start);
	return err;
}
