/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The dict that process_event() takes. scripts/python/perf_handlers.pyi lists its keys. */
#pragma once

#include "python/state.h"

PyObject *sample__to_dict(const struct sample *sample, const struct script_options *options);
PyObject *sample__chain_to_list(const struct sample *sample, const struct script_options *options);
/* Returns false on failure. */
bool dict__put(PyObject *dict, const char *key, PyObject *value);
