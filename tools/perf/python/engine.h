/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * What the files of the scripting engine share.
 *
 * A function that returns an object returns a new reference, or NULL with an
 * exception set. One that takes an object to store or to pass on takes over the
 * reference, and takes NULL as a failure to hand up, so building needs one check.
 */
#pragma once

#define PY_SSIZE_T_CLEAN
#include <Python.h>
#include <limits.h>

#include "python/script.h"

struct script {
	char path[PATH_MAX];
	struct script_options options;
	struct error *error;
	PyObject *globals; /* borrowed from __main__; NULL unless Python runs */
	PyObject *context; /* perf_script_context: a capsule around this structure */
	bool exports, running;
	bool exited;
	int exit_status;
	const struct sample *sample; /* while its handler runs */
};

/* script.c */

/* The script's function of this name, or NULL with no exception set. */
PyObject *script__handler(struct script *script, const char *name);
/* Calls a handler with a tuple: 0 or -errno. */
int script__call(struct script *script, PyObject *handler, PyObject *arguments);
/* The same by name, for rare calls. The script need not define it. */
int script__call_optional(struct script *script, const char *name, PyObject *arguments);
/* Reports and clears the pending exception. Returns -errno. */
int script__fail(struct script *script);

/* interpreter.c */

/* Starts Python with the script's sys.argv and sys.path. */
int interpreter__start(struct script *script);
/* Fails if standard output could not be flushed. */
int interpreter__stop(void);

/* signals.c */

/* Makes the signals that stop perf-db raise KeyboardInterrupt too: 0, or -1 with an exception. */
int signals__forward(void);
void signals__restore(void);

/* tables.c and events.c: the two kinds of script. */

int tables__run(struct script *script, struct session *session);
int events__run(struct script *script, struct session *session);

/* Handlers that both kinds have. */
struct event_sink {
	struct session_sink sink;
	struct script *script;
	struct tracepoint_handlers *tracepoints;
	PyObject *process_event, *context_switch, *auxtrace_error, *throttle, *unthrottle;
};

/* @claimed: samples go to a table's handler, so none is unhandled. Close it even if this fails. */
int event_sink__open(struct event_sink *events, struct script *script, bool claimed);
void event_sink__close(struct event_sink *events);

/* tracepoints.c */

struct tracepoint_handlers *tracepoint_handlers__new(struct script *script, bool claimed);
int tracepoint_handlers__call(struct tracepoint_handlers *handlers, const struct sample *sample);
void tracepoint_handlers__delete(struct tracepoint_handlers *handlers);
/* As perf reads it: 0 if there is no such field, and never sign-extended. */
uint64_t sample__tracepoint_number(const struct sample *sample, const char *name);

/* sample_dict.c */

PyObject *sample__to_dict(const struct sample *sample, const char *arch);
PyObject *sample__chain_to_list(const struct sample *sample);
/* Returns false on failure. */
bool dict__put(PyObject *dict, const char *key, PyObject *value);

/* context.c */

PyObject *context_module__init(void);
