/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Each writes the members of one route's answer. view/web/ declares their types. */
#pragma once

#include "view/answer/context.h"

/* trace.c */
int answer__trace(struct context *context);
/* timeline.c */
int answer__timeline(struct context *context);
int answer__call(struct context *context);
/* costs.c */
int answer__graph(struct context *context);
int answer__functions(struct context *context);
int answer__function(struct context *context);
int answer__calls(struct context *context);
int answer__undecided(struct context *context);
int answer__source(struct context *context);
/* sql.c */
int answer__schema(struct context *context);
int answer__sql(struct context *context);
