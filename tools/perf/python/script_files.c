// SPDX-License-Identifier: GPL-2.0-or-later
#include "python/script_files.h"

#include <dirent.h>
#include <fnmatch.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/install.h"
#include "base/text.h"

#define FOLDER_COUNT 4
#define NAME_WIDTH 36
#define MAX_HEAD_LINES 20

/* In the order of the search. One that does not apply is empty. */
static void find_folders(char folders[FOLDER_COUNT][PATH_MAX])
{
	const char *const perf_roots[] = { getenv("PERF_EXEC_PATH"), "/usr/lib/perf-core",
					   "/usr/libexec/perf-core" };

	if (install__path(folders[0], PATH_MAX, "scripts/python"))
		folders[0][0] = '\0';
	for (size_t i = 1; i < FOLDER_COUNT; i++)
		if (!perf_roots[i - 1] ||
		    text__format_path(folders[i], "%s/scripts/python", perf_roots[i - 1]))
			folders[i][0] = '\0';
}

/* Tries FOLDER/NAME and FOLDER/NAME.py. With an empty @folder, @name is the path. */
static bool find_in(const char *folder, const char *name, char path[PATH_MAX])
{
	static const char *const suffixes[] = { "", ".py" };
	struct stat status;

	for (size_t i = 0; i < ARRAY_SIZE(suffixes); i++)
		if (!text__format_path(path, "%s%s%s%s", folder, *folder ? "/" : "", name,
				       suffixes[i]) &&
		    !stat(path, &status) && !S_ISDIR(status.st_mode))
			return true;
	return false;
}

/* perf accepts a language before the name, as in "python:NAME". */
static const char *without_language(const char *name)
{
	if (!strncasecmp(name, "python:", 7) || !strncasecmp(name, "py:", 3))
		return strchr(name, ':') + 1;
	return name;
}

int script_files__find(const char *name, char path[PATH_MAX], struct error *error)
{
	char folders[FOLDER_COUNT][PATH_MAX];

	name = without_language(name);
	if (find_in("", name, path))
		return 0;
	if (strchr(name, '/'))
		return error__set(error, -ENOENT, "%s: no such script", name);
	find_folders(folders);
	for (size_t i = 0; i < FOLDER_COUNT; i++)
		if (folders[i][0] && find_in(folders[i], name, path))
			return 0;
	return error__set(error, -ENOENT, "%s: no such script here, in %s, or among perf's", name,
			  folders[0]);
}

/* Finds the line that starts with @key, near the top of the file, and copies the rest of it. */
static bool read_heading(const char *path, const char *key, char value[LINE_MAX])
{
	FILE *file = fopen(path, "re");
	const char *rest = NULL;
	char line[LINE_MAX];

	for (int i = 0; file && !rest && i < MAX_HEAD_LINES && fgets(line, sizeof(line), file); i++)
		rest = text__after(line, key);
	snprintf(value, LINE_MAX, "%.*s", rest ? (int)strcspn(rest, "\n") : 0, rest ?: "");
	if (file)
		fclose(file);
	return rest;
}

/* Ours describe themselves. Each of perf's has a shell script in bin/ that describes it. */
static void list_script(FILE *out, const char *folder, const char *path)
{
	const char *file = basename(path);
	int name_size = (int)(strlen(file) - strlen(".py"));
	char wrapper[PATH_MAX], description[LINE_MAX], arguments[LINE_MAX];
	const char *source = path;
	int width;

	if (!text__format_path(wrapper, "%s/bin/%.*s-report", folder, name_size, file) &&
	    read_heading(wrapper, "# description: ", description))
		source = wrapper;
	else if (!read_heading(path, "# description: ", description))
		return;
	read_heading(source, "# args: ", arguments);
	width = fprintf(out, "  %.*s %s", name_size, file, arguments);
	fprintf(out, "%*s %s\n", max(NAME_WIDTH + 2 - width, 0), "", description);
}

/* Whether the name of the script at @path leads to it, and not to one in an earlier folder. */
static bool is_first_of_its_name(char folders[FOLDER_COUNT][PATH_MAX], size_t index,
				 const char *path)
{
	char other[PATH_MAX];

	for (size_t i = 0; i < index; i++)
		if (folders[i][0] && find_in(folders[i], basename(path), other))
			return false;
	return true;
}

void script_files__list(FILE *out)
{
	char folders[FOLDER_COUNT][PATH_MAX], path[PATH_MAX];

	find_folders(folders);
	fputs("List of available trace scripts:\n", out);
	for (size_t i = 0; i < FOLDER_COUNT; i++) {
		struct dirent **entries = NULL;
		int count = folders[i][0] ? scandir(folders[i], &entries, NULL, alphasort) : 0;

		for (int at = 0; at < count; at++) {
			if (!fnmatch("*.py", entries[at]->d_name, 0) &&
			    !text__format_path(path, "%s/%s", folders[i], entries[at]->d_name) &&
			    is_first_of_its_name(folders, i, path))
				list_script(out, folders[i], path);
			free(entries[at]);
		}
		free(entries);
	}
}
