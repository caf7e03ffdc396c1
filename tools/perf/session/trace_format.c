// SPDX-License-Identifier: GPL-2.0-or-later
#include "session/trace_format.h"

#include <string.h>

#include "abi/notes.h"
#include "data/format/aux_info.h"
#include "session/sample.h"

/* One of the parameters in PERF_RECORD_AUXTRACE_INFO. Older perfs wrote fewer. */
static uint64_t word(const struct recording_info *info, size_t index)
{
	return index < info->aux_parameter_count ? info->aux_parameters[index] : 0;
}

static const struct perf_event_attr *traced_attr(const struct recording_info *info)
{
	static const struct perf_event_attr none;

	for (size_t i = 0; i < info->event_count; i++)
		if (info->events[i]->attr.type == word(info, AUX_PMU_TYPE))
			return &info->events[i]->attr;
	return &none;
}

/* For a recording that lacks the ratio: the TSC's frequency, in units of 100 MHz. */
static uint8_t ratio_from_clock(const struct tsc_clock *clock)
{
	if (!clock->multiplier)
		return 0;
	return (uint8_t)((((__uint128_t)20 << clock->shift) / clock->multiplier + 1) / 2);
}

static void read_pt_words(struct trace_format *format, const struct recording_info *info,
			  const struct perf_event_attr *attr)
{
	struct trace_config *config = &format->config;
	uint64_t mtc_bits = word(info, AUX_PT_MTC_PERIOD_BITS);

	config->clock.usable &= attr->config & word(info, AUX_PT_TSC_BIT) &&
				attr->sample_type & PERF_SAMPLE_TIME;
	config->has_branches = !(attr->config & PT_CONFIG_PASS_THROUGH) ||
			       (attr->config & PT_CONFIG_BRANCH);
	if (mtc_bits)
		config->mtc_shift = (attr->config & mtc_bits) >> __builtin_ctzll(mtc_bits) & 15;
	config->tsc_ctc_numerator = word(info, AUX_PT_TSC_CTC_NUMERATOR);
	config->tsc_ctc_denominator = word(info, AUX_PT_TSC_CTC_DENOMINATOR);
	config->max_nonturbo_ratio = (uint8_t)word(info, AUX_PT_MAX_NONTURBO_RATIO) ?:
					     ratio_from_clock(&config->clock);
	format->snapshots = word(info, AUX_PT_SNAPSHOTS);
	format->follows_switches = word(info, AUX_PT_HAS_SWITCHES);
	format->has_time = config->clock.usable;
}

/* The text of the filters follows the words. */
static int read_filters(struct trace_config *config, const struct recording_info *info)
{
	size_t room;

	if (info->aux_parameter_count <= AUX_PT_PARAMETERS)
		return 0;
	room = (info->aux_parameter_count - AUX_PT_PARAMETERS) * sizeof(uint64_t);
	return pt_filters__parse(&config->filters,
				 (const char *)&info->aux_parameters[AUX_PT_PARAMETERS],
				 min(word(info, AUX_PT_FILTER_SIZE), room));
}

/* perf puts the traced event's modifiers in the name: u or k, and H for the host only. */
#define WITH_MODIFIERS(name)                                    \
	{                                                       \
		{ name, name ":H" }, { name ":u", name ":uH" }, \
		{                                               \
			name ":k", name ":kH"                   \
		}                                               \
	}

static const char *hardware_event_name(enum trace_event kind, const struct perf_event_attr *attr)
{
	static const char *const names[][3][2] = {
		[EVENT_BRANCHES] = WITH_MODIFIERS("branches"),
		[EVENT_INSTRUCTIONS] = WITH_MODIFIERS("instructions"),
	};

	if (attr->exclude_kernel)
		return names[kind][1][attr->exclude_guest];
	if (attr->exclude_user)
		return names[kind][2][attr->exclude_guest];
	return names[kind][0][0];
}

static void make_event(struct trace_format *format, const struct recording_info *info,
		       enum trace_event kind, const struct itrace_options *itrace)
{
	static const char *const synth_names[] = { "ptwrite", "mwait", "pwre", "exstop",
						   "pwrx",    "cbr",   "psb" };
	const struct perf_event_attr *traced = traced_attr(info);
	struct event *event = &format->events[format->event_count];
	struct perf_event_attr *attr = &event->attr;

	*attr = (struct perf_event_attr){
		.size = sizeof(*attr),
		.type = PERF_TYPE_HARDWARE,
		.sample_period = 1,
		.sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_PERIOD |
			       (format->has_time ? PERF_SAMPLE_TIME : 0) |
			       (word(info, AUX_PT_PER_CPU) ? PERF_SAMPLE_CPU : 0),
		.exclude_user = traced->exclude_user,
		.exclude_kernel = traced->exclude_kernel,
		.exclude_hv = traced->exclude_hv,
		.exclude_guest = traced->exclude_guest,
	};
	if (kind == EVENT_BRANCHES) {
		attr->config = PERF_COUNT_HW_BRANCH_INSTRUCTIONS;
		attr->sample_type |= PERF_SAMPLE_ADDR;
		event->name = hardware_event_name(kind, attr);
	} else if (kind == EVENT_INSTRUCTIONS) {
		attr->config = PERF_COUNT_HW_INSTRUCTIONS;
		attr->sample_period = itrace->period;
		event->name = hardware_event_name(kind, attr);
	} else if (kind == EVENT_TRANSACTIONS) {
		attr->config = PERF_COUNT_HW_INSTRUCTIONS;
		event->name = "transactions";
	} else {
		attr->type = PERF_TYPE_SYNTH;
		attr->config = kind - EVENT_SYNTH;
		attr->sample_type |= PERF_SAMPLE_RAW;
		event->name = synth_names[attr->config];
	}
	if (kind != EVENT_BRANCHES && itrace->chain_size)
		attr->sample_type |= PERF_SAMPLE_CALLCHAIN;
	if (kind != EVENT_BRANCHES && itrace->last_branches)
		attr->sample_type |= PERF_SAMPLE_BRANCH_STACK;
	event->index = info->event_count + format->event_count++;
	format->by_kind[kind] = event;
}

static bool is_wanted(enum trace_event kind, const struct itrace_options *itrace)
{
	switch ((int)kind) {
	case EVENT_BRANCHES:
		return itrace->branches || itrace->calls || itrace->returns;
	case EVENT_INSTRUCTIONS:
		return itrace->instructions;
	case EVENT_TRANSACTIONS:
		return itrace->transactions;
	case EVENT_SYNTH + SYNTH_PTWRITE:
		return itrace->ptwrites;
	default:
		return itrace->power;
	}
}

/* The kernel cannot pass a thread's own ring on to the threads that it starts. */
static bool misses_new_threads(const struct recording *recording)
{
	const struct recording_info *info = recording__info(recording);

	return !recording__note(recording, NOTE_ENGINE) && info->aux_queue_count &&
	       info->aux_queues[0].buffers->cpu == NO_CPU && !traced_attr(info)->inherit;
}

int trace_format__read(struct trace_format *format, const struct recording *recording,
		       const struct itrace_options *itrace, struct error *error)
{
	const struct recording_info *info = recording__info(recording);
	struct trace_config *config = &format->config;
	bool is_pt = info->aux_type == AUXTRACE_INTEL_PT;

	memset(format, 0, sizeof(*format));
	if (!is_pt && info->aux_type != AUXTRACE_INTEL_BTS)
		return 0;
	config->clock = (struct tsc_clock){
		.shift = word(info, AUX_TIME_SHIFT) % 64,
		.multiplier = word(info, AUX_TIME_MULTIPLIER),
		.zero = word(info, AUX_TIME_ZERO),
		.usable = word(info, AUX_HAS_TIME_ZERO) && word(info, AUX_TIME_MULTIPLIER),
	};
	if (is_pt)
		read_pt_words(format, info, traced_attr(info));
	else
		format->snapshots = word(info, AUX_BTS_SNAPSHOTS);

	if (itrace->instructions && itrace->period_is_time && !format->has_time)
		return error__set(
			error, -EINVAL,
			"%s: the trace has no time: give --itrace a period in instructions, such as i1000i",
			info->path);
	if (itrace->instructions && itrace->period_is_time)
		config->time_period = itrace->period;
	else if (itrace->instructions)
		config->insn_period = itrace->period;

	for (int kind = 0; kind < (is_pt ? TRACE_EVENT_COUNT : EVENT_TRANSACTIONS); kind++)
		if (is_wanted(kind, itrace))
			make_event(format, info, kind, itrace);
	if (format->event_count || itrace->errors || itrace->transactions || itrace->ptwrites ||
	    itrace->power)
		format->type = info->aux_type;
	format->misses_new_threads = format->type && misses_new_threads(recording);
	return is_pt ? read_filters(config, info) : 0;
}

void trace_format__free(struct trace_format *format)
{
	pt_filters__free(&format->config.filters);
}
