/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Questions on source lines and on blocks of code. Their metric is instructions or period. */
#pragma once

#include "report/ask/question.h"

/* The code of the function that a user named: where it was called, and where it was inlined. */
struct code_subject {
	char *functions, *copies; /* SQL to follow IN: ids of symbols, and of inlines */
	char *condition; /* on lines, which are called l; it takes in what was inlined into that code */
};

/* Of the places where a function was used. */
enum inlining { INLINED_NOWHERE, INLINED_IN_PLACES, INLINED_EVERYWHERE };

enum annotation_column {
	ANNOTATION_FILE, /* NULL for code that has no line. The function's own file comes first */
	ANNOTATION_LINE,
	ANNOTATION_EXECUTIONS,
	ANNOTATION_COST,
	ANNOTATION_INLINED_COST, /* of the functions that are inlined at this line */
	ANNOTATION_TAKEN, /* text: for each conditional branch, the share of its executions */
	ANNOTATION_BUILD_ID,
};

enum block_column {
	BLOCK_FUNCTION,
	BLOCK_ADDRESS,
	BLOCK_SOURCE,
	BLOCK_EXECUTIONS,
	BLOCK_PERIOD,
	BLOCK_CODE,
	BLOCK_TAKEN, /* text, as for a line */
};

/* Fails, saying what to do, for a database that is older than its tables of lines. */
int lines__check(struct database *database);
/* As question__choose_metric(), among those that lines have. */
int lines__choose_metric(struct question *question);

/* It needs no metric. A name that is not in the trace was inlined nowhere. */
int code_subject__inlining(struct database *database, const char *name, enum inlining *inlining);
/* Free the subject even after a failure. */
int code_subject__find(struct code_subject *code, struct question *question, const char *name);
void code_subject__free(struct code_subject *subject);

/* The costliest lines. @subject may be NULL, and so may @dso. */
int lines__top(struct question *question, const struct code_subject *subject, const char *dso,
	       int64_t limit, sqlite3_stmt **rows);
/* Every line that ran, and the one that defines the function, by file and line. */
int lines__annotation(struct question *question, const struct code_subject *subject,
		      sqlite3_stmt **rows);
/* Every block that ran, by function and address. */
int lines__blocks(struct question *question, const struct code_subject *subject,
		  sqlite3_stmt **rows);
