/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Finds the calls in a stretch of a trace, without the cost of SQL for each. */
#pragma once

#include "base/outline.h"
#include "compact/read/store.h"

/* A call has a start and an end by each of these. */
enum call_clock { CLOCK_OF_TIME, CLOCK_OF_SAMPLES, CLOCK_COUNT };

/* Which calls need to be looked at; see base/outline.h. Others may be found too. */
enum call_detail { EVERY_CALL, FINE_OUTLINE, COARSE_OUTLINE };

struct stretch {
	int64_t first, last;
};

struct call_search {
	enum call_clock clock;
	struct stretch stretch; /* a call must overlap it */
	enum call_detail detail;
	bool is_last; /* no other search follows, so what was decoded need not be kept */
	/* Unless all three are 0, a call must be open at a multiple of a step, or last that long. */
	int64_t steps[CLOCK_COUNT], least_time;
	int (*found)(struct call_search *search, const struct call_row *call); /* -errno stops it */
};

/* Roughly, the calls in a stretch. Start with CALL_CENSUS_EMPTY. */
struct call_census {
	int64_t calls; /* as many as a search for EVERY_CALL would look at */
	struct stretch stretches[CLOCK_COUNT]; /* they all lie within these */
};

#define CALL_CENSUS_EMPTY \
	((struct call_census){ 0, { { INT64_MAX, INT64_MIN }, { INT64_MAX, INT64_MIN } } })

static inline bool stretch__overlaps(struct stretch a, struct stretch b)
{
	return a.first <= b.last && b.first <= a.last;
}

static inline double stretch__length(struct stretch stretch)
{
	return (double)stretch.last - (double)stretch.first;
}

static inline struct stretch stretch__of_call(const struct call_row *call, enum call_clock clock)
{
	if (clock == CLOCK_OF_TIME)
		return (struct stretch){ call->call_time, call->return_time };
	return (struct stretch){ call->call_id, call->return_id };
}

void call_census__add(struct call_census *census, const struct call_census *more);
/* Counts only the stripes of the shortest calls, since the others cover long stretches. */
int call_census__take(struct call_census *census, struct store *store, enum call_clock clock,
		      struct stretch stretch);
/* The end of the last call, by each clock. */
int call_census__last(struct store *store, int64_t last[CLOCK_COUNT]);

/* Sets a step of about @wanted samples that the search's detail has, or else a coarser detail. */
void call_search__step_by_samples(struct call_search *search, double wanted);
/* Passes @call on if it is one that is wanted. */
int call_search__offer(struct call_search *search, const struct call_row *call);
/* In no order. */
int call_search__run(struct call_search *search, struct store *store);
