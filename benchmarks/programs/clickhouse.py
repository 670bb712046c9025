"""ClickHouse's Naive Bayes dictionary, through chdb: train METHOD SOURCE MODEL --label COL, predict MODEL SOURCE OUT.

The method `tokens` lower-cases and cuts at punctuation, as sqlnb must. `spaces` trusts the text to need neither.
Rows are written in any order, which is quicker than sqlnb's promise of input order.
"""

import json
import string
import sys
from pathlib import Path

from chdb.session import Session

MARKS = string.punctuation.replace("_", "")
WORDS = {"tokens": "splitByNonAlpha(lowerUTF8(text))", "spaces": "splitByChar(' ', text)"}
SPACED = {
    "tokens": f"translate(lowerUTF8(text), unhex('{MARKS.encode().hex()}'), '{' ' * len(MARKS)}')",
    "spaces": "text",
}


def read(source: str, columns: str) -> str:
    return f"file('{source}', {'CSVWithNames' if source.endswith('.csv') else 'Parquet'}, '{columns}')"


def train(session: Session, method: str, source: str, model: str, _option: str, label: str) -> None:
    found = session.query(
        f"SELECT {label}, count() FROM {read(source, f'{label} String')} GROUP BY 1 ORDER BY 1", "JSONCompact"
    )
    sizes = {name: int(rows) for name, rows in json.loads(found.bytes())["data"]}
    Path(model).mkdir()
    Path(model, "about.json").write_text(json.dumps({"method": method, "sizes": sizes}))
    session.query(f"""
        INSERT INTO FUNCTION file('{model}/counts.native', Native)
        SELECT ngram, toUInt32(arrayJoin(counted).1 - 1) AS class_id, toUInt64(arrayJoin(counted).2) AS count
        FROM (
            SELECT ngram, arrayZip(arrayEnumerate(counts), counts) AS counted
            FROM (
                SELECT ngram, countResample(1, {len(sizes) + 1}, 1)(class_id) AS counts
                FROM (
                    SELECT indexOf({list(sizes)}, {label}) AS class_id, {WORDS[method]} AS words
                    FROM {read(source, f"text String, {label} String")}
                ) ARRAY JOIN words AS ngram
                GROUP BY ngram
            )
            WHERE lengthUTF8(ngram) >= 2
        )""")


def predict(session: Session, model: str, source: str, out: str) -> None:
    about = json.loads(Path(model, "about.json").read_text())
    sizes = about["sizes"]
    priors = [(index, rows / sum(sizes.values())) for index, rows in enumerate(sizes.values())]
    session.query(f"CREATE VIEW counts AS SELECT * FROM file('{model}/counts.native', Native)")
    session.query(f"""
        CREATE DICTIONARY model (ngram String, class_id UInt32, count UInt64) PRIMARY KEY ngram
        SOURCE(CLICKHOUSE(TABLE 'counts')) LIFETIME(0)
        LAYOUT(NAIVE_BAYES(class_attribute 'class_id' n 1 mode 'token' priors_mode 'explicit' priors {priors}))""")
    session.query(f"""
        INSERT INTO FUNCTION file('{out}', Parquet)
        WITH naiveBayesClassifierWithProb('model', {SPACED[about["method"]]}) AS best
        SELECT id, {list(sizes)}[best.1 + 1] AS prediction, toFloat32(best.2) AS probability
        FROM {read(source, "id Int64, text String")}""")


if __name__ == "__main__":
    with Session() as opened:
        {"train": train, "predict": predict}[sys.argv[1]](opened, *sys.argv[2:])
