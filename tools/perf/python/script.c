// SPDX-License-Identifier: GPL-2.0-or-later
/* Python.h must come before any system header. */
#include "python/state.h"

#include "python/events.h"
#include "python/handler.h"
#include "python/interpreter.h"
#include "python/sample_dict.h"
#include "python/script.h"
#include "python/script_files.h"
#include "python/tables.h"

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

/* Sets _perf_db.recording, with which a script makes its output as private as its input. */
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
	return script__check(script, PyRun_FileEx(file, script->path, Py_file_input,
						  script->globals, script->globals, true));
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
	if (!selection__is_everything(script->options.selection))
		return error__set(
			script->error, -EINVAL,
			"%s: an export script gets every sample; 'perf-db export' has --time and --tid",
			script->path);
	err = read_flag(script, "perf_db_export_calls", &session->calls);
	if (err)
		return err;
	return read_flag(script, "perf_db_export_callchains", &session->call_chains);
}

/* Starts Python, and gives it what a script expects to find there. */
static int prepare_python(struct script *script)
{
	int err = interpreter__start(script);

	if (err)
		return err;
	err = publish_context(script);
	if (err)
		return err;
	return publish_input(script);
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
	script->pid = getpid();
	err = script_files__find(options->name, script->path, error);
	if (err)
		return err;
	err = prepare_python(script);
	if (err)
		return err;
	err = run_body(script);
	if (err)
		return err;
	err = script__call_optional(script, "trace_begin", PyTuple_New(0));
	if (err)
		return err;
	return read_mode(script);
}

bool script__exports(const struct script *script)
{
	return script->exports;
}

int script__deliver(struct script *script, struct session *session)
{
	int err;

	/* A script may fork before this point and let the child go on, as a daemon does. */
	script->pid = getpid();
	script->delivering = true;
	if (script->exports)
		err = tables__deliver(script, session);
	else
		err = events__deliver(script, session);
	script->options.hide_progress(script->options.progress);
	if (err)
		return err;
	return script__call_optional(script, "trace_end", PyTuple_New(0));
}

int script__stop(struct script *script, int err, int *exit_status)
{
	if (!script)
		return err;
	if (script->exited)
		err = 0;
	if (script->globals) {
		Py_XDECREF(script->context);
		if (interpreter__stop() && !err)
			err = error__set(script->error, -EIO, "%s: its output could not be written",
					 script->path);
	}
	if (script->exited && !err)
		*exit_status = script->exit_status;
	free(script);
	return err;
}
