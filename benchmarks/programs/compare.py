"""Print, as JSON, how right one or two sets of predictions are and how far they agree: TRUTH LABEL OURS [THEIRS]."""

import json
import sys
import tempfile

import duckdb

# ClickHouse keeps its log-probabilities in single precision, which over a long document adds up to this much.
SINGLE_TOLERANCE = 1e-3
TOLERANCE = 1e-6


def register(connection: duckdb.DuckDBPyConnection, name: str, file: str) -> list[str]:
    """Make a view of the file's rows with an id, and return its columns."""
    if file.endswith(".duckdb"):
        connection.execute(f"ATTACH '{file}' AS {name}_db (READ_ONLY)")
    rows = connection.sql(f"FROM {name}_db.data" if file.endswith(".duckdb") else f"FROM '{file}'")
    (rows if "id" in rows.columns else rows.select("*, row_number() OVER () AS id")).create_view(name)
    return rows.columns


def main(connection: duckdb.DuckDBPyConnection, truth: str, label: str, *answers: str) -> None:
    def share(condition: str, joins: str) -> float:
        return connection.sql(f"SELECT avg(coalesce({condition}, false)::INT) FROM {joins}").fetchall()[0][0]

    register(connection, "truth", truth)
    columns = {name: register(connection, name, file) for name, file in zip(("ours", "theirs"), answers, strict=False)}
    found = {
        "accuracy": [share(f"prediction = truth.{label}", f"truth FULL JOIN {name} USING (id)") for name in columns],
        "in_order": share("ours.id = truth.id", "truth POSITIONAL JOIN ours") == 1,
    }
    if "theirs" in columns:
        single = str(connection.sql("SELECT probability FROM theirs").types[0]) == "FLOAT"
        numbers = [name for name in columns["theirs"] if name == "probability" or name.startswith("p_")]
        close = [f"abs(ours.{name} - theirs.{name}) <= {SINGLE_TOLERANCE if single else TOLERANCE}" for name in numbers]
        same = " AND ".join(["ours.prediction = theirs.prediction", *close])
        found["agreement"] = share(same, "ours FULL JOIN theirs USING (id)")
    print(json.dumps(found))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as spill:
        main(duckdb.connect(config={"memory_limit": "4GB", "temp_directory": spill}), *sys.argv[1:])
