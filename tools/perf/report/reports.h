/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The reports. Documentation/reports.md describes each. */
#pragma once

#include "report/report.h"

/* tables.c */
int report__top(struct report *report);
int report__callers(struct report *report);
int report__callees(struct report *report);
int report__loops(struct report *report);
int report__callgrind(struct report *report);
int report__aborts(struct report *report);
int report__markers(struct report *report);
/* trees.c */
int report__tree(struct report *report);
int report__flamegraph(struct report *report);
int report__pprof(struct report *report);
/* annotate.c */
int report__lines(struct report *report);
int report__annotate(struct report *report);
/* Each of these has a file of its name. */
int report__coverage(struct report *report);
int report__calls(struct report *report);
int report__stacks(struct report *report);
int report__syscalls(struct report *report);
int report__diff(struct report *report);
int report__timeline(struct report *report);

/*
 * syscalls.c: under a table of time, or of one call, says how much of the time was blocked.
 * @subject may be NULL, or have no functions.
 */
int report__explain_time(struct report *report, const struct subject *subject);
