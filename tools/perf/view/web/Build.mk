# SPDX-License-Identifier: GPL-2.0-or-later
# esbuild joins the page's modules into one script and one style sheet, which assets.c embeds.

WEB := $(SRC)/view/web
ESBUILD ?= esbuild
BUNDLE = $(ESBUILD) --bundle --log-level=warning --charset=utf8 $< --outfile=$@

$(O)/web/page.js: $(WEB)/main.ts $(wildcard $(WEB)/*.ts $(WEB)/*/*.ts) Documentation/cookbook.md
	$(call say,BUNDLE)
	@$(BUNDLE) --target=es2021 --loader:.md=text

$(O)/web/page.css: $(WEB)/style/page.css $(wildcard $(WEB)/style/*.css)
	$(call say,BUNDLE)
	@$(BUNDLE) --external:icon.svg

# The assembler reads these, so the compiler does not list them as dependencies.
$(O)/$(WEB)/assets.o: $(WEB)/index.html $(WEB)/icon.svg $(O)/web/page.js $(O)/web/page.css

# Debian's eslint cannot parse TypeScript, so it reads what tsc makes of it. Only Debian's own node
# looks for modules in /usr/share/nodejs without being told.
.PHONY: lint-web
lint: lint-web
lint-web: export NODE_PATH := /usr/share/nodejs
lint-web:
	$(if $(filter %.ts %.js,$(FILES)),@rm -rf $(O)/web/lint && tsc --outDir $(O)/web/lint && \
		eslint --config .eslintrc.json --format unix $(O)/web/lint)
