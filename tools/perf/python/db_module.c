// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The writer and the schema, for Python. scripts/python/_perf_db.pyi describes
 * them. Every method keeps the GIL, which is what makes a Writer safe to share.
 */
#include "python/db_module.h"

#include <sys/stat.h>
#include <unistd.h>

#include "base/install.h"
#include "db/writer.h"

struct writer_object {
	PyObject base;
	struct db_writer *writer; /* NULL once it is finished or closed */
	struct error error;
};

static PyObject *value__to_object(const struct value *value)
{
	switch (value->type) {
	case VALUE_INTEGER:
		return PyLong_FromLongLong(value->integer);
	case VALUE_REAL:
		return PyFloat_FromDouble(value->real);
	case VALUE_TEXT:
		return PyUnicode_FromString(value->text);
	case VALUE_BLOB:
		return PyBytes_FromStringAndSize(value->blob.bytes, value->blob.size);
	default:
		Py_RETURN_NONE;
	}
}

PyObject *row__to_tuple(const struct value *values, size_t count)
{
	PyObject *tuple = PyTuple_New(count);

	for (size_t i = 0; tuple && i < count; i++) {
		PyObject *item = value__to_object(&values[i]);

		if (item)
			PyTuple_SET_ITEM(tuple, i, item);
		else
			Py_CLEAR(tuple);
	}
	return tuple;
}

/* @value points into @object. An integer from 2^63 up is stored with the same 64 bits. */
static bool value__from_object(struct value *value, PyObject *object)
{
	int too_large;

	value->type = VALUE_NULL;
	if (PyLong_Check(object)) {
		value->type = VALUE_INTEGER;
		value->integer = PyLong_AsLongLongAndOverflow(object, &too_large);
		if (too_large)
			value->integer = (int64_t)PyLong_AsUnsignedLongLong(object);
	} else if (PyUnicode_Check(object)) {
		value->type = VALUE_TEXT;
		PyArg_Parse(object, "s", &value->text);
	} else if (PyFloat_Check(object)) {
		*value = (struct value){ .type = VALUE_REAL, .real = PyFloat_AS_DOUBLE(object) };
	} else if (PyBytes_Check(object)) {
		*value = (struct value){ .type = VALUE_BLOB,
					 .blob = { PyBytes_AS_STRING(object),
						   PyBytes_GET_SIZE(object) } };
	} else if (object != Py_None) {
		PyErr_Format(PyExc_TypeError, "a row cannot hold a %s", Py_TYPE(object)->tp_name);
	}
	return !PyErr_Occurred();
}

/* Returns None if @err is 0, and otherwise raises OSError. */
static PyObject *writer__none_or_raise(struct writer_object *self, int err)
{
	PyObject *arguments;

	if (!err)
		Py_RETURN_NONE;
	arguments = Py_BuildValue("(iN)", -err,
				  PyUnicode_DecodeFSDefault(error__message(&self->error, err)));
	if (arguments)
		PyErr_SetObject(PyExc_OSError, arguments);
	Py_XDECREF(arguments);
	return NULL;
}

static bool writer__is_open(const struct writer_object *self)
{
	if (!self->writer)
		PyErr_SetString(PyExc_ValueError, "the database is closed");
	return self->writer;
}

/* A converter for "O&". */
static int parse_table(PyObject *object, void *parsed)
{
	enum table_id *id = parsed;
	const char *name;

	if (!PyArg_Parse(object, "s", &name))
		return false;
	*id = schema__find_table(name);
	if (*id == TABLE_COUNT)
		PyErr_Format(PyExc_ValueError, "there is no table %R", object);
	return *id != TABLE_COUNT;
}

static PyObject *writer__insert(PyObject *object, PyObject *arguments)
{
	struct writer_object *self = (struct writer_object *)object;
	struct value values[TABLE_MAX_ARITY];
	PyObject *row, *returned = NULL;
	size_t count, done = 0;
	enum table_id table;

	if (!PyArg_ParseTuple(arguments, "O&O:insert", parse_table, &table, &row))
		return NULL;
	row = PySequence_Tuple(row);
	if (!row)
		return NULL;
	count = min((size_t)Py_SIZE(row), schema__table(table)->arity);
	while (done < count && value__from_object(&values[done], PyTuple_GET_ITEM(row, done)))
		done++;
	if (done == count && writer__is_open(self))
		returned = writer__none_or_raise(self, db_writer__insert(self->writer, table,
									 values, count));
	Py_DECREF(row);
	return returned;
}

static bool holds_rows(const Py_buffer *buffer, const struct table *table)
{
	bool integers = buffer->itemsize == sizeof(int64_t) && strpbrk(buffer->format, "qQlL") &&
			!strpbrk(buffer->format, ">!");

	if (!table->bulk)
		PyErr_Format(PyExc_ValueError, "%s takes its rows through insert()", table->name);
	else if (!integers || (uintptr_t)buffer->buf % sizeof(int64_t))
		PyErr_SetString(PyExc_TypeError,
				"rows must be an aligned buffer of 64-bit integers");
	else if (buffer->len % (table->arity * sizeof(int64_t)))
		PyErr_Format(PyExc_ValueError, "a row of %s has %zu values", table->name,
			     table->arity);
	return !PyErr_Occurred();
}

static PyObject *writer__append(PyObject *object, PyObject *arguments)
{
	struct writer_object *self = (struct writer_object *)object;
	PyObject *rows, *returned = NULL;
	enum table_id table;
	Py_buffer buffer;
	size_t count;

	if (!PyArg_ParseTuple(arguments, "O&O:append", parse_table, &table, &rows) ||
	    PyObject_GetBuffer(rows, &buffer, PyBUF_C_CONTIGUOUS | PyBUF_FORMAT))
		return NULL;
	count = buffer.len / sizeof(int64_t) / schema__table(table)->arity;
	if (holds_rows(&buffer, schema__table(table)) && writer__is_open(self))
		returned = writer__none_or_raise(self, db_writer__append(self->writer, table,
									 buffer.buf, count));
	PyBuffer_Release(&buffer);
	return returned;
}

static PyObject *writer__end_batches(PyObject *object, PyObject *Py_UNUSED(nothing))
{
	struct writer_object *self = (struct writer_object *)object;

	if (!writer__is_open(self))
		return NULL;
	return writer__none_or_raise(self, db_writer__end_bulk_tables(self->writer));
}

static PyObject *writer__close(PyObject *object, PyObject *Py_UNUSED(nothing))
{
	struct writer_object *self = (struct writer_object *)object;

	db_writer__close(self->writer);
	self->writer = NULL;
	Py_RETURN_NONE;
}

static PyObject *writer__finish(PyObject *object, PyObject *Py_UNUSED(nothing))
{
	struct writer_object *self = (struct writer_object *)object;
	int err;

	if (!writer__is_open(self))
		return NULL;
	err = db_writer__finish(self->writer);
	Py_DECREF(writer__close(object, NULL));
	return writer__none_or_raise(self, err);
}

static void writer__delete(PyObject *object)
{
	PyTypeObject *type = Py_TYPE(object);

	db_writer__close(((struct writer_object *)object)->writer);
	type->tp_free(object);
	Py_DECREF(type);
}

static int writer__init(PyObject *object, PyObject *arguments, PyObject *keywords)
{
	char *names[] = { "path", "branch_columns", "replace", "mode", "group", "jobs", NULL };
	struct db_options options = { .mode = S_IRUSR | S_IWUSR, .group = getegid(), .jobs = 1 };
	struct writer_object *self = (struct writer_object *)object;
	int branch_columns = false, replace = false;
	PyObject *path, *returned;

	if (!PyArg_ParseTupleAndKeywords(arguments, keywords, "O&|$ppIII:Writer", names,
					 PyUnicode_FSConverter, &path, &branch_columns, &replace,
					 &options.mode, &options.group, &options.jobs))
		return -1;
	options.path = PyBytes_AS_STRING(path);
	options.branch_columns = branch_columns;
	options.replace = replace;
	Py_DECREF(writer__close(object, NULL));
	returned = writer__none_or_raise(self,
					 db_writer__open(&self->writer, &options, &self->error));
	Py_DECREF(path);
	Py_XDECREF(returned);
	return returned ? 0 : -1;
}

static PyObject *make_writer_type(void)
{
	static PyMethodDef methods[] = {
		{ "insert", writer__insert, METH_VARARGS, "Add a row to a table." },
		{ "append", writer__append, METH_VARARGS, "Add a batch of rows to a bulk table." },
		{ "end_batches", writer__end_batches, METH_NOARGS,
		  "Start to index the bulk tables, which then take no more rows." },
		{ "finish", writer__finish, METH_NOARGS,
		  "Index the database and give it its name." },
		{ "close", writer__close, METH_NOARGS,
		  "Discard the database, unless it is finished." },
		{ 0 },
	};
	PyType_Slot slots[] = {
		{ Py_tp_init, writer__init },
		{ Py_tp_dealloc, writer__delete },
		{ Py_tp_methods, methods },
		{ 0 },
	};

	return PyType_FromSpec(&(PyType_Spec){
		.name = "_perf_db.Writer",
		.basicsize = sizeof(struct writer_object),
		.flags = Py_TPFLAGS_DEFAULT,
		.slots = slots,
	});
}

static PyTypeObject *python_type_of(const struct table_column *column)
{
	switch (column->type) {
	case VALUE_INTEGER:
		return &PyLong_Type;
	case VALUE_TEXT:
		return &PyUnicode_Type;
	default:
		return &PyBaseObject_Type;
	}
}

/* A dict from name to type of the stored columns, which come first in a row. */
static PyObject *describe_columns(const struct table *table)
{
	PyObject *columns = PyDict_New();

	for (size_t i = 0; columns && i < table->arity; i++) {
		const struct table_column *column = &table->columns[i];
		PyTypeObject *type = python_type_of(column);

		if (column__is_stored(column, false) &&
		    PyDict_SetItemString(columns, column->name, (PyObject *)type))
			Py_CLEAR(columns);
	}
	return columns;
}

static PyObject *describe_table(const struct table *table)
{
	return Py_BuildValue(
		"{sssssnsNsNsN}", "name", table->name, "handler", table->handler, "arity",
		(Py_ssize_t)table->arity, "bulk", PyBool_FromLong(table->bulk), "columns",
		describe_columns(table), "unknown_row",
		row__to_tuple(table->unknown_row, table->unknown_row ? table->arity : 0));
}

static PyObject *describe_tables(void)
{
	PyObject *tables = PyList_New(TABLE_COUNT);

	for (enum table_id id = 0; tables && id < TABLE_COUNT; id++) {
		PyObject *table = describe_table(schema__table(id));

		if (table)
			PyList_SET_ITEM(tables, id, table);
		else
			Py_CLEAR(tables);
	}
	return tables;
}

PyMODINIT_FUNC PyInit__perf_db(void)
{
	static PyModuleDef definition = {
		.m_base = PyModuleDef_HEAD_INIT,
		.m_name = "_perf_db",
		.m_size = -1,
	};
	PyObject *contents = Py_BuildValue("{sNsNsssO}", "Writer", make_writer_type(), "TABLES",
					   describe_tables(), "VERSION", PERF_DB_VERSION,
					   "recording", Py_None);
	PyObject *module = contents ? PyModule_Create(&definition) : NULL;

	if (module && PyDict_Update(PyModule_GetDict(module), contents))
		Py_CLEAR(module);
	Py_XDECREF(contents);
	return module;
}
