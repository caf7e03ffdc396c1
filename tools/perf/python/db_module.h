/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The _perf_db module: built into perf-db, and an extension module for any other Python. */
#pragma once

#define PY_SSIZE_T_CLEAN
#include <Python.h>

#include "base/value.h"

PyMODINIT_FUNC PyInit__perf_db(void);

PyObject *row__to_tuple(const struct value *values, size_t count);
