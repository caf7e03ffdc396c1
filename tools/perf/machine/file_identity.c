// SPDX-License-Identifier: GPL-2.0-or-later
#include "machine/file_identity.h"

#include <fcntl.h>
#include <linux/magic.h>
#include <sys/stat.h>
#include <sys/statfs.h>
#include <sys/utsname.h>

#include "base/clock.h"
#include "machine/elf/elf_file.h"

static bool is_earlier(struct timespec a, struct timespec b)
{
	return a.tv_sec < b.tv_sec || (a.tv_sec == b.tv_sec && a.tv_nsec < b.tv_nsec);
}

static struct timespec timespec_of(struct statx_timestamp time)
{
	return (struct timespec){ time.tv_sec, time.tv_nsec };
}

void file_identities__init(struct file_identities *identities, const char *path,
			   const char *hostname, const char *os_release)
{
	struct utsname system;
	struct statx status;

	*identities = (struct file_identities){ 0 };
	if (!path || !hostname || !os_release || uname(&system) ||
	    strcmp(hostname, system.nodename) != 0 || strcmp(os_release, system.release) != 0 ||
	    statx(AT_FDCWD, path, 0, STATX_MTIME | STATX_BTIME, &status))
		return;
	identities->recording_end = timespec_of(status.stx_mtime);
	identities->recorded_here = identities->recording_end.tv_sec >= boot_time();
	identities->recording_is_original = !(status.stx_mask & STATX_BTIME) ||
					    is_earlier(timespec_of(status.stx_btime),
						       identities->recording_end);
}

void file_identities__free(struct file_identities *identities)
{
	hash__free(&identities->known);
	arena__free(&identities->arena);
}

/* Some file systems, such as btrfs and overlayfs, give stat() a device that is never recorded. */
static bool may_hide_its_device(const char *path)
{
	struct statfs system;

	return statfs(path, &system) ||
	       (system.f_type != EXT4_SUPER_MAGIC && system.f_type != XFS_SUPER_MAGIC &&
		system.f_type != TMPFS_MAGIC);
}

static bool has_build_id(const char *path, const struct build_id *id)
{
	struct elf_file file;

	if (elf_file__open(&file, path, id))
		return false;
	elf_file__close(&file);
	return true;
}

static enum path_status check(const struct file_identities *identities,
			      const struct mapping *mapping)
{
	bool same_device, same_inode, changed_since;
	struct stat status;

	if (stat(mapping->path, &status) || !S_ISREG(status.st_mode))
		return PATH_UNKNOWN;
	same_device = status.st_dev == mapping->device || may_hide_its_device(mapping->path);
	/* overlayfs may put the number of a layer in the high bits. */
	same_inode = (uint32_t)status.st_ino == (uint32_t)mapping->inode;
	changed_since = is_earlier(identities->recording_end, status.st_mtim);
	if (same_device && same_inode && !changed_since)
		return PATH_CURRENT;
	/* A copy of the recording may have come with copies of its binaries. */
	if (same_device && !identities->recording_is_original)
		return PATH_UNKNOWN;
	if (!mapping->build_id.size)
		return PATH_OTHER_FILE;
	/* perf read the id from this file only if the file was there in time, and has that id. */
	if (is_earlier(identities->recording_end, status.st_ctim) ||
	    !has_build_id(mapping->path, &mapping->build_id))
		return PATH_UNKNOWN;
	return PATH_OTHER_FILE;
}

enum path_status file_identities__check(struct file_identities *identities,
					const struct mapping *mapping)
{
	uint64_t path, file = hash__mix(mapping->device, mapping->inode);
	enum path_status *status;

	if (!identities->recorded_here || !mapping->inode || !mapping->executable)
		return PATH_UNKNOWN;
	path = hash__bytes(mapping->path, strlen(mapping->path));
	status = hash__find(&identities->known, path, file);
	if (status)
		return *status;
	status = hash__find_or_add(&identities->known, path, file, &identities->arena,
				   sizeof(*status));
	if (!status)
		return check(identities, mapping);
	*status = check(identities, mapping);
	return *status;
}
