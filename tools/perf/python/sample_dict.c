// SPDX-License-Identifier: GPL-2.0-or-later
#include "python/sample_dict.h"

#include "text/describe.h"

/* The keys for one end of a branch. */
struct place_keys {
	const char *dso, *build_id, *map_start, *map_end, *symbol, *offset;
};

static const struct place_keys source_keys = {
	"dso", "dso_bid", "dso_map_start", "dso_map_end", "symbol", "symoff",
};
static const struct place_keys target_keys = {
	"addr_dso",	    "addr_dso_bid", "addr_dso_map_start",
	"addr_dso_map_end", "addr_symbol",  "addr_symoff",
};

bool dict__put(PyObject *dict, const char *key, PyObject *value)
{
	bool done = value && !PyDict_SetItemString(dict, key, value);

	Py_XDECREF(value);
	return done;
}

static bool put_number(PyObject *dict, const char *key, uint64_t number)
{
	return dict__put(dict, key, PyLong_FromUnsignedLongLong(number));
}

static bool put_text(PyObject *dict, const char *key, const char *text)
{
	return dict__put(dict, key, PyUnicode_FromString(text));
}

static PyObject *keep_if(bool done, PyObject *object)
{
	if (!done)
		Py_CLEAR(object);
	return object;
}

static PyObject *make_list(const struct sample *sample, size_t count,
			   PyObject *(*make_item)(const struct sample *sample, size_t index))
{
	PyObject *list = PyList_New(count);

	for (size_t i = 0; list && i < count; i++) {
		PyObject *item = make_item(sample, i);

		if (item)
			PyList_SET_ITEM(list, i, item);
		else
			Py_CLEAR(list);
	}
	return list;
}

static PyObject *make_frame(const struct frame_walk *walk)
{
	struct location location = walk->frame->location;
	const struct symbol *symbol = location.symbol;
	const char *name = frame_walk__name(walk);
	PyObject *frame = Py_BuildValue("{sK}", "ip", walk->frame->ip);
	bool done = frame;

	if (done && symbol && name)
		done = dict__put(frame, "sym",
				 Py_BuildValue("{sKsKsiss}", "start", symbol->start, "end",
					       symbol->end, "binding", symbol->binding, "name",
					       name)) &&
		       put_number(frame, "sym_off", location.offset);
	if (done && symbol)
		done = put_text(frame, "dso", location__dso_name(location));
	return keep_if(done, frame);
}

PyObject *sample__chain_to_list(const struct sample *sample, const struct script_options *options)
{
	struct frame_walk walk = { .sample = sample, .options = options->chains };
	PyObject *list = PyList_New(0);
	bool done = list;

	while (done && frame_walk__next(&walk)) {
		PyObject *frame = make_frame(&walk);

		done = frame && !PyList_Append(list, frame);
		Py_XDECREF(frame);
	}
	return keep_if(done, list);
}

static PyObject *make_branch(const struct sample *sample, size_t index)
{
	const struct perf_branch_entry *entry = &sample->fields->branch_stack[index];

	return Py_BuildValue("{sKsKsNsNsNsNsissss}", "from", entry->from, "to", entry->to,
			     "mispred", PyBool_FromLong(entry->mispred), "predicted",
			     PyBool_FromLong(entry->predicted), "in_tx",
			     PyBool_FromLong(entry->in_tx), "abort", PyBool_FromLong(entry->abort),
			     "cycles", (int)entry->cycles, "from_dsoname",
			     location__dso_name(sample__resolve(sample, entry->from)), "to_dsoname",
			     location__dso_name(sample__resolve(sample, entry->to)));
}

static PyObject *symbol_and_offset(const struct sample *sample, uint64_t address)
{
	struct location location = sample__resolve(sample, address);
	const char *name = location__symbol_name(location);

	if (!name)
		return PyUnicode_FromString(UNKNOWN_NAME);
	return PyUnicode_FromFormat("%s+0x%x", name, (unsigned int)location.offset);
}

static PyObject *make_named_branch(const struct sample *sample, size_t index)
{
	const struct perf_branch_entry *entry = &sample->fields->branch_stack[index];

	return Py_BuildValue("{sNsNsCsCsC}", "from", symbol_and_offset(sample, entry->from), "to",
			     symbol_and_offset(sample, entry->to), "pred",
			     describe__prediction(entry), "in_tx", entry->in_tx ? 'X' : '-',
			     "abort", entry->abort ? 'A' : '-');
}

static PyObject *make_counter(const struct sample *sample, size_t index)
{
	const struct sample_fields *fields = sample->fields;
	struct counter_value counter = { 0 };

	if (index < fields->counter_count)
		counter = fields->counters[index];
	return Py_BuildValue(sample->event->attr.read_format & PERF_FORMAT_LOST ? "(KKK)" : "(KK)",
			     counter.id, counter.value, counter.lost);
}

/* An event outside a group has exactly one value, which is all zeros if it was not read. */
static bool put_counters(PyObject *dict, const struct sample *sample)
{
	const struct sample_fields *fields = sample->fields;
	uint64_t format = sample->event->attr.read_format;
	size_t count = format & PERF_FORMAT_GROUP ? fields->counter_count : 1;

	return (!(format & PERF_FORMAT_TOTAL_TIME_ENABLED) ||
		put_number(dict, "time_enabled", fields->time_enabled)) &&
	       (!(format & PERF_FORMAT_TOTAL_TIME_RUNNING) ||
		put_number(dict, "time_running", fields->time_running)) &&
	       dict__put(dict, "values", make_list(sample, count, make_counter));
}

static bool put_place(PyObject *dict, const struct place_keys *keys, const struct thread *thread,
		      uint64_t address, struct location location)
{
	const char *name = location__symbol_name(location);
	char build_id[BUILD_ID_TEXT_SIZE];
	struct mapping mapping = { 0 };

	if (!location.symbol)
		return true;
	thread__find_mapping(thread, ADDRESS_ANY, address, &mapping);
	return put_text(dict, keys->dso, location__dso_name(location)) &&
	       put_text(dict, keys->build_id,
			build_id__format(&location.symbol->dso->build_id, build_id)) &&
	       put_number(dict, keys->map_start, mapping.start) &&
	       put_number(dict, keys->map_end, mapping.start + mapping.size) &&
	       (!name || (put_text(dict, keys->symbol, name) &&
			  put_number(dict, keys->offset, location.offset)));
}

static bool put_branch(PyObject *dict, const struct sample *sample)
{
	struct phrase phrase;
	bool done = true;

	if (event__has_target(sample->event))
		done = dict__put(dict, "addr_correlates_sym", PyBool_FromLong(true)) &&
		       put_place(dict, &target_keys, sample->thread, sample__addr(sample),
				 sample__target(sample));
	if (done && sample->flags)
		done = put_text(dict, "flags", describe__flag_letters(&phrase, sample->flags)) &&
		       put_text(dict, "flags_disp", describe__flags(&phrase, sample->flags));
	if (done && sample->insns && sample->cycles)
		done = put_number(dict, "insn_cnt", sample->insns) &&
		       put_number(dict, "cyc_cnt", sample->cycles);
	return done;
}

static PyObject *make_numbers(const struct sample *sample)
{
	const struct sample_fields *fields = sample->fields;
	PyObject *dict = PyDict_New();
	uint64_t data_source = sample->event->attr.sample_type & PERF_SAMPLE_DATA_SRC ?
				       fields->data_src :
				       NO_DATA_SOURCE;
	const struct {
		const char *key;
		uint64_t value;
	} numbers[] = {
		{ "id", fields->id },
		{ "stream_id", fields->stream_id },
		/* perf has these unsigned, even when they are -1. */
		{ "pid", (uint32_t)sample->thread->pid },
		{ "tid", (uint32_t)sample->thread->tid },
		{ "cpu", (uint32_t)sample->cpu },
		{ "ip", sample->ip },
		{ "time", sample->time },
		{ "period", sample->period },
		{ "phys_addr", fields->phys_addr },
		{ "addr", sample__addr(sample) },
		{ "weight", fields->weight },
		{ "ins_lat", fields->ins_lat },
		{ "transaction", fields->transaction },
		{ "datasrc", data_source },
		{ "cpumode", sample->cpumode },
	};
	struct phrase phrase;
	bool done = dict;

	for (size_t i = 0; done && i < ARRAY_SIZE(numbers); i++)
		done = put_number(dict, numbers[i].key, numbers[i].value);
	done = done &&
	       put_text(dict, "datasrc_decode", describe__data_source(&phrase, data_source)) &&
	       put_counters(dict, sample) && put_branch(dict, sample);
	return keep_if(done, dict);
}

PyObject *sample__to_dict(const struct sample *sample, const struct script_options *options)
{
	const char *arch = options->input->arch;
	const struct sample_fields *fields = sample->fields;
	const struct event *event = sample->event;
	size_t branches = fields->branch_stack_size;
	PyObject *dict = Py_BuildValue("{sssssy#sy#}", "ev_name", event->name, "comm",
				       sample->thread->comm->name, "attr", &event->attr,
				       (Py_ssize_t)sizeof(event->attr), "raw_buf",
				       fields->raw ?: "", (Py_ssize_t)fields->raw_size);
	struct phrase phrase;
	bool done = dict && dict__put(dict, "sample", make_numbers(sample)) &&
		    put_place(dict, &source_keys, sample->thread, sample->ip, sample->at) &&
		    dict__put(dict, "callchain", sample__chain_to_list(sample, options)) &&
		    dict__put(dict, "brstack", make_list(sample, branches, make_branch)) &&
		    dict__put(dict, "brstacksym", make_list(sample, branches, make_named_branch)) &&
		    put_text(dict, "iregs",
			     describe__registers(&phrase, &fields->intr_regs, arch)) &&
		    put_text(dict, "uregs", describe__registers(&phrase, &fields->user_regs, arch));

	return keep_if(done, dict);
}
