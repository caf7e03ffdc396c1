/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The files of the page, which are part of the program. They hold nothing of a trace. */
#pragma once

struct web_asset {
	const char *path, *type, *text;
};

/* @path is "/" for the page itself. Returns NULL if there is no such file. */
const struct web_asset *web_asset__find(const char *path);
