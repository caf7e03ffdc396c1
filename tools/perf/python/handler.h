/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Calls into a script. A handler is a global function of the script with a name that we know. */
#pragma once

#include "python/state.h"

/* The script's function of this name, or NULL with no exception set. */
PyObject *script__handler(struct script *script, const char *name);
/* Calls a handler with a tuple of arguments: 0 or -errno. */
int script__call(struct script *script, PyObject *handler, PyObject *arguments);
/* The same by name, which is slower. The script need not define the handler. */
int script__call_optional(struct script *script, const char *name, PyObject *arguments);
/* Turns what Python code returned into 0 or -errno. */
int script__check(struct script *script, PyObject *returned);
/* Reports and clears the pending exception. Returns -errno. */
int script__fail(struct script *script);
