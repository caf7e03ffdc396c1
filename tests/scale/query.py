# SPDX-License-Identifier: GPL-2.0-or-later
"""query.py ENGINE: runs the JSON list of SQL statements on standard input; prints their rows."""
import json
import secrets
import sys


def with_duckdb(statements):
    import duckdb

    db = duckdb.connect(config={"autoinstall_known_extensions": False})
    db.execute("SET enable_progress_bar = false")
    return [db.execute(statement).fetchall() for statement in statements]


def with_spark(statements):
    from pyspark.sql import SparkSession

    spark = SparkSession.builder.master("local-cluster[2,1,1024]").config(map={
        "spark.driver.host": "127.0.0.1",
        "spark.driver.bindAddress": "127.0.0.1",
        "spark.ui.enabled": False,
        "spark.authenticate": True,
        "spark.authenticate.secret": secrets.token_hex(),
        "spark.scheduler.minRegisteredResourcesRatio": 1,
        "spark.scheduler.maxRegisteredResourcesWaitingTime": "600s",
        "spark.cores.max": 2,
        "spark.sql.shuffle.partitions": 4,
        "spark.sql.sources.partitionColumnTypeInference.enabled": False,
    }).getOrCreate()
    try:
        answers = [spark.sql(statement).collect() for statement in statements]
        processes = spark.sparkContext._jsc.sc().statusTracker().getExecutorInfos()
        assert [process.host() for process in processes] == ["127.0.0.1"] * 3, "a driver and two"
        return answers
    finally:
        spark.stop()


if __name__ == "__main__":
    engine = {"duckdb": with_duckdb, "spark": with_spark}[sys.argv[1]]
    print(json.dumps(engine(json.load(sys.stdin))))
