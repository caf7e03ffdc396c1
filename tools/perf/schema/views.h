/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

/* The statements that create every view: perf_views.sql, then trace_views.sql. */
extern const char schema__views[];
