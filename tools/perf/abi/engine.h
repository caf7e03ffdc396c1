/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * What the software engine (engine/), which runs inside the traced program, tells
 * the recorder (record/software/).
 *
 * Each thread has a log in shared memory. It holds what a decoder cannot learn
 * from the code, in the order in which it happened. An entry's first byte says
 * what it is:
 *
 *	LOG_NOT_TAKEN	1 byte	a conditional branch fell through
 *	LOG_TAKEN	1 byte	one was taken, or a return was matched
 *	LOG_TARGET	8 bytes	where an indirect jump or call, or an unmatched return, went
 *	LOG_TIME	8 bytes	the low 56 bits of the time stamp counter
 *	LOG_MESSAGE		a struct engine_message and its payload
 *
 * Direct jumps and calls leave nothing. A return is matched if it goes back to
 * the newest open call, that call is among the newest ENGINE_OPEN_CALLS, and no
 * message or unmatched return has come since. A call of the next instruction does
 * not count as open. These are Intel PT's rules for compressing a return, so the
 * 1-byte entries are its TNT bits, and a PSB may stand at any message.
 *
 * Each process also has a SOCK_SEQPACKET socket, for questions: messages that
 * carry a descriptor, or that must be dealt with before the program goes on. The
 * recorder reads all logs of the process to their heads, and then answers. A
 * process asks one question at a time.
 */
#pragma once

#include "abi/obstacle.h"

#define ENGINE_PROGRAM "perf-db-engine"

/*
 * The recorder runs ENGINE_PROGRAM with the command's own arguments and
 * environment, and with this variable added last: "SOCKET,-1,PATH". SOCKET is a
 * descriptor's number, and PATH is what to execute. The program never sees it.
 */
#define ENGINE_VARIABLE "PERF_DB_ENGINE_START="

#define ENGINE_OPEN_CALLS 64

enum log_tag { LOG_NOT_TAKEN, LOG_TAKEN, LOG_TARGET = 0x80, LOG_TIME, LOG_MESSAGE };

/* An 8-byte entry is the little-endian number (value << 8 | tag). No entry is aligned. */
#define LOG_WORD_SIZE 8

#define LOG_FILE_NAME "perf-db log"
#define LOG_CHUNKS 4
#define LOG_CHUNK_SIZE (1920 << 10) /* so that a whole log takes under 8 MiB */
#define LOG_PAGE_SIZE 4096

/*
 * The log is a ring of chunks. A position is (chunks before * LOG_CHUNK_SIZE +
 * offset), and never wraps. No entry crosses the end of a chunk.
 */
struct engine_log {
	/* Written by the engine. */
	_Alignas(64) unsigned long long head; /* the entries before this position are complete */
	unsigned int used[LOG_CHUNKS]; /* bytes in a chunk; valid once @head is in a later one */
	/* The engine sets it before it waits on @chunks_read as a futex, and clears it after. */
	_Alignas(64) unsigned int waiting;

	/* Written by the recorder, which then wakes the futex if @waiting is set. */
	_Alignas(64) unsigned int chunks_read;

	_Alignas(LOG_PAGE_SIZE) struct {
		unsigned char bytes[LOG_CHUNK_SIZE];
		unsigned char guard[LOG_PAGE_SIZE]; /* unused; the engine faults on it when full */
	} chunks[LOG_CHUNKS];
};

/*
 * In the log, @address is always where the thread is: the next instruction that
 * it would run. A thread starts outside its code, and entries other than messages
 * come only between an ENGINE_RESUME and the next message marked "leaves".
 */
enum engine_message_type {
	/* In the log. */
	/*
	 * The thread enters its code. @value: rax, so a system call's result. @number: 1 if a
	 * signal is about to end the process, else 0.
	 */
	ENGINE_RESUME,
	ENGINE_AT, /* it has come this far */
	/*
	 * Leaves by the system call or software interrupt at @address, which counts as
	 * run. @number: the system call's, or -1; payload: its six arguments, and then
	 * the paths among them, each with a NUL.
	 */
	ENGINE_SYSCALL,
	ENGINE_INTERRUPT, /* leaves before @address has run; @number: the signal, or 0 */
	/*
	 * The direct jump or call at @address is about to go to @value, in a cycle that
	 * has no other entries, such as for (;;). @number: 1 for a call, else 0.
	 */
	ENGINE_ROUND,
	ENGINE_PTWRITE, /* the instruction at @address writes @number bytes of @value */
	ENGINE_MARK, /* payload: the text */
	/*
	 * Payload: generated code at @value, which the thread may run from now on.
	 * @number is 0 if the process has sent these very bytes before, else 1.
	 */
	ENGINE_CODE,
	/* The following may also come while the thread is outside its code. */
	/*
	 * @number: an enum remark_type, with its payload; see abi/remark.h. @value: for captured
	 * values, 1 if their call is also timed.
	 */
	ENGINE_REMARK,
	ENGINE_NAME, /* payload: the new name of thread @number */
	/*
	 * A call has ended after @value ticks: see abi/watch.h. @number is its site's trigger.
	 * Payload: struct timed_call. Or @number is ENGINE_TOO_*, for what cannot be watched.
	 */
	ENGINE_TIMED,
	/* Unless ENGINE_RESUME follows, the payload's path runs untraced. @number: why. */
	ENGINE_UNTRACED_EXEC,
	ENGINE_LET_GO, /* the last entry: the thread runs on untraced. @number: why */
	ENGINE_THREAD_EXIT, /* the last entry */

	/* On the socket. @address is as described here. */
	ENGINE_NUDGE, /* a chunk is full, or a thread has ended; it gets no answer */
	/*
	 * A thread of a new program: the command, or after an exec, when all earlier threads are
	 * gone. Payload: its name. The answer carries an empty struct engine_log.
	 */
	ENGINE_BEGIN,
	/*
	 * A new thread, made by thread @number; or with @number 0, the first thread of a
	 * forked process. The answer carries an empty struct engine_log.
	 */
	ENGINE_THREAD,
	/*
	 * Memory has become executable; payload: struct engine_mapping. It carries the
	 * file, if it maps one. @number: enum engine_code_source. The answer may carry its sites.
	 */
	ENGINE_MAP,
	ENGINE_FORK, /* the answer carries the child's socket, which just closes if fork fails */
	ENGINE_EXEC, /* an exec is about to be tried; the answer carries ENGINE_PROGRAM, opened */
	ENGINE_REGISTERS, /* of thread @number, for a core; payload: struct engine_registers */
	/*
	 * Signal @number with code @value and data address @address ends the process. The
	 * other threads have stopped. With ENGINE_WANTS_CORE, ENGINE_REGISTERS of each came
	 * before, this thread's first; the payload is the auxiliary vector; and it carries
	 * /proc/self/mem if that can be opened.
	 */
	ENGINE_FATAL,
	/* The process is about to exit, or with an enum engine_obstacle in @number, to be let go. */
	ENGINE_END,
};

#define ENGINE_PAYLOAD_MAX 4096
#define ENGINE_TOO_DEEP (-1)
#define ENGINE_TOO_MANY_SITES (-2)
#define ENGINE_TOO_MANY_SUSPENDED (-3)

/* The payload follows with no padding. A string in it has no NUL. */
struct engine_message {
	unsigned char tag; /* LOG_MESSAGE */
	unsigned char type;
	unsigned short payload_size;
	int number;
	unsigned long long tsc, address, value;
};

/* A packet on the socket. The payload follows. */
struct engine_question {
	int pid, tid; /* of the thread that asks, in its own pid namespace */
	struct engine_message message;
};

#define ENGINE_WANTS_CORE 1
#define ENGINE_WANTS_PTWRITE 2
#define ENGINE_WANTS_STACK_HINTS 4
#define ENGINE_WANTS_WATCH 16 /* some functions are watched */
#define ENGINE_WANTS_ONLY 32 /* and threads are muted outside those with SITE_ONLY */

/* Every answer. Without the descriptor that it should carry, the process is let go. */
struct engine_answer {
	unsigned int wants; /* ENGINE_WANTS_* */
};

enum engine_code_source {
	CODE_FROM_FILE, /* an ELF file; if it is made writable, ENGINE_CODE has what runs */
	CODE_FROM_VDSO,
	CODE_GENERATED, /* ENGINE_CODE has what runs, even if a file is carried for its names */
};

struct engine_mapping {
	unsigned long long start, size, offset, prot;
};

struct engine_registers {
	unsigned long long general[16]; /* in the order of their encoding: rax, rcx, rdx, ... */
	unsigned long long rip, rflags, fs_base, gs_base;
	unsigned char fxsave[512];
};
