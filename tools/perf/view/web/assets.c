// SPDX-License-Identifier: GPL-2.0-or-later
#include "view/web/assets.h"

#include <string.h>

#include "base/macros.h"

#define EMBED(name, file)         \
	extern const char name[]; \
	__asm__(".pushsection .rodata\n" #name ": .incbin \"" file "\"\n.byte 0\n.popsection\n")

EMBED(web_asset__page, "view/web/index.html");
EMBED(web_asset__icon, "view/web/icon.svg");
EMBED(web_asset__script, "web/page.js");
EMBED(web_asset__style, "web/page.css");

static const struct web_asset assets[] = {
	{ "/", "text/html; charset=utf-8", web_asset__page },
	{ "/icon.svg", "image/svg+xml", web_asset__icon },
	{ "/page.js", "text/javascript; charset=utf-8", web_asset__script },
	{ "/page.css", "text/css; charset=utf-8", web_asset__style },
};

const struct web_asset *web_asset__find(const char *path)
{
	for (size_t i = 0; i < ARRAY_SIZE(assets); i++) {
		if (strcmp(path, assets[i].path) == 0)
			return &assets[i];
	}
	return NULL;
}
