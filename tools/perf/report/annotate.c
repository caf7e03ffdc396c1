// SPDX-License-Identifier: GPL-2.0-or-later
/* The reports on the code of functions: "lines" and "annotate". */
#include <Zydis/Zydis.h>
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>

#include "report/ask/lines.h"
#include "report/draw/annotation.h"
#include "report/reports.h"
#include "source/source_file.h"
#include "source/source_path.h"

/* Lines that never ran are shown where no more than this many lie between two that did. */
#define LONGEST_GAP_SHOWN 24
#define LONGEST_GAP_IN_HEADERS 3

/* The source file that is being shown. */
struct source {
	char *path; /* NULL before the first */
	char *text; /* NULL if it could not be read */
	const char *at, *end; /* @at is the start of the line @line */
	int64_t line;
	int64_t longest_gap;
	bool any_shown;
};

static void source__close(struct source *source)
{
	free(source->path);
	free(source->text);
	*source = (struct source){};
}

static void warn_if_changed(const char *path, const struct database *database)
{
	struct stat source, trace;

	if (!stat(path, &source) && !stat(database->path, &trace) &&
	    source.st_mtime > trace.st_mtime)
		warning("%s: changed after %s was made, so its lines may have moved", path,
			database->path);
}

/* Opens the file of a row of lines__annotation(). One that cannot be read has empty lines. */
static int source__open(struct source *source, const struct report *report, sqlite3_stmt *row)
{
	const char *path = statement__text(row, ANNOTATION_FILE);
	int64_t longest_gap = source->path ? LONGEST_GAP_IN_HEADERS : LONGEST_GAP_SHOWN;
	size_t size = 0;

	source__close(source);
	*source = (struct source){ strdup(path), .line = 1, .longest_gap = longest_gap };
	if (!*path || (report->options->distrusts_paths && source_path__is_suspect(path)) ||
	    source_file__read(statement__text(row, ANNOTATION_BUILD_ID), path, &source->text,
			      &size)) {
		source->text = NULL;
		size = 0;
	}
	source->at = source->text ?: "";
	source->end = source->at + size;
	return source->path ? 0 : -ENOMEM;
}

/* Moves past the next line, and puts it in @line. */
static void source__take_line(struct source *source, struct annotated *line)
{
	const char *newline = memchr(source->at, '\n', source->end - source->at);

	line->place = *source->path ? source->path : NULL;
	line->position = value__integer(source->line++);
	line->text = source->at;
	line->text_size = (newline ?: source->end) - source->at;
	if (line->text_size && line->text[line->text_size - 1] == '\r')
		line->text_size--;
	source->at = newline ? newline + 1 : source->end;
}

/* Goes on to the line @wanted, and shows those before it if they are few. */
static int source__advance(struct source *source, struct annotation *annotation, int64_t wanted)
{
	bool shows = source->any_shown && source->text &&
		     wanted - source->line <= source->longest_gap;
	int err = 0;

	if (source->any_shown && !shows && wanted > source->line)
		annotation__add_gap(annotation);
	while (!err && source->line < wanted && source->at < source->end) {
		struct annotated line = {};

		source__take_line(source, &line);
		if (shows)
			err = annotation__add(annotation, &line);
	}
	source->line = wanted;
	source->any_shown = true;
	return err;
}

static int add_source_line(struct source *source, struct annotation *annotation, sqlite3_stmt *row)
{
	int64_t number = min(sqlite3_column_int64(row, ANNOTATION_LINE), INT32_MAX);
	struct annotated line = {
		.executions = annotation->is_sampled ? value__text(NULL) :
						       statement__value(row, ANNOTATION_EXECUTIONS),
		.cost = statement__value(row, ANNOTATION_COST),
		.inlined_cost = statement__value(row, ANNOTATION_INLINED_COST),
		.taken = statement__value(row, ANNOTATION_TAKEN),
	};
	int err;

	if (number <= 0) {
		line.place = *source->path ? source->path : NULL;
		line.text = "(no line)";
		line.text_size = strlen(line.text);
		return annotation__add(annotation, &line);
	}
	err = source__advance(source, annotation, number);
	if (err)
		return err;
	source__take_line(source, &line);
	return annotation__add(annotation, &line);
}

static int print_source(struct report *report, struct annotation *annotation, sqlite3_stmt *rows)
{
	struct database *database = report->question.database;
	struct source source = {};
	bool hides_headers = false, hid_any = false;
	int err = 0;

	while (database__next_row(database, rows, &err)) {
		const char *path = statement__text(rows, ANNOTATION_FILE);

		/* They would scroll the user's own lines away, and those have their cost as "inlined". */
		if (!source.path)
			hides_headers = report->options->format == LISTING_TABLE &&
					!source_file__is_system(path);
		if (hides_headers && *path && source_file__is_system(path)) {
			hid_any = true;
			continue;
		}
		if (!source.path || strcmp(path, source.path) != 0) {
			err = source__open(&source, report, rows);
			if (err)
				break;
			warn_if_changed(path, database);
			annotation__add_heading(annotation, *path ? path : "(no file)");
		}
		err = add_source_line(&source, annotation, rows);
	}
	if (!err && hid_any)
		report__say(
			report,
			"Lines of system headers are left out; 'report lines' and --format csv have them.");
	source__close(&source);
	return err;
}

/* A block's period is that of its first instruction, and what was taken that of its last. */
static int print_block(struct annotation *annotation, sqlite3_stmt *row, uint64_t *next)
{
	const unsigned char *code = sqlite3_column_blob(row, BLOCK_CODE);
	size_t size = sqlite3_column_bytes(row, BLOCK_CODE), done = 0;
	uint64_t start = sqlite3_column_int64(row, BLOCK_ADDRESS);
	int64_t executions = sqlite3_column_int64(row, BLOCK_EXECUTIONS);
	int err = 0;

	do {
		struct annotated line = { .place = statement__text(row, BLOCK_FUNCTION) };
		const char *source = done ? "" : basename(statement__text(row, BLOCK_SOURCE));
		char address[24], text[256];
		ZydisDisassembledInstruction decoded;
		bool is_known = code && ZYAN_SUCCESS(ZydisDisassembleATT(ZYDIS_MACHINE_MODE_LONG_64,
									 start + done, code + done,
									 size - done, &decoded));

		snprintf(address, sizeof(address), "%" PRIx64, start + done);
		snprintf(text, sizeof(text), *source ? "%-40s # %s" : "%s",
			 is_known ? decoded.text : "(unknown)", source);
		line.position = value__text(address);
		line.text = text;
		line.text_size = strlen(text);
		if (!annotation->is_sampled)
			line.cost = line.executions = value__integer(executions);
		else if (!done)
			line.cost = statement__value(row, BLOCK_PERIOD);
		done = is_known ? done + decoded.info.length : size;
		if (done == size)
			line.taken = statement__value(row, BLOCK_TAKEN);
		err = annotation__add(annotation, &line);
	} while (!err && done < size);
	*next = start + size;
	return err;
}

static int print_disassembly(struct report *report, struct annotation *annotation,
			     sqlite3_stmt *rows)
{
	char *function = NULL;
	uint64_t next = 0;
	int err = 0;

	while (database__next_row(report->question.database, rows, &err)) {
		const char *name = statement__text(rows, BLOCK_FUNCTION);

		if (!function || strcmp(name, function) != 0) {
			free(function);
			function = strdup(name);
			annotation__add_heading(annotation, name);
		} else if ((uint64_t)sqlite3_column_int64(rows, BLOCK_ADDRESS) != next) {
			annotation__add_gap(annotation);
		}
		err = function ? print_block(annotation, rows, &next) : -ENOMEM;
	}
	free(function);
	return err;
}

/* Adds up the cost of the @rows, tries the function's own file, and rewinds them. */
static int survey(struct report *report, sqlite3_stmt *rows, int64_t *whole, bool *has_source)
{
	struct source source = {};
	double sum = 0;
	int err = 0;

	while (database__next_row(report->question.database, rows, &err)) {
		if (!source.path)
			err = source__open(&source, report, rows);
		sum += sqlite3_column_double(rows, ANNOTATION_COST);
	}
	*whole = sum > 0 && sum < 9e18 ? (int64_t)sum : 0;
	*has_source = source.text && !report->options->disassemble;
	if (!err && !*whole)
		err = database__lacks(report->question.database, "'%s' has no cost in its own code",
				      report->options->subject);
	else if (!err && !source.text && !report->options->disassemble && source.path &&
		 *source.path)
		notice("%s cannot be read, so this is the disassembly", source.path);
	source__close(&source);
	sqlite3_reset(rows);
	return err;
}

static int annotate(struct report *report, const struct code_subject *subject)
{
	struct annotation annotation = {};
	sqlite3_stmt *lines = NULL, *blocks = NULL;
	bool has_source = false;
	int64_t whole = 0;
	int err;

	if (report->options->sql && report->options->disassemble)
		return lines__blocks(&report->question, subject, &blocks);
	err = lines__annotation(&report->question, subject, &lines);
	if (!lines)
		return err;
	err = survey(report, lines, &whole, &has_source) ?:
		      annotation__open(&annotation, report->out, report->options->format,
				       &report->question, has_source, whole);
	if (!err && has_source)
		err = print_source(report, &annotation, lines);
	else if (!err)
		err = lines__blocks(&report->question, subject, &blocks) ?:
			      print_disassembly(report, &annotation, blocks);
	annotation__close(&annotation);
	sqlite3_finalize(lines);
	sqlite3_finalize(blocks);
	return err;
}

/* @subject is NULL for the whole trace. */
static int list_lines(struct report *report, const struct code_subject *subject)
{
	sqlite3_stmt *rows;
	int err = lines__top(&report->question, subject, report->options->dso,
			     report__row_limit(report, USUAL_ROWS), &rows);

	return err ?: report__list(report, rows);
}

static int report_on_code(struct report *report,
			  int (*print)(struct report *, const struct code_subject *))
{
	struct code_subject subject;
	int err = report__enter_scope(report, SCOPE_TOTALS | SCOPE_LINES);

	if (!err)
		err = lines__choose_metric(&report->question) ?:
			      question__note_if_filtered(&report->question);
	if (err)
		return err;
	if (!report->options->subject)
		return print(report, NULL);
	err = code_subject__find(&subject, &report->question, report->options->subject) ?:
		      print(report, &subject);
	code_subject__free(&subject);
	return err;
}

int report__lines(struct report *report)
{
	return report_on_code(report, list_lines);
}

int report__annotate(struct report *report)
{
	return report_on_code(report, annotate);
}
