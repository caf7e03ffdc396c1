/* SPDX-License-Identifier: MIT */
/*
 * perf_db_mark("text") puts a labelled point on the timeline of a perf-db
 * recording. When nothing records, it costs a few nanoseconds. The text is cut
 * at 255 bytes, and a newline at its end is dropped. There is nothing to link.
 *
 * Copyright (c) the perf-db authors
 *
 * Permission is hereby granted, free of charge, to any person obtaining a copy
 * of this software and associated documentation files (the "Software"), to deal
 * in the Software without restriction, including without limitation the rights
 * to use, copy, modify, merge, publish, distribute, sublicense, and/or sell
 * copies of the Software, and to permit persons to whom the Software is
 * furnished to do so, subject to the following conditions:
 *
 * The above copyright notice and this permission notice shall be included in
 * all copies or substantial portions of the Software.
 *
 * THE SOFTWARE IS PROVIDED "AS IS", WITHOUT WARRANTY OF ANY KIND, EXPRESS OR
 * IMPLIED, INCLUDING BUT NOT LIMITED TO THE WARRANTIES OF MERCHANTABILITY,
 * FITNESS FOR A PARTICULAR PURPOSE AND NONINFRINGEMENT. IN NO EVENT SHALL THE
 * AUTHORS OR COPYRIGHT HOLDERS BE LIABLE FOR ANY CLAIM, DAMAGES OR OTHER
 * LIABILITY, WHETHER IN AN ACTION OF CONTRACT, TORT OR OTHERWISE, ARISING FROM,
 * OUT OF OR IN CONNECTION WITH THE SOFTWARE OR THE USE OR OTHER DEALINGS IN THE
 * SOFTWARE.
 */
#ifndef PERF_DB_H
#define PERF_DB_H

/* Tells the software engine that the instructions below are a marker. */
#define PERF_DB_MARK_REQUEST 0x50440001UL

#if defined(__x86_64__) && defined(__LP64__) && defined(__ELF__) && defined(__GNUC__)

/* The SDT probe perf_db:mark, for the kernel's uprobes. Its argument is always in %rdi. */
static __inline__ __attribute__((always_inline)) void perf_db_mark_for_kernel(const char *text)
{
	/* A uprobe cannot fault the text in, so touch it first. */
	if (text)
		(void)*(const volatile char *)text;
	__asm__ __volatile__(
		"770: nop\n"
		".pushsection .note.stapsdt, \"?\", @note\n"
		".balign 4\n"
		".long 8, 772f - 771f, 3\n"
		".asciz \"stapsdt\"\n"
		"771: .quad 770b, _.stapsdt.base, 0\n"
		".asciz \"perf_db\", \"mark\", \"8@%%rdi\"\n"
		"772: .balign 4\n"
		".popsection\n"
		".ifndef _.stapsdt.base\n"
		".pushsection .stapsdt.base, \"aG\", @progbits, .stapsdt.base, comdat\n"
		".weak _.stapsdt.base\n"
		".hidden _.stapsdt.base\n"
		"_.stapsdt.base: .byte 0\n"
		".size _.stapsdt.base, 1\n"
		".popsection\n"
		".endif"
		:
		: "D"(text)
		: "memory");
}

/* Rotates %rdi by 128 bits in all and exchanges %rbx with itself, so a CPU changes no register. */
static __inline__ __attribute__((always_inline)) void perf_db_mark_for_engine(const char *text)
{
	unsigned long request[6] = { PERF_DB_MARK_REQUEST, 0, 0, 0, 0, 0 }, answer = 0;

	request[1] = (unsigned long)text;
	__asm__ __volatile__(".byte 0x48, 0xc1, 0xc7, 3, 0x48, 0xc1, 0xc7, 13\n"
			     ".byte 0x48, 0xc1, 0xc7, 61, 0x48, 0xc1, 0xc7, 51\n"
			     ".byte 0x48, 0x87, 0xdb"
			     : "+d"(answer)
			     : "a"(request)
			     : "cc", "memory");
}

static __inline__ __attribute__((always_inline)) void perf_db_mark(const char *text)
{
	perf_db_mark_for_kernel(text);
	perf_db_mark_for_engine(text);
}

#else

static __inline__ void perf_db_mark(const char *text)
{
	(void)text;
}

#endif
#endif
