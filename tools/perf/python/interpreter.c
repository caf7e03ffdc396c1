// SPDX-License-Identifier: GPL-2.0-or-later
#include "python/interpreter.h"

#include <libgen.h>

#include "base/install.h"
#include "python/context.h"
#include "python/db_module.h"
#include "python/handler.h"
#include "python/signals.h"

/* Hooks that make LeakSanitizer ignore what Python leaves allocated after it is finalized. */
__attribute__((visibility("default"))) const char *__lsan_default_suppressions(void);
const char *__lsan_default_suppressions(void)
{
	return "leak:libpython";
}

__attribute__((visibility("default"))) const char *__lsan_default_options(void);
const char *__lsan_default_options(void)
{
	return "print_suppressions=0";
}

static PyStatus set_argv(PyConfig *config, const struct script *script)
{
	int argc = script->options.argc;
	const char **argv = calloc(argc + 1, sizeof(*argv));
	PyStatus status;

	if (!argv)
		return PyStatus_NoMemory();
	argv[0] = script->path;
	memcpy(argv + 1, script->options.argv, argc * sizeof(*argv));
	status = PyConfig_SetBytesArgv(config, argc + 1, (char *const *)argv);
	free(argv);
	return status;
}

static PyStatus initialize(const struct script *script)
{
	PyConfig config;
	PyStatus status;

	PyConfig_InitPythonConfig(&config);
	config.parse_argv = 0;
	config.install_signal_handlers = 0;
	/* Without this, Python would use the standard library of the first python3 on PATH. */
	status = PyConfig_SetBytesString(&config, &config.program_name, PYTHON_PROGRAM);
	if (!PyStatus_Exception(status))
		status = set_argv(&config, script);
	if (!PyStatus_Exception(status))
		status = Py_InitializeFromConfig(&config);
	PyConfig_Clear(&config);
	return status;
}

static int search_first(const char *folder)
{
	PyObject *name = PyUnicode_DecodeFSDefault(folder);
	int failed = name ? PyList_Insert(PySys_GetObject("path"), 0, name) : -1;

	Py_XDECREF(name);
	return failed;
}

/* Puts the script's folder and then ours first, so ours win over those that perf's scripts add. */
static int set_path(const struct script *script)
{
	char path[PATH_MAX];

	if (!install__path(path, sizeof(path), "scripts/python") && search_first(path))
		return -1;
	return realpath(script->path, path) ? search_first(dirname(path)) : 0;
}

static PyObject *note_fork(PyObject *context, PyObject *Py_UNUSED(nothing))
{
	struct script *script = PyCapsule_GetPointer(context, NULL);

	script->has_forked = true;
	Py_RETURN_NONE;
}

static int watch_for_forks(struct script *script)
{
	static PyMethodDef definition = { "note_fork", note_fork, METH_NOARGS, NULL };
	PyObject *context = PyCapsule_New(script, NULL, NULL),
		 *posix = PyImport_ImportModule("posix");
	PyObject *add = context && posix ? PyObject_GetAttrString(posix, "register_at_fork") : NULL;
	PyObject *hooks = add ? Py_BuildValue("{sN}", "after_in_child",
					      PyCFunction_New(&definition, context)) :
				NULL;
	PyObject *returned = hooks ? PyObject_VectorcallDict(add, NULL, 0, hooks) : NULL;

	Py_XDECREF(returned);
	Py_XDECREF(hooks);
	Py_XDECREF(add);
	Py_XDECREF(posix);
	Py_XDECREF(context);
	return returned ? 0 : -1;
}

int interpreter__start(struct script *script)
{
	char home[PATH_MAX];
	PyStatus status;

	/* perf's scripts find their modules through this variable. */
	if (!install__path(home, sizeof(home), "") && setenv("PERF_EXEC_PATH", home, false))
		return -ENOMEM;
	if (PyImport_AppendInittab("perf_trace_context", context_module__init) ||
	    PyImport_AppendInittab("_perf_db", PyInit__perf_db))
		return -ENOMEM;
	status = initialize(script);
	if (PyStatus_Exception(status))
		return error__set(script->error, -EINVAL, "cannot start Python: %s",
				  status.err_msg ?: "it exited");
	script->globals = PyModule_GetDict(PyImport_AddModule("__main__"));
	if (set_path(script) || signals__forward() || watch_for_forks(script))
		return script__fail(script);
	return 0;
}

int interpreter__stop(void)
{
	int failed = Py_FinalizeEx();

	signals__restore();
	return failed;
}
