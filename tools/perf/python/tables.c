// SPDX-License-Identifier: GPL-2.0-or-later
#include "python/tables.h"

#include "export/export.h"
#include "python/db_module.h"
#include "python/events.h"
#include "python/handler.h"

struct table_sink {
	struct row_sink sink;
	struct script *script;
	struct event_sink events;
	struct table_handler {
		PyObject *function; /* NULL if the script does not want the table */
		bool takes_batches;
		PyObject *
			memory; /* the bytes that the exporter fills with the next batch, or NULL */
	} handlers[TABLE_COUNT];
	PyObject *synth_data, *batches_end; /* the handlers of those names, or NULL */
};

static PyObject *integers_to_tuple(const int64_t *integers, size_t count)
{
	struct value values[TABLE_MAX_ARITY];

	for (size_t i = 0; i < count; i++)
		values[i] = value__integer(integers[i]);
	return row__to_tuple(values, count);
}

/* Each batch gets new bytes, since the script may keep its view of the last. */
static int64_t *lend_memory(struct row_sink *sink, enum table_id table, size_t size)
{
	struct table_handler *handler =
		&container_of(sink, struct table_sink, sink)->handlers[table];

	Py_CLEAR(handler->memory);
	if (!handler->takes_batches || PyErr_Occurred())
		return NULL;
	handler->memory = PyBytes_FromStringAndSize(NULL, size);
	PyErr_Clear();
	return handler->memory ? (int64_t *)PyBytes_AS_STRING(handler->memory) : NULL;
}

/* Copies the rows, unless they fill @memory. */
static PyObject *batch_to_view(PyObject *memory, const int64_t *integers, size_t count)
{
	Py_ssize_t size = count * sizeof(*integers);
	PyObject *bytes = memory && PyBytes_GET_SIZE(memory) == size ?
				  Py_BuildValue("O", memory) :
				  PyBytes_FromStringAndSize((const char *)integers, size);
	PyObject *raw = bytes ? PyMemoryView_FromObject(bytes) : NULL;
	PyObject *view = raw ? PyObject_CallMethod(raw, "cast", "s", "q") : NULL;

	Py_XDECREF(raw);
	Py_XDECREF(bytes);
	return view;
}

static int send_batch(struct row_sink *sink, enum table_id table, const int64_t *rows, size_t count)
{
	struct table_sink *tables = container_of(sink, struct table_sink, sink);
	const struct table_handler *handler = &tables->handlers[table];
	size_t arity = schema__table(table)->arity;
	int err = 0;

	if (!handler->function || !count)
		return 0;
	if (handler->takes_batches)
		return script__call(
			tables->script, handler->function,
			Py_BuildValue("(N)", batch_to_view(handler->memory, rows, count * arity)));
	for (size_t i = 0; !err && i < count; i++)
		err = script__call(tables->script, handler->function,
				   integers_to_tuple(rows + i * arity, arity));
	return err;
}

static int send_row(struct row_sink *sink, enum table_id table, const struct value *values,
		    size_t count)
{
	struct table_sink *tables = container_of(sink, struct table_sink, sink);
	const struct table_handler *handler = &tables->handlers[table];
	PyObject *row;

	if (!handler->function)
		return 0;
	row = row__to_tuple(values, count);
	return script__call(tables->script, handler->function,
			    handler->takes_batches ? Py_BuildValue("([N])", row) : row);
}

static int send_synth(struct row_sink *sink, uint64_t sample_id, uint64_t config, const void *raw,
		      size_t size)
{
	struct table_sink *tables = container_of(sink, struct table_sink, sink);

	return script__call(tables->script, tables->synth_data,
			    Py_BuildValue("(LLy#)", (long long)sample_id, (long long)config, raw,
					  (Py_ssize_t)size));
}

static int send_batches_end(struct row_sink *sink)
{
	struct table_sink *tables = container_of(sink, struct table_sink, sink);

	return script__call(tables->script, tables->batches_end, PyTuple_New(0));
}

static void find_handlers(struct table_sink *tables)
{
	bool wants_rows = false, wants_batches = false;
	char name[128];

	for (enum table_id id = 0; id < TABLE_COUNT; id++) {
		const struct table *table = schema__table(id);
		struct table_handler *handler = &tables->handlers[id];

		snprintf(name, sizeof(name), "%s_batch", table->handler);
		handler->function = script__handler(tables->script, name);
		handler->takes_batches = handler->function;
		if (!handler->function)
			handler->function = script__handler(tables->script, table->handler);
		wants_rows |= table->bulk && handler->function;
		wants_batches |= table->bulk && handler->takes_batches;
	}
	tables->sink.unbatched = wants_rows && !wants_batches;
	tables->synth_data = script__handler(tables->script, "synth_data");
	tables->sink.synth = tables->synth_data ? send_synth : NULL;
	tables->batches_end = script__handler(tables->script, "batches_end");
	tables->sink.end_batches = tables->batches_end ? send_batches_end : NULL;
	tables->sink.batch_memory = wants_batches ? lend_memory : NULL;
}

int tables__deliver(struct script *script, struct session *session)
{
	struct table_sink tables = {
		.sink = { .row = send_row, .batch = send_batch, .observer = &tables.events.sink },
		.script = script,
	};
	int err;

	find_handlers(&tables);
	err = event_sink__open(&tables.events, script, tables.handlers[TABLE_SAMPLES].function);
	if (!err)
		err = export__session(session, &(struct export_filter){ 0 }, &tables.sink);
	event_sink__close(&tables.events);
	for (enum table_id id = 0; id < TABLE_COUNT; id++) {
		Py_XDECREF(tables.handlers[id].function);
		Py_XDECREF(tables.handlers[id].memory);
	}
	Py_XDECREF(tables.batches_end);
	Py_XDECREF(tables.synth_data);
	return err;
}
