// SPDX-License-Identifier: GPL-2.0-or-later
#include "python/context.h"

#include "python/tracepoints.h"
#include "text/describe.h"

/* NULL, with an exception, outside the handler of a sample. */
static const struct sample *current_sample(PyObject *context)
{
	const struct script *script = PyCapsule_GetPointer(context, NULL);

	if (script && !script->sample)
		PyErr_SetString(
			PyExc_RuntimeError,
			"only process_event() and the handlers of tracepoints have a sample");
	return script ? script->sample : NULL;
}

static PyObject *common_field(PyObject *context, const char *name)
{
	const struct sample *sample = current_sample(context);

	return sample ? PyLong_FromLong((int)sample__tracepoint_number(sample, name)) : NULL;
}

static PyObject *common_pc(PyObject *Py_UNUSED(module), PyObject *context)
{
	return common_field(context, "common_preempt_count");
}

static PyObject *common_flags(PyObject *Py_UNUSED(module), PyObject *context)
{
	return common_field(context, "common_flags");
}

static PyObject *common_lock_depth(PyObject *Py_UNUSED(module), PyObject *context)
{
	return common_field(context, "common_lock_depth");
}

static PyObject *sample_insn(PyObject *Py_UNUSED(module), PyObject *context)
{
	const struct sample *sample = current_sample(context);
	struct instruction instruction;
	const struct script *script;

	if (!sample)
		return NULL;
	script = PyCapsule_GetPointer(context, NULL);
	instruction = instruction__read(sample->at, script->options.input->arch);
	return Py_BuildValue("y#", instruction.size ? instruction.bytes : NULL,
			     (Py_ssize_t)instruction.size);
}

static PyObject *sample_srcline(PyObject *Py_UNUSED(module), PyObject *context)
{
	const struct sample *sample = current_sample(context);
	struct source_line source;

	if (!sample)
		return NULL;
	source = location__source_line(sample->at);
	return Py_BuildValue("(sI)", source.file, source.line);
}

/* None if there is no such line. The path is untrusted, so only a regular file is read. */
static PyObject *read_line(struct source_line source)
{
	PyObject *linecache, *line, *text;
	struct stat status;

	if (!source.file || stat(source.file, &status) || !S_ISREG(status.st_mode))
		Py_RETURN_NONE;
	linecache = PyImport_ImportModule("linecache");
	line = linecache ?
		       PyObject_CallMethod(linecache, "getline", "sI", source.file, source.line) :
		       NULL;
	Py_XDECREF(linecache);
	if (!line)
		return NULL;
	text = PyObject_Not(line) ? Py_NewRef(Py_None) :
				    PyObject_CallMethod(line, "rstrip", "s", "\n");
	Py_DECREF(line);
	return text;
}

static PyObject *sample_srccode(PyObject *Py_UNUSED(module), PyObject *context)
{
	const struct sample *sample = current_sample(context);
	struct source_line source;

	if (!sample)
		return NULL;
	source = location__source_line(sample->at);
	return Py_BuildValue("(sIN)", source.file, source.line, read_line(source));
}

static PyObject *set_itrace_options(PyObject *Py_UNUSED(module), PyObject *arguments)
{
	struct itrace_options options = { 0 };
	struct error error = { 0 };
	struct script *script;
	const char *letters;
	PyObject *context;

	if (!PyArg_ParseTuple(arguments, "Os", &context, &letters))
		return NULL;
	script = PyCapsule_GetPointer(context, NULL);
	if (!script)
		return NULL;
	if (script->options.session->itrace.given)
		return PyLong_FromLong(1);
	if (script->delivering)
		return PyLong_FromLong(-1);
	if (itrace_options__parse(&options, letters, &error)) {
		warning("%s: %s", script->path, error.message);
		return PyLong_FromLong(-EINVAL);
	}
	options.given = true;
	script->options.session->itrace = options;
	return PyLong_FromLong(0);
}

PyObject *context_module__init(void)
{
	static PyMethodDef functions[] = {
		{ "common_pc", common_pc, METH_O, "The tracepoint's preempt count." },
		{ "common_flags", common_flags, METH_O, "The tracepoint's interrupt state." },
		{ "common_lock_depth", common_lock_depth, METH_O, "0 since Linux 2.6.39." },
		{ "perf_sample_insn", sample_insn, METH_O, "The instruction's bytes, or None." },
		{ "perf_sample_srcline", sample_srcline, METH_O, "(file, line)" },
		{ "perf_sample_srccode", sample_srccode, METH_O, "(file, line, its text)" },
		{ "perf_set_itrace_options", set_itrace_options, METH_VARARGS,
		  "Choose --itrace, unless the user did." },
		{ 0 },
	};
	static PyModuleDef definition = {
		.m_base = PyModuleDef_HEAD_INIT,
		.m_name = "perf_trace_context",
		.m_size = -1,
		.m_methods = functions,
	};

	return PyModule_Create(&definition);
}
