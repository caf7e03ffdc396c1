// SPDX-License-Identifier: GPL-2.0-or-later
#include "python/handler.h"

#include <poll.h>
#include <signal.h>

#include "base/interrupt.h"

PyObject *script__handler(struct script *script, const char *name)
{
	PyObject *handler = PyDict_GetItemString(script->globals, name);

	if (!handler || !PyCallable_Check(handler))
		return NULL;
	Py_INCREF(handler);
	return handler;
}

/* Python's own handling of SystemExit would end the process before temporary files are removed. */
static void note_exit(struct script *script)
{
	PyObject *type, *value, *traceback, *code;

	PyErr_Fetch(&type, &value, &traceback);
	PyErr_NormalizeException(&type, &value, &traceback);
	code = PyObject_GetAttrString(value, "code");
	script->exited = true;
	if (code && PyLong_Check(code)) {
		script->exit_status = (int)(PyLong_AsLong(code) & 0xff);
	} else if (code && code != Py_None) {
		PySys_FormatStderr("%S\n", code);
		script->exit_status = 1;
	}
	PyErr_Clear();
	Py_XDECREF(code);
	Py_XDECREF(type);
	Py_XDECREF(value);
	Py_XDECREF(traceback);
}

/* Whether standard output is a pipe with no reader, as after "| head". */
static bool reader_has_gone(void)
{
	struct pollfd output = { .fd = STDOUT_FILENO };

	return poll(&output, 1, 0) > 0 && (output.revents & POLLERR);
}

/* Ends quietly, as SIGPIPE would, and keeps Python from flushing into the pipe again. */
static void note_broken_pipe(struct script *script)
{
	PyErr_Clear();
	PySys_SetObject("stdout", Py_None);
	script->exited = true;
	script->exit_status = 128 + SIGPIPE;
}

static int report_exception(struct script *script)
{
	if (interrupted()) {
		PyErr_Clear();
		return -EINTR;
	}
	if (PyErr_ExceptionMatches(PyExc_SystemExit)) {
		note_exit(script);
		return -ECANCELED;
	}
	if (PyErr_ExceptionMatches(PyExc_BrokenPipeError) && reader_has_gone()) {
		note_broken_pipe(script);
		return -ECANCELED;
	}
	PyErr_PrintEx(0);
	return error__set(script->error, -ECANCELED, "%s: stopped by an exception", script->path);
}

static void flush_stream(const char *name)
{
	PyObject *stream = PySys_GetObject(name);

	if (stream)
		Py_XDECREF(PyObject_CallMethod(stream, "flush", NULL));
	PyErr_Clear();
}

/*
 * A forked child has none of our threads, and shares our unfinished files. If it came back into
 * our code it would wait for the first, or remove the second, so it ends here.
 */
static _Noreturn void end_child(int status)
{
	flush_stream("stdout");
	flush_stream("stderr");
	_exit(status);
}

int script__fail(struct script *script)
{
	if (getpid() != script->pid) {
		report_exception(script);
		end_child(script->exited ? script->exit_status : 1);
	}
	script->options.hide_progress(script->options.progress);
	return report_exception(script);
}

int script__check(struct script *script, PyObject *returned)
{
	if (!returned)
		return script__fail(script);
	Py_DECREF(returned);
	if (unlikely(script->has_forked) && script->delivering && getpid() != script->pid)
		end_child(0);
	return interrupted() ? -EINTR : 0;
}

int script__call(struct script *script, PyObject *handler, PyObject *arguments)
{
	PyObject *returned = arguments ? PyObject_Call(handler, arguments, NULL) : NULL;

	Py_XDECREF(arguments);
	return script__check(script, returned);
}

int script__call_optional(struct script *script, const char *name, PyObject *arguments)
{
	PyObject *handler;
	int err;

	if (!arguments)
		return script__fail(script);
	handler = script__handler(script, name);
	if (!handler) {
		Py_DECREF(arguments);
		return 0;
	}
	err = script__call(script, handler, arguments);
	Py_DECREF(handler);
	return err;
}
