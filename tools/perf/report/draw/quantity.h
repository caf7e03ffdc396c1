/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A number with its unit, for prose. */
#pragma once

#include "report/ask/question.h"

struct quantity {
	char text[64];
};

/* @one and @many are formats, such as "%s call" and "%s calls". */
struct quantity quantity__count(int64_t count, const char *one, const char *many);
struct quantity quantity__duration(int64_t nanoseconds);
/* In the question's metric: "1,234 instructions", or "1.23 ms". */
struct quantity quantity__cost(const struct question *question, int64_t cost);
/* The same, but a count has no unit. */
struct quantity quantity__bare_cost(const struct question *question, int64_t cost);
