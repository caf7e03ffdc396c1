// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * libdebuginfod brings libcurl and a TLS library with it. Linking those would
 * multiply the start-up time of every command, so it is loaded on demand.
 */
#include "machine/elf/debuginfod.h"

#include <dlfcn.h>
#include <elfutils/debuginfod.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/error.h"
#include "base/interrupt.h"

#define LIBRARY "libdebuginfod.so.1"
#define FUNCTION(library, name) ((__typeof__(&name))dlsym(library, #name))

enum artifact { ARTIFACT_BINARY, ARTIFACT_DEBUG_FILE, ARTIFACT_SOURCE };

static int should_stop(debuginfod_client *client __attribute__((unused)),
		       long done __attribute__((unused)), long total __attribute__((unused)))
{
	return interrupted();
}

/* Returns a descriptor or -errno. */
static int ask(void *library, debuginfod_client *client, enum artifact artifact,
	       const struct build_id *id, const char *file, char **path)
{
	switch (artifact) {
	case ARTIFACT_BINARY:
		return FUNCTION(library, debuginfod_find_executable)(client, id->bytes, id->size,
								     path);
	case ARTIFACT_DEBUG_FILE:
		return FUNCTION(library, debuginfod_find_debuginfo)(client, id->bytes, id->size,
								    path);
	default:
		return FUNCTION(library, debuginfod_find_source)(client, id->bytes, id->size, file,
								 path);
	}
}

static char *fetch(enum artifact artifact, const struct build_id *id, const char *file)
{
	const char *servers = getenv(DEBUGINFOD_URLS_ENV_VAR);
	debuginfod_client *client;
	char *path = NULL;
	void *library;
	int fd;

	if (!servers || !*servers || !id->size || interrupted())
		return NULL;
	/* It stays loaded, so later calls cost nothing. */
	library = dlopen(LIBRARY, RTLD_LAZY);
	if (!library) {
		warning("DEBUGINFOD_URLS is set, but %s", dlerror());
		return NULL;
	}
	client = FUNCTION(library, debuginfod_begin)();
	if (!client)
		return NULL;
	FUNCTION(library, debuginfod_set_progressfn)(client, should_stop);
	fd = ask(library, client, artifact, id, file, &path);
	FUNCTION(library, debuginfod_end)(client);
	if (fd < 0)
		return NULL;
	close(fd);
	return path;
}

char *debuginfod__binary(const struct build_id *id)
{
	return fetch(ARTIFACT_BINARY, id, NULL);
}

char *debuginfod__debug_file(const struct build_id *id)
{
	return fetch(ARTIFACT_DEBUG_FILE, id, NULL);
}

char *debuginfod__source(const struct build_id *id, const char *file)
{
	return fetch(ARTIFACT_SOURCE, id, file);
}
