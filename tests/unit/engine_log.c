// SPDX-License-Identifier: GPL-2.0-or-later
/* The recorder's reading of a log: packing, against libipt; garbage; and the clock. */
#include <fcntl.h>
#include <intel-pt.h>
#include <unistd.h>

#include "check.h"
#include "record/software/encoder.h"
#include "record/software/packer.h"

#define LOG_SIZE 20000
#define CODE_START 0x10000
#define CODE_SIZE 0x8000

static const struct calibration one_tick_a_nanosecond = {
	.segments = { { .rate = 1LL << TSC_RATE_SHIFT } },
	.count = 1,
};

static uint8_t *put_word(uint8_t *at, uint64_t value, enum log_tag tag)
{
	return pt_put(at, value << 8 | tag, LOG_WORD_SIZE);
}

static uint64_t random_target(unsigned int *seed)
{
	static const uint64_t bases[] = { 0x401000, 0x7f0000000000, 0xffffffffff600000 };

	return bases[rand_r(seed) % 3] + (rand_r(seed) >> rand_r(seed) % 2 * 16) % 0x100000;
}

/* One entry in @rarity is a word. */
static size_t make_log(uint8_t *log, unsigned int *seed, int rarity)
{
	uint8_t *at = log;
	uint64_t time = 0;

	while (at < log + LOG_SIZE - LOG_WORD_SIZE) {
		if (rand_r(seed) % rarity)
			*at++ = rand_r(seed) >> 8 & 1;
		else if (rand_r(seed) % 4)
			at = put_word(at, random_target(seed), LOG_TARGET);
		else
			at = put_word(at, time += rand_r(seed), LOG_TIME);
	}
	return at - log;
}

static uint64_t expand_ip(const struct pt_packet_ip *packet, uint64_t last)
{
	if (packet->ipc == pt_ipc_update_16)
		return last >> 16 << 16 | packet->ip;
	return packet->ipc == pt_ipc_update_32 ? last >> 32 << 32 | packet->ip : packet->ip;
}

/* Makes a log again from the packets that libipt finds. */
static size_t unpack(const struct trace_buffer *buffer, uint8_t *log)
{
	struct pt_config config = { sizeof(config), .begin = buffer->bytes, .end = buffer->next };
	struct pt_packet_decoder *decoder = pt_pkt_alloc_decoder(&config);
	struct pt_packet packet;
	uint8_t *at = log;
	uint64_t ip = 0;

	CHECK(decoder && !pt_pkt_sync_set(decoder, 0));
	while (pt_pkt_next(decoder, &packet, sizeof(packet)) > 0) {
		if (packet.type == ppt_tnt_8) {
			for (int bit = packet.payload.tnt.bit_size; bit--;)
				*at++ = packet.payload.tnt.payload >> bit & 1;
		} else if (packet.type == ppt_tip) {
			ip = expand_ip(&packet.payload.ip, ip);
			at = put_word(at, ip, LOG_TARGET);
		} else {
			CHECK(packet.type == ppt_tsc);
			at = put_word(at, packet.payload.tsc.tsc, LOG_TIME);
		}
	}
	pt_pkt_free_decoder(decoder);
	return at - log;
}

/* The log is handed over in pieces that end after any entry, as its head does. */
static void test_packing(unsigned int seed, int rarity)
{
	static uint8_t log[LOG_SIZE + LOG_READ_AHEAD], again[sizeof(log)], packets[2 * LOG_SIZE];
	struct trace_buffer buffer = { .bytes = packets, .next = packets };
	struct pt_writer pt = { .buffer = &buffer };
	size_t size = make_log(log, &seed, rarity);
	struct log_bytes bytes = { log, log };

	while (bytes.end < log + size) {
		for (int count = rand_r(&seed) % 100; count && bytes.end < log + size; count--)
			bytes.end += *bytes.end < LOG_TARGET ? 1 : LOG_WORD_SIZE;
		while (bytes.at < bytes.end)
			packer__pack(&pt, &one_tick_a_nanosecond, &bytes);
		CHECK(bytes.at == bytes.end);
	}
	CHECK(unpack(&buffer, again) == size && !memcmp(log, again, size));
}

static void feed_garbage(struct encoder *encoder, unsigned int *seed)
{
	static uint8_t log[256 + LOG_READ_AHEAD];
	struct log_bytes bytes = { log, log + rand_r(seed) % 256 };
	struct message message = { .header = {
					   .tag = LOG_MESSAGE,
					   .type = rand_r(seed) % (ENGINE_CODE + 1),
					   .payload_size = rand_r(seed) % 64,
					   .number = rand_r(seed) % 2,
					   .address = CODE_START + rand_r(seed) % CODE_SIZE,
					   .value = CODE_START + rand_r(seed) % CODE_SIZE,
				   } };
	uint64_t time = encoder->buffer.time;

	for (size_t i = 0; i < sizeof(log); i++)
		log[i] = message.payload[i] = (char)(rand_r(seed) % (rand_r(seed) % 8 ? 2 : 256));
	if (!encoder__take_entries(encoder, &bytes))
		CHECK(bytes.at == bytes.end || *bytes.at == LOG_MESSAGE);
	if (!encoder__arrive(encoder, &message))
		encoder__act(encoder, &message.header, rand_r(seed));
	CHECK(bytes.at <= bytes.end && encoder->buffer.time >= time);
	CHECK(encoder->buffer.next - encoder->buffer.bytes <=
	      TRACE_BUFFER_SIZE + TRACE_BUFFER_ROOM);
}

/* A program can write anything over its log. The code is some bytes of this test. */
static void test_garbage(const char *event_name, uint64_t last)
{
	struct record_options options = { .output = "/dev/null", .last = last };
	struct engine_mapping mapping = { .start = CODE_START, .size = CODE_SIZE };
	struct trace_event event = trace_event__parse(event_name);
	struct hash open_files = { 0 };
	struct mapped_code code = { .open_files = &open_files };
	int fd = open("/proc/self/exe", O_RDONLY);
	struct error error = { 0 };
	size_t backlog_size = 0;
	struct encoder encoder;
	struct output output;
	unsigned int seed = 1;

	CHECK(!mapped_code__add(&code, &mapping, fd) && !close(fd));
	CHECK(!output__open(&output, &options, &event, &error));
	output__record(&output, &(struct record){ .kind = RECORD_ITRACE_START, .tid = 1 });
	CHECK(!encoder__init(&encoder, &(struct encoder_setup){ &output, &one_tick_a_nanosecond,
								&code, &backlog_size, 1 }));
	for (int round = 0; round < 4000; round++) {
		feed_garbage(&encoder, &seed);
		if (round == 2000)
			CHECK(!encoder__start_counting(&encoder));
	}
	encoder__finish(&encoder);
	CHECK(!output.failure && !backlog_size);
	output__close(&output, true);
	mapped_code__clear(&code);
	CHECK(!open_files.count);
	hash__free(&open_files);
}

#ifdef __x86_64__
static void test_clock(void)
{
	struct calibration clock;
	uint64_t early, early_time;

	calibration__start(&clock);
	calibration__refine(&clock);
	early = __builtin_ia32_rdtsc();
	early_time = calibration__convert(&clock, early);
	for (int i = 0; i < 30; i++) {
		uint64_t before = monotonic_now(), tsc = __builtin_ia32_rdtsc();
		uint64_t after = monotonic_now(), time = calibration__convert(&clock, tsc);

		CHECK(time + 1000000 > before && time < after + 1000000);
		calibration__refine(&clock);
		CHECK(calibration__convert(&clock, tsc << 8 >> 8) == time);
		usleep(1000);
	}
	CHECK(clock.count > 2 && calibration__convert(&clock, early) == early_time);
}
#endif

int main(void)
{
	for (int rarity = 1; rarity < 100; rarity += 1 + rarity / 4)
		test_packing(rarity, rarity);
	test_garbage("intel_pt//u", 0);
	test_garbage("intel_pt//u", 1000);
	test_garbage("intel_pt/ptw,branch=0/u", 1000);
	test_garbage("intel_bts//u", 0);
#ifdef __x86_64__
	test_clock();
#endif
	return 0;
}
