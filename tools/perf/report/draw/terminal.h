/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What a stream can show, and how much room text takes there. */
#pragma once

#include <stdbool.h>
#include <stdio.h>

#define COLOUR_BOLD "\033[1m"
#define COLOUR_DIM "\033[2m"
#define COLOUR_RED "\033[31m"
#define COLOUR_GREEN "\033[32m"
#define COLOUR_YELLOW "\033[33m"
#define COLOUR_RESET "\033[0m"

/* $COLUMNS, or the terminal's width, or SIZE_MAX for a file or a pipe. */
size_t terminal__width(FILE *out);
bool terminal__has_colour(FILE *out);

/* These take UTF-8 without control characters, and count the cells of a terminal. */
size_t terminal__text_width(const char *text);
/* Cuts out the middle of @text, or its start, if it is wider than @width. Returns the cells used. */
size_t terminal__print_cut(FILE *out, const char *text, size_t width, bool cut_start);

/* Prints any text and a newline, broken at spaces to fit. */
void terminal__print_wrapped(FILE *out, const char *text);
