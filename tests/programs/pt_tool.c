// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * libipt, for the tests.
 *
 *   pt_tool encode                    lines of "PACKET NUMBER..." in, a PT stream out
 *   pt_tool flow [FILE OFFSET SIZE ADDRESS]...
 *                                     a PT stream in, the address of each instruction out
 */
#include <intel-pt.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define PACKET(kind, ...) ((struct pt_packet){ .type = ppt_##kind, .payload = { __VA_ARGS__ } })

static uint8_t stream[1 << 24];

static struct pt_packet make_packet(const char *name, uint64_t a, uint64_t b, uint64_t c)
{
	const struct {
		const char *name;
		struct pt_packet packet;
	} packets[] = {
		{ "pad", PACKET(pad) },
		{ "psb", PACKET(psb) },
		{ "psbend", PACKET(psbend) },
		{ "ovf", PACKET(ovf) },
		{ "stop", PACKET(stop) },
		{ "tnt8", PACKET(tnt_8, .tnt = { a, b }) },
		{ "tnt64", PACKET(tnt_64, .tnt = { a, b }) },
		{ "tip", PACKET(tip, .ip = { a, b }) },
		{ "pge", PACKET(tip_pge, .ip = { a, b }) },
		{ "pgd", PACKET(tip_pgd, .ip = { a, b }) },
		{ "fup", PACKET(fup, .ip = { a, b }) },
		{ "exec", PACKET(mode, .mode = { pt_mol_exec, .bits.exec = { a, b } }) },
		{ "tsx", PACKET(mode, .mode = { pt_mol_tsx, .bits.tsx = { a, b } }) },
		{ "pip", PACKET(pip, .pip = { a, b }) },
		{ "tsc", PACKET(tsc, .tsc = { a }) },
		{ "tma", PACKET(tma, .tma = { a, b }) },
		{ "mtc", PACKET(mtc, .mtc = { a }) },
		{ "cyc", PACKET(cyc, .cyc = { a }) },
		{ "cbr", PACKET(cbr, .cbr = { a }) },
		{ "ptw", PACKET(ptw, .ptw = { a, b, c }) },
		{ "mwait", PACKET(mwait, .mwait = { a, b }) },
		{ "pwre", PACKET(pwre, .pwre = { a, b, c }) },
		{ "exstop", PACKET(exstop, .exstop = { a }) },
		{ "pwrx", PACKET(pwrx, .pwrx = { a, b, c & 1, c >> 2 & 1, c >> 3 & 1 }) },
	};

	for (size_t i = 0; i < sizeof(packets) / sizeof(*packets); i++)
		if (!strcmp(packets[i].name, name))
			return packets[i].packet;
	return PACKET(invalid);
}

/* The line "cut" prints the offset on standard error. */
static int encode(const struct pt_config *config)
{
	struct pt_encoder *encoder = pt_alloc_encoder(config);
	uint64_t size = 0;
	char line[256];
	int result = 0;

	while (result >= 0 && fgets(line, sizeof(line), stdin)) {
		uint64_t a = 0, b = 0, c = 0;
		struct pt_packet packet;
		char name[16] = "";

		sscanf(line, "%15s %" SCNu64 " %" SCNu64 " %" SCNu64, name, &a, &b, &c);
		packet = make_packet(name, a, b, c);
		if (!strcmp(name, "cut"))
			fprintf(stderr, "%" PRIu64 "\n", size);
		else if ((result = pt_enc_next(encoder, &packet)) < 0)
			fprintf(stderr, "%s: %s", pt_errstr(pt_errcode(result)), line);
		pt_enc_get_offset(encoder, &size);
	}
	pt_free_encoder(encoder);
	fwrite(stream, 1, size, stdout);
	return result < 0;
}

static int print_flow(struct pt_insn_decoder *decoder)
{
	int status = pt_insn_sync_forward(decoder);

	while (status >= 0) {
		struct pt_event event;
		struct pt_insn insn;

		if (status & pts_event_pending) {
			status = pt_insn_event(decoder, &event, sizeof(event));
			continue;
		}
		memset(&insn, 0, sizeof(insn));
		status = pt_insn_next(decoder, &insn, sizeof(insn));
		if (insn.iclass != ptic_error)
			printf("%" PRIu64 "\n", insn.ip);
	}
	return status;
}

static int flow(struct pt_config *config, char **sections)
{
	struct pt_insn_decoder *decoder;
	int status;

	config->end = stream + fread(stream, 1, sizeof(stream), stdin);
	decoder = pt_insn_alloc_decoder(config);
	for (; *sections; sections += 4)
		pt_image_add_file(pt_insn_get_image(decoder), sections[0],
				  strtoull(sections[1], NULL, 0), strtoull(sections[2], NULL, 0),
				  NULL, strtoull(sections[3], NULL, 0));
	status = print_flow(decoder);
	pt_insn_free_decoder(decoder);
	fprintf(stderr, "%s\n", pt_errstr(pt_errcode(status)));
	return status != -pte_eos;
}

int main(int argc, char **argv)
{
	struct pt_config config;

	pt_config_init(&config);
	config.begin = stream;
	config.end = stream + sizeof(stream);
	return argc > 1 && !strcmp(argv[1], "flow") ? flow(&config, argv + 2) : encode(&config);
}
