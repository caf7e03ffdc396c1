// SPDX-License-Identifier: GPL-2.0-or-later
#include "cmd/progress.h"

#include <stdio.h>
#include <unistd.h>

#include "base/clock.h"

#define BAR "##############################"
#define BAR_WIDTH ((int)sizeof(BAR) - 1)
#define SECONDS_BETWEEN_DRAWS 0.1

static double now(void)
{
	return (double)clock__now(CLOCK_MONOTONIC_COARSE) / NSEC_PER_SEC;
}

static void draw(struct session_sink *sink, double done)
{
	struct progress_bar *bar = container_of(sink, struct progress_bar, sink);
	double time = now();

	if (bar->visible && time - bar->drawn < SECONDS_BETWEEN_DRAWS)
		return;
	bar->drawn = time;
	bar->visible = true;
	fprintf(stderr, "\r\033[K[%-*.*s] %3.0f%%", BAR_WIDTH, (int)(done * BAR_WIDTH), BAR,
		done * 100);
	if (done > 0.01 && time - bar->started > 1)
		fprintf(stderr, "  %.0f s left", (time - bar->started) * (1 - done) / done);
}

void progress_bar__init(struct progress_bar *bar)
{
	*bar = (struct progress_bar){ .sink.progress = isatty(STDERR_FILENO) ? draw : NULL,
				      .started = now() };
}

void progress_bar__erase(struct progress_bar *bar)
{
	if (bar->visible)
		fputs("\r\033[K", stderr);
	bar->visible = false;
}
