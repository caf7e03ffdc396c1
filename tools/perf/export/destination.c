// SPDX-License-Identifier: GPL-2.0-or-later
#include "export/destination.h"

#include <libgen.h>
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <sys/statvfs.h>

#include "base/io.h"

/* The bytes that are free where the file @path would go. Infinity if the disk does not say. */
static double free_space(const char *path)
{
	char copy[PATH_MAX];
	struct statvfs disk;

	snprintf(copy, sizeof(copy), "%s", path);
	if (statvfs(dirname(copy), &disk) || !disk.f_blocks)
		return INFINITY;
	return (double)disk.f_bavail * (double)disk.f_frsize;
}

static void fall_back_to_compact(struct destination *destination)
{
	destination->db.compact = true;
	notice("writing %s as a compact database instead, as with --compact", destination->db.path);
}

static void check_disk(struct destination *destination, double needed)
{
	const char *advice = "; --compact, --no-samples or --totals-only make it smaller";
	double available = free_space(destination->db.path);

	if (destination->db.compact || needed <= available)
		return;
	warning("%s may need %.0f MB, and its disk has %.0f MB free%s", destination->db.path,
		needed / 1e6, available / 1e6, destination->may_fall_back ? "" : advice);
	if (destination->may_fall_back)
		fall_back_to_compact(destination);
}

int destination__prepare(struct destination *destination, const struct export_source *source,
			 const struct export_filter *filter, struct error *error)
{
	if (io__is_same_file(source->path, destination->db.path))
		return error__set(error, -EINVAL,
				  "%s: this is the %s; the database needs another name",
				  destination->db.path,
				  source->is_database ? "input" : "recording");
	if (source->is_bts && (filter->from_time || filter->to_time || filter->min_call_time))
		return error__set(
			error, -EINVAL,
			"%s: a BTS trace has no time to narrow it by; record with -e intel_pt//u",
			source->path);
	check_disk(destination, source->plain_size);
	return 0;
}

int destination__open(const struct destination *destination, struct db_writer **writer,
		      struct error *error)
{
	int err = db_writer__open(writer, &destination->db, error);

	if (err == -EEXIST && !destination->db.replace) {
		*error = (struct error){ 0 };
		error__describe(error, "%s: already exists; -f replaces it", destination->db.path);
	}
	return err;
}

int destination__try(const struct destination *destination, struct error *error)
{
	struct db_writer *writer;
	int err = destination__open(destination, &writer, error);

	db_writer__close(writer);
	return err;
}

bool destination__recover(struct destination *destination, int err, const struct error *error)
{
	bool has_no_room = err == -ENOSPC || err == -EDQUOT || err == -EFBIG;

	if (!has_no_room || !destination->may_fall_back || destination->db.compact)
		return false;
	warning("%s", error__message(error, err));
	fall_back_to_compact(destination);
	return true;
}
