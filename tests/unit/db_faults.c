// SPDX-License-Identifier: GPL-2.0-or-later
/* Whatever goes wrong, the writer names the database, and leaves the folder as it found it. */
#include <fcntl.h>
#include <glob.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/interrupt.h"
#include "db.h"
#include "db/reorder.h"
#include "db/writer.h"

static struct error error;
static bool hide_proc;

/* Without /proc the writer uses a temporary name, as on a file system that lacks O_TMPFILE. */
int access(const char *path, int how)
{
	if (hide_proc && !strcmp(path, "/proc/self/fd"))
		return -1;
	return faccessat(AT_FDCWD, path, how, 0);
}

static int open_writer(struct db_writer **writer, struct db_options options)
{
	error.message[0] = '\0';
	options.path = options.path ?: "trace.db";
	options.mode = options.mode ?: 0666;
	return db_writer__open(writer, &options, &error);
}

static bool blames(const char *cause)
{
	return !strncmp(error.message, "trace.db: ", 10) && strstr(error.message, cause);
}

static size_t count_files(void)
{
	glob_t found = {};
	size_t count;

	glob("{*,.[!.]*}", GLOB_BRACE, NULL, &found);
	count = found.gl_pathc;
	globfree(&found);
	return count;
}

static struct stat status_of(const char *path)
{
	struct stat status;

	CHECK(!lstat(path, &status));
	return status;
}

static void make_file(const char *path)
{
	FILE *file = fopen(path, "w");

	CHECK(file && fputs("mine", file) >= 0 && !fclose(file));
}

static void remove_untouched_file(const char *path)
{
	CHECK(status_of(path).st_size == 4 && !unlink(path));
}

static int add_rows(struct db_writer *writer, int64_t count)
{
	int err = 0;

	for (int64_t id = 1; id <= count && !err; id++) {
		struct value field[] = { value__integer(id), value__integer(id), value__text("x") };
		struct call_row call = { id, .parent_id = id / 2 };
		enum table_id table = id % 2 ? TABLE_TRACEPOINT_FIELDS : TABLE_DSOS;

		err = db_writer__append(writer, TABLE_CALLS, &call.id, 1);
		err = err ?: db_writer__insert(writer, table, field, ARRAY_SIZE(field));
	}
	return err;
}

static int finish_and_close(struct db_writer *writer)
{
	int err = db_writer__finish(writer);

	db_writer__close(writer);
	return err;
}

static int write_database(struct db_options options, int64_t rows)
{
	struct db_writer *writer;
	int err = open_writer(&writer, options);

	if (err)
		return err;
	/* A failure is remembered. */
	add_rows(writer, rows);
	return finish_and_close(writer);
}

static void test_file_size_limits(unsigned int jobs)
{
	struct db_options options = { .replace = true, .jobs = jobs };
	struct rlimit before, limit;
	off_t size;

	CHECK(!write_database(options, 20000) && !getrlimit(RLIMIT_FSIZE, &before));
	size = status_of("trace.db").st_size;
	make_file("trace.db");
	for (limit = before, limit.rlim_cur = size - 1; limit.rlim_cur > 4096;
	     limit.rlim_cur = limit.rlim_cur * 3 / 4) {
		int err = setrlimit(RLIMIT_FSIZE, &limit) ?: write_database(options, 20000);

		CHECK(!setrlimit(RLIMIT_FSIZE, &before));
		CHECK(err == -EFBIG && blames(strerror(EFBIG)) && count_files() == 1);
	}
	remove_untouched_file("trace.db");
}

static void test_signal(int number, unsigned int jobs)
{
	struct db_writer *writer;
	pid_t child = fork();
	int status;

	if (!child) {
		CHECK(!open_writer(&writer, (struct db_options){ .jobs = jobs }));
		CHECK(!add_rows(writer, 2 * WINDOW_ROWS) && !raise(number));
		CHECK(add_rows(writer, 1) == -EINTR && finish_and_close(writer) == -EINTR);
		_exit(0);
	}
	CHECK(waitpid(child, &status, 0) == child && !count_files());
	CHECK(number == SIGKILL ? WTERMSIG(status) == SIGKILL : !status);
}

static void test_bad_id(enum table_id table, struct value id, const char *complaint)
{
	struct value good[] = { value__integer(5), value__integer(6), value__integer(1 << 20) };
	struct db_writer *writer;

	for (unsigned int jobs = 1; jobs <= 2; jobs++) {
		CHECK(!open_writer(&writer, (struct db_options){ .jobs = jobs }));
		for (size_t i = 0; i < ARRAY_SIZE(good); i++)
			CHECK(!db_writer__insert(writer, table, &good[i], 1));
		db_writer__insert(writer, table, &id, 1);
		CHECK(finish_and_close(writer) == -EINVAL && !count_files());
		CHECK(blames(complaint) && blames(schema__table(table)->name));
	}
}

static void test_bad_ids(enum table_id table)
{
	if (schema__table(table)->unknown_row)
		test_bad_id(table, value__integer(0), "two rows with the id 0");
	test_bad_id(table, value__integer(5), "two rows with the id 5");
	test_bad_id(table, value__integer(1 << 20), "two rows with the id 1048576");
	test_bad_id(table, value__integer(-1), "cannot have the id -1");
	test_bad_id(table, value__integer(INT64_MAX), "cannot have the id");
	test_bad_id(table, value__text("7"), "id must be an integer");
}

static void test_name_is_taken(void)
{
	struct db_writer *writer, *second;

	CHECK(!open_writer(&writer, (struct db_options){}));
	make_file("trace.db");
	make_file("trace.db-wal");
	CHECK(open_writer(&second, (struct db_options){}) == -EEXIST && blames("exists"));
	CHECK(finish_and_close(writer) == -EEXIST);
	remove_untouched_file("trace.db");
	remove_untouched_file("trace.db-wal");

	CHECK(!open_writer(&writer, (struct db_options){ .replace = true }));
	CHECK(!mkfifo("trace.db", 0600));
	CHECK(finish_and_close(writer) == -EINVAL && blames("not a regular file"));
	CHECK(write_database((struct db_options){ .replace = true }, 1) == -EINVAL);
	CHECK(S_ISFIFO(status_of("trace.db").st_mode) && !unlink("trace.db") && !count_files());
}

static void test_replacing_through_a_link(void)
{
	make_file("real.db");
	make_file("real.db-journal");
	make_file("real.db-wal");
	make_file("real.db-shm");
	CHECK(!symlink("real.db", "trace.db"));
	CHECK(!write_database((struct db_options){ .replace = true }, 1) && count_files() == 2);
	sqlite3_close(open_checked("real.db"));
	CHECK(S_ISLNK(status_of("trace.db").st_mode) && !unlink("trace.db") && !unlink("real.db"));
}

static void test_working_folder_changes(void)
{
	struct db_writer *writer;

	CHECK(!open_writer(&writer, (struct db_options){}) && !mkdir("inner", 0700));
	CHECK(!chdir("inner") && !add_rows(writer, 20000) && !finish_and_close(writer));
	CHECK(!chdir("..") && !rmdir("inner") && !unlink("trace.db"));
}

static mode_t mode_given(mode_t mode, gid_t group)
{
	CHECK(!write_database((struct db_options){ .mode = mode, .group = group }, 1));
	mode = status_of("trace.db").st_mode & ALLPERMS;
	CHECK(!unlink("trace.db"));
	return mode;
}

static void test_modes(void)
{
	gid_t group;

	umask(002);
	make_file("probe");
	group = status_of("probe").st_gid;
	remove_untouched_file("probe");
	CHECK(mode_given(04777, group) == 0664);
	CHECK(mode_given(0400, group) == 0400);
	CHECK(mode_given(0640, group) == 0640);
	CHECK(mode_given(0640, group + 1) == 0600);
	CHECK(mode_given(0604, group + 1) == 0600);
	CHECK(mode_given(0664, group + 1) == 0644);
}

static bool has_nameless_files(void)
{
	int fd = open(".", O_TMPFILE | O_RDWR, 0600);

	return fd >= 0 && !close(fd);
}

static void test_with_a_temporary_name(void)
{
	struct db_writer *writer;

	hide_proc = true;
	CHECK(!open_writer(&writer, (struct db_options){}) && count_files() == 1);
	CHECK(!finish_and_close(writer) && !unlink("trace.db") && !count_files());
	test_signal(SIGINT, 2);
	test_name_is_taken();
	test_replacing_through_a_link();
	test_modes();
}

int main(void)
{
	char folder[] = "faults-XXXXXX";

	CHECK(mkdtemp(folder) && !chdir(folder));
	interrupt__catch();
	for (unsigned int jobs = 1; jobs <= 3; jobs++) {
		test_file_size_limits(jobs);
		test_signal(SIGINT, jobs);
	}
	if (has_nameless_files())
		test_signal(SIGKILL, 3);
	test_bad_ids(TABLE_SAMPLES);
	test_bad_ids(TABLE_CALLS);
	test_bad_ids(TABLE_SYMBOLS);
	test_bad_ids(TABLE_TRACEPOINT_FIELDS);
	test_name_is_taken();
	test_replacing_through_a_link();
	test_working_folder_changes();
	test_modes();
	test_with_a_temporary_name();
	CHECK(!chdir("..") && !rmdir(folder));
	return 0;
}
