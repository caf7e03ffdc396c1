// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * usage: libipt_blocks PACKETS [FILE OFFSET SIZE ADDRESS]...
 *
 * Follows a raw PT trace with libipt's block decoder, stopping at calls and jumps as
 * a caller that wants branches must. Prints the number of instructions.
 */
#include <err.h>
#include <fcntl.h>
#include <intel-pt.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

static int checked(int result)
{
	if (result < 0)
		errx(1, "libipt: %s", pt_errstr(pt_errcode(result)));
	return result;
}

static struct pt_block_decoder *open_trace(const char *path)
{
	int fd = open(path, O_RDONLY);
	off_t size = lseek(fd, 0, SEEK_END);
	struct pt_config config;

	pt_config_init(&config);
	config.begin = mmap(NULL, size, PROT_READ, MAP_PRIVATE, fd, 0);
	if (config.begin == MAP_FAILED)
		err(1, "%s", path);
	config.end = config.begin + size;
	config.flags.variant.block.end_on_call = 1;
	config.flags.variant.block.end_on_jump = 1;
	return pt_blk_alloc_decoder(&config);
}

/* Only sections that come from this cache get the decoder's own cache of blocks. */
static void add_sections(struct pt_image *image, char **words)
{
	struct pt_image_section_cache *cache = pt_iscache_alloc(NULL);

	checked(pt_iscache_set_limit(cache, 1 << 30));
	for (; *words; words += 4) {
		int id = checked(pt_iscache_add_file(cache, words[0], strtoull(words[1], NULL, 0),
						     strtoull(words[2], NULL, 0),
						     strtoull(words[3], NULL, 0)));

		checked(pt_image_add_cached(image, cache, id, NULL));
	}
}

int main(int argc, char **argv)
{
	struct pt_block_decoder *decoder;
	unsigned long long instructions = 0;
	int status;

	if (argc % 4 != 2)
		errx(2, "wrong usage");
	decoder = open_trace(argv[1]);
	add_sections(pt_blk_get_image(decoder), argv + 2);
	while ((status = pt_blk_sync_forward(decoder)) != -pte_eos) {
		while (status >= 0) {
			struct pt_event event;
			struct pt_block block;

			if (status & pts_event_pending) {
				status = pt_blk_event(decoder, &event, sizeof(event));
			} else {
				status = pt_blk_next(decoder, &block, sizeof(block));
				instructions += block.ninsn;
			}
		}
	}
	printf("%llu\n", instructions);
	return 0;
}
