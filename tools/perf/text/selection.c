// SPDX-License-Identifier: GPL-2.0-or-later
#include "text/selection.h"

#include <ctype.h>
#include <string.h>

#include "base/symbol_name.h"
#include "text/describe.h"

/* Steps *@text over a number and the spaces around it. False if there is none. */
static bool take_number(const char **text, uint64_t *number)
{
	char *end;

	*text += strspn(*text, " ");
	if (!isdigit((unsigned char)**text))
		return false;
	*number = strtoull(*text, &end, 10);
	*text = end + strspn(end, " ");
	return true;
}

int number_ranges__parse(number_ranges *ranges, const char *text)
{
	do {
		struct number_range range;

		if (!take_number(&text, &range.first))
			return -EINVAL;
		range.last = range.first;
		if (*text == '-') {
			text++;
			if (!take_number(&text, &range.last) || range.last < range.first)
				return -EINVAL;
		}
		if (vector__push(ranges, range))
			return -ENOMEM;
		/* Spaces divide too, as in the output of pidof. */
		text += *text == ',';
	} while (*text);
	return 0;
}

int name_list__parse(name_list *names, const char *text)
{
	do {
		size_t size;
		char *name;

		text += strspn(text, " ");
		size = symbol_name__first_size(text);
		if (!size)
			return -EINVAL;
		name = strndup(text, size);
		if (!name || vector__push(names, name)) {
			free(name);
			return -ENOMEM;
		}
		text += size + (text[size] == ',');
	} while (*text);
	return 0;
}

bool selection__is_everything(const struct selection *selection)
{
	return !(selection->pids.count + selection->tids.count + selection->cpus.count +
		 selection->times.count + selection->comms.count + selection->dsos.count +
		 selection->symbols.count);
}

static bool number_ranges__allow(const number_ranges *ranges, uint64_t number)
{
	vector__for_each(range, ranges)
		if (range->first <= number && number <= range->last)
			return true;
	return !ranges->count;
}

static bool name_list__allows(const name_list *names, const char *name)
{
	vector__for_each(wanted, names)
		if (!strcmp(name, *wanted))
			return true;
	return !names->count;
}

static bool has_dso(const struct selection *selection, struct location at)
{
	if (!at.symbol)
		return !selection->dsos.count;
	return name_list__allows(&selection->dsos, at.symbol->dso->short_name) ||
	       name_list__allows(&selection->dsos, at.symbol->dso->long_name);
}

/* perf's C++ names have no parameters, so its users give none. */
static bool has_symbol(const struct selection *selection, struct location at)
{
	vector__for_each(wanted, &selection->symbols)
		if (at.symbol && (!strcmp(at.symbol->name, *wanted) ||
				  symbol_name__answers_to(at.symbol->name, *wanted)))
			return true;
	return !selection->symbols.count;
}

/* As in perf, a sample that has no CPU or no time passes those tests. */
bool selection__has_cpu(const struct selection *selection, int32_t cpu)
{
	return cpu == NO_CPU || number_ranges__allow(&selection->cpus, cpu);
}

bool selection__take(struct selection *selection, const struct sample *sample)
{
	const struct thread *thread = sample->thread;
	bool selected = number_ranges__allow(&selection->pids, thread->pid) &&
			number_ranges__allow(&selection->tids, thread->tid) &&
			selection__has_cpu(selection, sample->cpu) &&
			(!sample->time || number_ranges__allow(&selection->times, sample->time)) &&
			name_list__allows(&selection->comms, thread->comm->name) &&
			has_dso(selection, sample->at) && has_symbol(selection, sample->at);

	if (selected && !selection->passed && selection->times.count && !sample->time)
		warning("--time does not apply to samples that have no time");
	if (selected && !selection->passed && selection->cpus.count && sample->cpu == NO_CPU)
		warning("--cpu does not apply to samples that have no CPU; record with --sample-cpu");
	selection->passed += selected;
	selection->refused += !selected;
	return selected;
}

void selection__warn_if_empty(const struct selection *selection)
{
	if (selection->refused && !selection->passed)
		warning("the filters match none of the %" PRIu64 " samples", selection->refused);
}

static void name_list__free(name_list *names)
{
	vector__for_each(name, names)
		free(*name);
	vector__free(names);
}

void selection__free(struct selection *selection)
{
	vector__free(&selection->pids);
	vector__free(&selection->tids);
	vector__free(&selection->cpus);
	vector__free(&selection->times);
	name_list__free(&selection->comms);
	name_list__free(&selection->dsos);
	name_list__free(&selection->symbols);
}
