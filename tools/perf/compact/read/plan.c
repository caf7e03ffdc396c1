// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * A plan is a text, which EXPLAIN QUERY PLAN shows. It has a word for each value
 * that SQLite will pass: the position of a column, and then an operator, as in
 * "0] 0[ 11=".
 */
#include "compact/read/plan.h"

#include <math.h>
#include <stdio.h>

#include "compact/format/index_stripe.h"

enum plan_operator {
	OPERATOR_NONE,
	OPERATOR_EQUAL = '=',
	OPERATOR_IN = '@',
	OPERATOR_ABOVE = '>',
	OPERATOR_AT_LEAST = ']',
	OPERATOR_BELOW = '<',
	OPERATOR_AT_MOST = '[',
};

enum plan_order { ORDER_ASCENDING, ORDER_DESCENDING };

/*
 * SQLite takes every table without statistics to have a million rows. Costs in
 * proportion to that give a query the plan that it has on a plain database.
 */
#define ASSUMED_ROWS 1e6
#define COST_PER_ROW 3.0
#define CHILDREN_PER_CALL 10.0
/* From here on, a double cannot hold every integer. */
#define EXACT_REAL_LIMIT 0x1p53

static enum plan_operator operator_of(sqlite3_index_info *info, int constraint)
{
	switch (info->aConstraint[constraint].op) {
	case SQLITE_INDEX_CONSTRAINT_EQ:
		return sqlite3_vtab_in(info, constraint, 1) ? OPERATOR_IN : OPERATOR_EQUAL;
	case SQLITE_INDEX_CONSTRAINT_IS:
		return OPERATOR_EQUAL;
	case SQLITE_INDEX_CONSTRAINT_GT:
		return OPERATOR_ABOVE;
	case SQLITE_INDEX_CONSTRAINT_GE:
		return OPERATOR_AT_LEAST;
	case SQLITE_INDEX_CONSTRAINT_LT:
		return OPERATOR_BELOW;
	case SQLITE_INDEX_CONSTRAINT_LE:
		return OPERATOR_AT_MOST;
	default:
		return OPERATOR_NONE;
	}
}

/* The share of the rows that a constraint is taken to leave. */
static double share_left(enum table_id table, size_t column, enum plan_operator test)
{
	double values = test == OPERATOR_IN ? 25 : 1; /* what SQLite assumes of a subquery */

	if (test != OPERATOR_EQUAL && test != OPERATOR_IN)
		return column ? 0.5 : 0.125;
	if (!column)
		return values / ASSUMED_ROWS;
	if (table == TABLE_CALLS && column == CALL_COLUMN(parent_id))
		return values * CHILDREN_PER_CALL / ASSUMED_ROWS;
	/* One function can be in every stripe, so this must not look good for a join's inner loop. */
	return index__has_column(table, column) ? 0.125 : 0.5;
}

int plan__choose(sqlite3_index_info *info, enum table_id table, const uint8_t *columns)
{
	char plan[MAX_SCAN_CONDITIONS * sizeof("99= ") + 1] = "";
	double rows = ASSUMED_ROWS;
	int used = 0, length = 0;

	for (int i = 0; i < info->nConstraint && used < MAX_SCAN_CONDITIONS; i++) {
		const struct sqlite3_index_constraint *constraint = &info->aConstraint[i];
		enum plan_operator test = constraint->usable ? operator_of(info, i) : OPERATOR_NONE;
		size_t column;

		if (test == OPERATOR_NONE)
			continue;
		/* Column -1 is the rowid, which is the id. */
		column = columns[max(constraint->iColumn, 0)];
		length += snprintf(plan + length, sizeof(plan) - length, "%s%zu%c", used ? " " : "",
				   column, test);
		info->aConstraintUsage[i].argvIndex = ++used;
		rows *= share_left(table, column, test);
	}
	/* The id is unique, so any later terms of the ORDER BY make no difference. */
	if (info->nOrderBy && info->aOrderBy[0].iColumn <= 0) {
		info->orderByConsumed = 1;
		info->idxNum = info->aOrderBy[0].desc ? ORDER_DESCENDING : ORDER_ASCENDING;
	}
	info->estimatedRows = (sqlite3_int64)max(rows, 1);
	info->estimatedCost = 20 + COST_PER_ROW * rows;
	info->idxStr = sqlite3_mprintf("%s", plan);
	info->needToFreeIdxStr = 1;
	return info->idxStr ? SQLITE_OK : SQLITE_NOMEM;
}

/* The integers next to a value: the same two if it is one. */
struct neighbours {
	enum { NEIGHBOURS_KNOWN, NEIGHBOURS_UNKNOWN, NEIGHBOURS_OF_NULL } kind;
	int64_t at_most, at_least; /* valid if they are known */
};

static struct neighbours neighbours_of_number(sqlite3_value *value, int type)
{
	int64_t whole = sqlite3_value_int64(value);
	double real;

	if (type == SQLITE_INTEGER)
		return (struct neighbours){ NEIGHBOURS_KNOWN, whole, whole };
	real = sqlite3_value_double(value);
	if (type != SQLITE_FLOAT || !(fabs(real) < EXACT_REAL_LIMIT))
		return (struct neighbours){ .kind = NEIGHBOURS_UNKNOWN };
	return (struct neighbours){ NEIGHBOURS_KNOWN, whole - (real < (double)whole),
				    whole + (real > (double)whole) };
}

static struct neighbours neighbours_of(sqlite3_value *value)
{
	struct neighbours found = { .kind = NEIGHBOURS_UNKNOWN };
	int type = sqlite3_value_type(value);
	sqlite3_value *copy;

	if (type == SQLITE_NULL)
		return (struct neighbours){ .kind = NEIGHBOURS_OF_NULL };
	if (type != SQLITE_TEXT)
		return neighbours_of_number(value, type);
	/* An integer column compares with '5' as with 5. Converting changes the value in place. */
	copy = sqlite3_value_dup(value);
	if (copy)
		found = neighbours_of_number(copy, sqlite3_value_numeric_type(copy));
	sqlite3_value_free(copy);
	return found;
}

static void set_range(struct condition *condition, size_t column, enum plan_operator test,
		      sqlite3_value *value)
{
	struct neighbours near = neighbours_of(value);
	int64_t low = INT64_MIN, high = INT64_MAX;

	if (near.kind == NEIGHBOURS_OF_NULL) {
		condition__set_range(condition, column, INT64_MAX, INT64_MIN);
		return;
	}
	if (near.kind == NEIGHBOURS_KNOWN) {
		if (test == OPERATOR_EQUAL || test == OPERATOR_AT_LEAST)
			low = near.at_least;
		if (test == OPERATOR_EQUAL || test == OPERATOR_AT_MOST)
			high = near.at_most;
		if (test == OPERATOR_ABOVE)
			low = near.at_most + (near.at_most < INT64_MAX);
		if (test == OPERATOR_BELOW)
			high = near.at_least - (near.at_least > INT64_MIN);
	}
	condition__set_range(condition, column, low, high);
}

static int set_list(struct condition *condition, size_t column, sqlite3_value *list)
{
	sqlite3_value *value;
	int code;

	condition__start_list(condition, column);
	for (code = sqlite3_vtab_in_first(list, &value); code == SQLITE_OK;
	     code = sqlite3_vtab_in_next(list, &value)) {
		struct neighbours near = neighbours_of(value);

		if (near.kind == NEIGHBOURS_UNKNOWN)
			break;
		if (near.kind == NEIGHBOURS_KNOWN && vector__push(&condition->list, near.at_most))
			return -ENOMEM;
	}
	if (code == SQLITE_DONE)
		condition__end_list(condition);
	else
		condition__set_range(condition, column, INT64_MIN, INT64_MAX);
	return 0;
}

int plan__apply(struct scan *scan, int order, const char *plan, int count, sqlite3_value **values)
{
	scan->descending = order == ORDER_DESCENDING;
	scan->condition_count = count;
	for (int i = 0; i < count; i++) {
		char *end;
		size_t column = strtoul(plan, &end, 10);

		if (*end != OPERATOR_IN)
			set_range(&scan->conditions[i], column, *end, values[i]);
		else if (set_list(&scan->conditions[i], column, values[i]))
			return -ENOMEM;
		plan = end + 1;
	}
	return 0;
}
