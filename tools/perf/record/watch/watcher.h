/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Finds the functions that --only, --trigger and --capture name, in each file that is mapped. */
#pragma once

#include "abi/engine.h"
#include "base/hash.h"
#include "machine/elf/locate.h"
#include "record/launch/options.h"

enum request_state { NOT_FOUND, WARNED_OF, FOUND };

struct watcher {
	const struct record_options *options;
	struct search_paths paths;
	VECTOR(struct watched_file *) files;
	struct hash files_by_id;
	enum request_state *states; /* of each request */
	unsigned int notices; /* of what is watched; only the first few are printed */
};

int watcher__init(struct watcher *watcher, const struct record_options *options);
void watcher__free(struct watcher *watcher);

/* @fd is the ELF file of the mapping. Sets @answer to a file with its sites, if it has any. */
int watcher__map(struct watcher *watcher, const struct engine_mapping *mapping, int fd,
		 const char *path, const struct build_id *id, int *answer);
bool watcher__has_found(const struct watcher *watcher, enum site_role role);
/* Warns, once each, of the functions that no file has had. @is_final: no more will come. */
void watcher__warn_of_missing(struct watcher *watcher, bool is_final);
