// SPDX-License-Identifier: GPL-2.0-or-later
#include "text/places.h"

#include <inttypes.h>
#include <string.h>

#include "base/text.h"
#include "text/columns.h"
#include "text/describe.h"

void places__print_symbol(struct places places, const char *name, struct location location,
			  bool with_offset)
{
	text__print(places.out, name ?: UNKNOWN_NAME);
	if (name && with_offset)
		fprintf(places.out, "+0x%" PRIx64, location.offset);
}

void places__print_dso(struct places places, const char *before, struct location location)
{
	if (!(places.shown & SHOW_DSO))
		return;
	fputs(before, places.out);
	text__print(places.out, location__dso_name(location));
	fputc(')', places.out);
}

void places__print_location(struct places places, uint64_t address, struct location location)
{
	fprintf(places.out, "%16" PRIx64, address);
	if (places.shown & SHOW_SYM) {
		fputc(' ', places.out);
		places__print_symbol(places, location__symbol_name(location), location,
				     places.shown & SHOW_SYMOFF);
	}
	places__print_dso(places, " (", location);
}

void places__print_source_line(struct places places, struct location location,
			       struct source_line source)
{
	fputs("\n  ", places.out);
	text__print(places.out,
		    source.file ? basename(source.file) : location.symbol->dso->short_name);
	if (source.file)
		fprintf(places.out, ":%u", source.line);
	else
		fprintf(places.out, "[%" PRIx64 "]", location__address(location));
}

bool places__show_source_of(struct places places, struct location location)
{
	return (places.shown & SHOW_SRCLINE) && location.symbol;
}

/* A frame in user space is shown as its offset in the file, for tools such as addr2line. */
static uint64_t frame_address(const struct sample *sample, const struct chain_frame *frame)
{
	const struct symbol *symbol = frame->location.symbol;
	struct mapping mapping;

	if (!symbol || symbol->dso->is_kernel ||
	    !thread__find_mapping(sample->thread, ADDRESS_USER, frame->ip, &mapping))
		return frame->ip;
	return frame->ip - mapping.start + mapping.offset;
}

static void print_frame(struct places places, const struct frame_walk *walk)
{
	struct location location = walk->frame->location;

	fprintf(places.out, "\t%16" PRIx64, frame_address(walk->sample, walk->frame));
	if (places.shown & SHOW_SYM) {
		fputc(' ', places.out);
		places__print_symbol(places, frame_walk__name(walk), location,
				     places.shown & SHOW_SYMOFF);
	}
	if (!walk->copy)
		places__print_dso(places, " (", location);
	if (places__show_source_of(places, location))
		places__print_source_line(places, location, frame_walk__source_line(walk));
	fputs(walk->copy ? " (inlined)\n" : "\n", places.out);
}

/* Prints the frame that @walk has reached, after the functions that are inlined in it. */
static void print_inlined_frames(struct places places, struct frame_walk walk)
{
	do
		print_frame(places, &walk);
	while (walk.copy && frame_walk__next(&walk));
}

/* Out of memory, it leaves @slot without a text. */
static void make_frame_text(struct places places, struct frame_walk walk, struct frame_text *slot)
{
	places.out = open_memstream(&slot->text, &slot->size);
	if (places.out) {
		print_inlined_frames(places, walk);
		fclose(places.out);
	}
}

void places__print_chain(struct places places, const struct sample *sample,
			 const struct chain_options *options, struct frame_cache *cache)
{
	fputc_unlocked('\n', places.out);
	for (size_t i = 0; i < min(sample->chain_size, options->max_stack); i++) {
		struct frame_key key = { sample->event, sample->chain[i],
					 sample->chain_is_unwound };
		struct frame_text *slot = frame_cache__slot(cache, &key);

		if (slot && !slot->text)
			make_frame_text(places, frame_walk__at(sample, options, i), slot);
		if (slot && slot->text)
			fwrite_unlocked(slot->text, 1, slot->size, places.out);
		else
			print_inlined_frames(places, frame_walk__at(sample, options, i));
	}
}
