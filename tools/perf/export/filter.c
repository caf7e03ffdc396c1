// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Decides which rows of samples and calls are kept. The whole trace is decoded
 * anyway, so the totals are complete, and the rows that stay keep their ids. The
 * ancestors of a kept call are kept too; they are seen after it, when they return.
 */
#include <inttypes.h>

#include "export/exporter.h"
#include "export/function_name.h"

void filter__init(struct row_filter *filter, const struct export_filter *options)
{
	*filter = (struct row_filter){
		.options = options,
		.picks_rows = export_filter__picks_rows(options),
	};
	filter->narrows = filter->picks_rows || options->no_samples || options->no_calls;
}

void filter__free(struct row_filter *filter)
{
	vector__free(&filter->under);
	hash__free(&filter->needed_calls);
}

struct name_search {
	const struct symbol *symbol;
	const char *wanted;
	bool found;
};

static int try_name(void *context, const char *name)
{
	struct name_search *search = context;
	const struct symbol *symbol = search->symbol;
	const char *place;

	if (function_name__matches(name, search->wanted, &place))
		search->found |= !place || function_name__is_dso(place, symbol->dso->short_name) ||
				 function_name__is_file(place, symbol__source_line(symbol).file);
	return 0;
}

static bool is_named(struct exporter *exporter, const struct symbol *symbol, const char *wanted)
{
	struct name_search search = { symbol, wanted, false };

	if (symbol) {
		try_name(&search, symbol->name);
		rows__fail(exporter, symbol__folded_names(symbol, try_name, &search));
	}
	return search.found;
}

static bool is_under(struct exporter *exporter, const struct call_path *path)
{
	struct row_filter *filter = &exporter->filter;

	if (!filter->options->under || !path)
		return !filter->options->under;
	while (filter->under.count < path->id) {
		const struct call_path *next = exporter->tree->paths.items[filter->under.count];
		bool under = is_named(exporter, next->symbol, filter->options->under) ||
			     (next->parent && filter->under.items[next->parent->id - 1]);

		if (vector__push(&filter->under, under)) {
			rows__fail(exporter, -ENOMEM);
			return false;
		}
	}
	return filter->under.items[path->id - 1];
}

static bool is_chosen(struct row_filter *filter, const struct thread *thread, uint64_t start,
		      uint64_t end)
{
	const struct export_filter *options = filter->options;
	bool found = !options->tid_count;

	for (size_t i = 0; !found && i < options->tid_count; i++)
		found = options->tids[i] == thread->tid;
	filter->met_thread |= found;
	if (start && (!filter->first_time || start < filter->first_time))
		filter->first_time = start;
	filter->last_time = max(filter->last_time, end);
	found = found && end >= options->from_time &&
		(!options->to_time || start <= options->to_time);
	filter->met_time |= found;
	return found;
}

bool filter__keeps_sample(struct exporter *exporter, const struct sample *sample)
{
	struct row_filter *filter = &exporter->filter;

	return is_chosen(filter, sample->thread, sample->time, sample->time) &&
	       !filter->options->no_samples && is_under(exporter, sample->path);
}

bool filter__keeps_branches(struct exporter *exporter, const struct thread *thread, uint64_t time)
{
	return is_chosen(&exporter->filter, thread, time, time);
}

bool filter__keeps_path(struct exporter *exporter, uint64_t path_id)
{
	return is_under(exporter, path_id ? exporter->tree->paths.items[path_id - 1] : NULL);
}

bool filter__keeps_call(struct exporter *exporter, const struct call *call)
{
	struct row_filter *filter = &exporter->filter;
	const struct export_filter *options = filter->options;

	if (options->no_calls)
		return false;
	if (!hash__remove(&filter->needed_calls, call->id, 0) &&
	    !(call->insns >= options->min_call_insns &&
	      call->return_time - call->call_time >= options->min_call_time &&
	      is_chosen(filter, call->thread, call->call_time, call->return_time) &&
	      is_under(exporter, call->path)))
		return false;
	if (call->parent_id)
		rows__fail(exporter, hash__put(&filter->needed_calls, call->parent_id, 0, filter));
	return true;
}

static void warn_of_empty_time(const struct row_filter *filter)
{
	warning("nothing%s ran in that time, so --time kept no rows; the recording is from "
		"%" PRIu64 ".%09" PRIu64 " to %" PRIu64 ".%09" PRIu64,
		filter->options->tid_count ? " of those threads" : "",
		filter->first_time / NSEC_PER_SEC, filter->first_time % NSEC_PER_SEC,
		filter->last_time / NSEC_PER_SEC, filter->last_time % NSEC_PER_SEC);
}

void filter__warn_if_unmatched(struct exporter *exporter)
{
	const struct row_filter *filter = &exporter->filter;
	const char *name = filter->options->under;

	if (filter->options->tid_count && !filter->met_thread)
		warning("none of those threads ran, so --tid kept no rows");
	else if ((filter->options->from_time || filter->options->to_time) && !filter->met_time)
		warn_of_empty_time(filter);
	if (!name)
		return;
	vector__for_each(path, &exporter->tree->paths)
		if (is_named(exporter, (*path)->symbol, name))
			return;
	warning("no function named '%s' ran, so --under kept no rows", name);
}
