// SPDX-License-Identifier: GPL-2.0-or-later
/* Python.h must come before any system header. */
#include "python/state.h"

#include <sys/stat.h>

#include "base/install.h"
#include "python/events.h"
#include "python/handler.h"
#include "python/interpreter.h"
#include "python/sample_dict.h"
#include "python/script.h"
#include "python/tables.h"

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

/* perf accepts a language before the name, as in "python:NAME". */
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
	err = find_script(script);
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
