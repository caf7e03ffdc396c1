# SPDX-License-Identifier: GPL-2.0-or-later
# Spark and DuckDB over several recordings, against SQLite. They take 2 GB, so they are installed
# once, outside the tree. The environment's Python is the version that perf-db embeds, so that
# its pyarrow serves the export script too.

SCALE_ENV ?= $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/perf-db/scale-env
MICROMAMBA ?= micromamba

.PHONY: scale-test
scale-test: all $(SCALE_ENV)/bin/spark-submit
	PERF_DB_BUILD=$(O) PYTHONDONTWRITEBYTECODE=1 \
		PERF_DB_SCALE_ENV=$(SCALE_ENV) $(PYTHON) -m pytest tests/test_parquet.py

$(SCALE_ENV)/bin/spark-submit:
	@command -v $(MICROMAMBA) >/dev/null || { echo "scale-test needs micromamba" >&2; exit 1; }
	$(MICROMAMBA) create -y -p $(SCALE_ENV) --override-channels -c conda-forge \
		python=$$(pkg-config --modversion python3-embed) pyarrow python-duckdb pyspark openjdk=17
