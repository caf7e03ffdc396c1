// SPDX-License-Identifier: GPL-2.0-or-later
#include "cmd/scope_options.h"

#include <inttypes.h>
#include <string.h>

#include "base/text.h"
#include "cmd/commands.h"
#include "cmd/parse.h"

#define COMMENT "-- with "
#define MAX_INVERTED_DEPTH 1000001

static int status_of(int err)
{
	return err ? command__fail(&(struct error){}, err) : STATUS_DONE;
}

static int take_time(const struct option_value *value)
{
	struct scope *scope = value->field;

	if (parse__time_range(value->text, &scope->from_time, &scope->to_time))
		return option__refuse(value, "START,END in seconds, as in 12.5,13.25");
	return STATUS_DONE;
}

static int take_ids(const struct option_value *value)
{
	struct id_list *ids = value->field;
	char *list = value->text;

	for (char *word; (word = strsep(&list, ","));) {
		uint64_t id;

		if (parse__number(word, 0, INT32_MAX, &id))
			return command__misuse(value->command, "%s takes ids, not '%s'",
					       value->spec->name, word);
		if (vector__push(ids, (int64_t)id))
			return status_of(-ENOMEM);
	}
	return STATUS_DONE;
}

/* No name in a trace is matched by typing a line break, and a comment could not hold one. */
static int take_name(const struct option_value *value)
{
	if (!*value->text || strchr(value->text, '\n'))
		return option__refuse(value, "one line of text");
	return option__take_text(value);
}

static int take_glob(const struct option_value *value)
{
	struct option_value as_name = *value;
	struct glob_list *globs = value->field;
	const char *glob = NULL;

	as_name.field = &glob;
	return take_name(&as_name) ?: status_of(vector__push(globs, glob));
}

const struct option_spec part_options[] = {
	{ "--call", 0, "ID", "only this call, and what it called; see 'report calls'",
	  TAKE_U64(struct scope, call, 1, INT64_MAX) },
	{ "--time", 0, "A,B", "only between these times, in seconds", .take = take_time },
	{ "--tid", 0, "LIST", "only these threads", TAKE_WITH(take_ids, struct scope, tids) },
	{ "--pid", 0, "LIST", "only these processes", TAKE_WITH(take_ids, struct scope, pids) },
	{ "--comm", 0, "NAME", "only programs or threads of this name",
	  TAKE_WITH(take_name, struct scope, comm) },
	{ "--event", 0, "NAME", "only this one of several sampled events (the first)",
	  TAKE_WITH(take_name, struct scope, event) },
	{},
};

const struct option_spec frame_options[] = {
	{ "--inline", 0, NULL, "show inlined functions as frames",
	  TAKE_FLAG(struct scope, inlines) },
	{ "--language", 0, NULL,
	  "show only the functions of Python, JavaScript or Java; see 'record --language'",
	  TAKE_FLAG(struct scope, language) },
	{ "--hide", 0, "GLOB", "charge these functions, dsos or files to their callers",
	  TAKE_WITH(take_glob, struct scope, hide) },
	{ "--show", 0, "GLOB", "hide all but these; both may be given several times",
	  TAKE_WITH(take_glob, struct scope, show) },
	{},
};

static const char *const time_parts[] = { "whole", "running", "blocked", NULL };

/* "report" works these out from --inverted, --depth and --by. */
static const struct option_spec comment_only_options[] = {
	{ "--inverted-depth", 0, "N", TAKE_WITH(option__take_u64, struct scope, inverted_depth),
	  .most = MAX_INVERTED_DEPTH },
	{ "--time-part", 0, "PART", TAKE_WITH(option__take_choice, struct scope, time_part),
	  .choices = time_parts },
	{},
};

static void print_ids(FILE *out, const char *option, const struct id_list *ids)
{
	vector__for_each(id, ids)
		fprintf(out, COMMENT "%s=%" PRId64 "\n", option, *id);
}

static void print_text(FILE *out, const char *option, const char *text)
{
	if (text)
		fprintf(out, COMMENT "%s=%s\n", option, text);
}

void scope_options__print_comments(FILE *out, const struct scope *scope)
{
	if (scope->call)
		fprintf(out, COMMENT "--call=%" PRIu64 "\n", scope->call);
	if (scope__has_time(scope))
		fprintf(out, COMMENT "--time=%" PRIu64 ".%09" PRIu64 ",%" PRIu64 ".%09" PRIu64 "\n",
			scope->from_time / NSEC_PER_SEC, scope->from_time % NSEC_PER_SEC,
			scope->to_time / NSEC_PER_SEC, scope->to_time % NSEC_PER_SEC);
	print_ids(out, "--tid", &scope->tids);
	print_ids(out, "--pid", &scope->pids);
	print_text(out, "--comm", scope->comm);
	print_text(out, "--event", scope->event);
	if (scope->inlines)
		fputs(COMMENT "--inline\n", out);
	if (scope->language)
		fputs(COMMENT "--language\n", out);
	vector__for_each(glob, &scope->hide)
		print_text(out, "--hide", *glob);
	vector__for_each(glob, &scope->show)
		print_text(out, "--show", *glob);
	if (scope->time_part)
		print_text(out, "--time-part", time_parts[scope->time_part]);
	if (scope->inverted_depth)
		fprintf(out, COMMENT "--inverted-depth=%" PRId64 "\n", scope->inverted_depth);
}

/* The option that @line names, with "=" if it takes a value; or NULL. */
static const struct option_spec *find_option(const char *line)
{
	const struct option_spec *const groups[] = { part_options, frame_options,
						     comment_only_options };

	for (size_t i = 0; i < ARRAY_SIZE(groups); i++) {
		for (const struct option_spec *spec = groups[i]; spec->name; spec++) {
			const char *rest = text__after(line, spec->name);

			if (rest && (spec->value ? *rest == '=' : *rest && strchr("\r\n", *rest)))
				return spec;
		}
	}
	return NULL;
}

int scope_options__take_comments(struct scope *scope, const struct command *command, char **sql)
{
	const struct option_spec *spec;
	int status = STATUS_DONE;

	while (!status && text__after(*sql, COMMENT) && strchr(*sql, '\n') &&
	       (spec = find_option(*sql + strlen(COMMENT)))) {
		char *line = strsep(sql, "\n") + strlen(COMMENT);

		line[strcspn(line, "\r")] = '\0';
		status = spec->take(&(struct option_value){
			command, spec, spec->value ? line + strlen(spec->name) + 1 : NULL,
			(char *)scope + spec->offset });
	}
	return status;
}
