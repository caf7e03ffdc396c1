# SPDX-License-Identifier: GPL-2.0-or-later
# Debian 12's Python cannot name its functions. Where there is micromamba, "make deps test"
# installs a newer one outside the tree; tests/test_languages.py looks for it there.

NEW_PYTHON_ENV := $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/perf-db/python-env
MICROMAMBA ?= micromamba

ifneq ($(and $(filter test sanitize,$(MAKECMDGOALS)),$(shell command -v $(MICROMAMBA))),)
deps: $(NEW_PYTHON_ENV)/bin/python3
endif

$(NEW_PYTHON_ENV)/bin/python3:
	$(MICROMAMBA) create -y -q -p $(NEW_PYTHON_ENV) --override-channels -c conda-forge 'python>=3.12'
