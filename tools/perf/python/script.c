// SPDX-License-Identifier: GPL-2.0-or-later
#include "python/engine.h"

#include <poll.h>
#include <signal.h>
#include <sys/stat.h>

#include "base/install.h"
#include "base/interrupt.h"

PyObject *script__handler(struct script *script, const char *name)
{
	PyObject *handler = PyDict_GetItemString(script->globals, name);

	if (!handler || !PyCallable_Check(handler))
		return NULL;
	Py_INCREF(handler);
	return handler;
}

/* Python's own handling of SystemExit would end the process, and leave its files behind. */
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

/* As after "| head". */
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

int script__fail(struct script *script)
{
	script->options.hide_progress(script->options.progress);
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

static int check_result(struct script *script, PyObject *result)
{
	if (!result)
		return script__fail(script);
	Py_DECREF(result);
	return interrupted() ? -EINTR : 0;
}

int script__call(struct script *script, PyObject *handler, PyObject *arguments)
{
	PyObject *result = arguments ? PyObject_Call(handler, arguments, NULL) : NULL;

	Py_XDECREF(arguments);
	return check_result(script, result);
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

/* Sets the script's path to FOLDER/NAME or FOLDER/NAME.py, if there is such a file. */
static bool find_in(struct script *script, const char *root, const char *folder, const char *name)
{
	static const char *const suffixes[] = { "", ".py" };
	struct stat status;

	for (size_t i = 0; root && i < ARRAY_SIZE(suffixes); i++) {
		size_t size = snprintf(script->path, sizeof(script->path), "%s%s%s%s", root, folder,
				       name, suffixes[i]);

		if (size < sizeof(script->path) && !stat(script->path, &status) &&
		    !S_ISDIR(status.st_mode))
			return true;
	}
	return false;
}

/* perf lets the language come first. */
static const char *without_language(const char *name)
{
	if (!strncasecmp(name, "python:", 7) || !strncasecmp(name, "py:", 3))
		return strchr(name, ':') + 1;
	return name;
}

static int find_script(struct script *script)
{
	const char *name = without_language(script->options.name);
	char ours[PATH_MAX] = "";
	const char *const roots[] = { ours, getenv("PERF_EXEC_PATH"), "/usr/lib/perf-core",
				      "/usr/libexec/perf-core" };

	if (find_in(script, "", "", name))
		return 0;
	if (strchr(name, '/'))
		return error__set(script->error, -ENOENT, "%s: no such script", name);
	install__path(ours, sizeof(ours), "");
	for (size_t i = 0; i < ARRAY_SIZE(roots); i++)
		if (find_in(script, roots[i], i ? "/scripts/python/" : "scripts/python/", name))
			return 0;
	return error__set(script->error, -ENOENT,
			  "%s: no such script here, in %sscripts/python, or among perf's", name,
			  ours);
}

static int publish_context(struct script *script)
{
	PyObject *module = PyImport_ImportModule("perf_trace_context");
	bool failed;

	script->context = module ? PyCapsule_New(script, NULL, NULL) : NULL;
	failed = !script->context ||
		 PyObject_SetAttrString(module, "perf_script_context", script->context) ||
		 PyDict_SetItemString(script->globals, "perf_script_context", script->context);
	Py_XDECREF(module);
	return failed ? script__fail(script) : 0;
}

/* What a script needs to keep its output as private as its input. */
static int publish_input(struct script *script)
{
	const struct recording_info *input = script->options.input;
	PyObject *module = PyImport_ImportModule("_perf_db");
	bool done = module && dict__put(PyModule_GetDict(module), "recording",
					Py_BuildValue("{sNsIsIsI}", "path",
						      PyUnicode_DecodeFSDefault(input->path),
						      "mode", input->mode, "group", input->group,
						      "jobs", script->options.session->jobs));

	Py_XDECREF(module);
	return done ? 0 : script__fail(script);
}

static int run_body(struct script *script)
{
	FILE *file;

	if (!dict__put(script->globals, "__file__", PyUnicode_DecodeFSDefault(script->path)))
		return script__fail(script);
	file = fopen(script->path, "re");
	if (!file)
		return error__from_errno(script->error, "%s", script->path);
	return check_result(script, PyRun_FileEx(file, script->path, Py_file_input, script->globals,
						 script->globals, true));
}

static int read_flag(struct script *script, const char *name, bool *flag)
{
	PyObject *value = PyDict_GetItemString(script->globals, name);
	int truth = value ? PyObject_IsTrue(value) : 0;

	*flag = truth > 0;
	return truth < 0 ? script__fail(script) : 0;
}

static int read_mode(struct script *script)
{
	struct session_options *session = script->options.session;
	int err = read_flag(script, "perf_db_export_mode", &script->exports);

	if (err || !script->exports)
		return err;
	return read_flag(script, "perf_db_export_calls", &session->calls) ?:
		       read_flag(script, "perf_db_export_callchains", &session->call_chains);
}

int script__start(struct script **started, const struct script_options *options,
		  struct error *error)
{
	struct script *script = calloc(1, sizeof(*script));
	int err;

	*started = script;
	if (!script)
		return -ENOMEM;
	script->options = *options;
	script->error = error;
	err = find_script(script) ?: interpreter__start(script);
	if (!err)
		err = publish_context(script) ?: publish_input(script);
	err = err ?: run_body(script);
	err = err ?: script__call_optional(script, "trace_begin", PyTuple_New(0));
	return err ?: read_mode(script);
}

bool script__exports(const struct script *script)
{
	return script->exports;
}

int script__run(struct script *script, struct session *session)
{
	int err;

	script->running = true;
	err = script->exports ? tables__run(script, session) : events__run(script, session);
	script->options.hide_progress(script->options.progress);
	return err ?: script__call_optional(script, "trace_end", PyTuple_New(0));
}

int script__stop(struct script *script, int code, int *exit_status)
{
	if (!script)
		return code;
	if (script->exited)
		code = 0;
	if (script->globals) {
		Py_XDECREF(script->context);
		if (interpreter__stop() && !code)
			code = error__set(script->error, -EIO,
					  "%s: its output could not be written", script->path);
	}
	if (script->exited && !code)
		*exit_status = script->exit_status;
	free(script);
	return code;
}
