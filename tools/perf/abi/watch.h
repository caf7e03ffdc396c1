/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A watched function is one that --only, --trigger or --capture names. The recorder finds
 * those of each file that is mapped, and its answer to ENGINE_MAP carries a file with an
 * array of struct engine_site.
 */
#pragma once

#define SITES_MAX 1024 /* in a process */
#define WATCHED_CALLS_MAX 8192 /* that are open in a thread */
#define SUSPENDED_CALLS_MAX 16384 /* that are open in the waiting coroutines of a process */
#define CAPTURE_ARGUMENTS_MAX 12
#define CAPTURE_TEXT_MAX 255

enum site_role {
	SITE_ONLY = 1,
	SITE_TRIGGER = 2,
	SITE_CAPTURE = 4,
	/* It resolves an IFUNC. What it returns becomes a site like it, with @chosen_roles. */
	SITE_RESOLVER = 8,
	/* Go's runtime calls it to stop a goroutine, or to move its stack. */
	SITE_GO_YIELDS = 16,
};

/* The numbers below these are the general registers, in the order of their encoding. */
enum value_place { PLACE_STACK = 16, PLACE_CONSTANT, PLACE_RELATIVE, PLACE_UNKNOWN };

enum capture_type {
	TYPE_NONE, /* it is not captured */
	TYPE_SIGNED,
	TYPE_UNSIGNED,
	TYPE_POINTER,
	TYPE_STRING,
	TYPE_SLICE, /* a string whose length is in the register @operand */
};

/* The position of a function's result. Those of its arguments count from 0. */
#define POSITION_RESULT 255

struct engine_value {
	long long operand; /* the constant, or the offset from the return address or the site */
	unsigned char position;
	unsigned char place; /* enum value_place */
	unsigned char type; /* enum capture_type */
	unsigned char size; /* of an integer: 1 to 8 bytes */
};

/* The first instruction of a watched function. */
struct engine_site {
	unsigned long long address, size;
	unsigned char roles, chosen_roles; /* enum site_role */
	unsigned short trigger; /* the @number of its ENGINE_TIMED */
	unsigned short argument_count;
	unsigned short is_go; /* r14 holds the goroutine at its entry */
	struct engine_value arguments[CAPTURE_ARGUMENTS_MAX], result;
};

/*
 * The payload of REMARK_ARGUMENTS, at a call's first instruction, and of REMARK_RESULT, at its
 * return instruction. The values follow, each a struct captured_value and its bytes.
 */
struct capture {
	unsigned long long function; /* its address */
	unsigned long long id; /* tells the calls of a process apart; never 0 */
	unsigned int depth; /* the number of the thread's watched calls that are open around it */
	unsigned int count;
};

/* The payload of ENGINE_TIMED. */
struct timed_call {
	unsigned long long id;
	unsigned long long has_returned; /* or else a jump has left it, perhaps only for a while */
};

/* Recordings hold these numbers. */
enum captured_kind {
	CAPTURED_NULL, /* it could not be read */
	CAPTURED_INTEGER, /* 8 bytes, as is the next */
	CAPTURED_POINTER,
	CAPTURED_TEXT,
	CAPTURED_CUT_TEXT,
};

struct captured_value {
	unsigned char position;
	unsigned char kind; /* enum captured_kind */
	unsigned char size;
};

#define CAPTURE_SIZE_MAX          \
	(sizeof(struct capture) + \
	 CAPTURE_ARGUMENTS_MAX * (sizeof(struct captured_value) + CAPTURE_TEXT_MAX))
