import csv
import io
from dataclasses import dataclass

import pytest
from databases import DuckDBDatabase
from hypothesis import HealthCheck, settings

from sqlnb.cli import main

settings.register_profile(
    "seeded", derandomize=True, deadline=None, max_examples=12, suppress_health_check=list(HealthCheck), database=None
)
settings.load_profile("seeded")


@dataclass
class Result:
    code: int
    out: str
    err: str

    @property
    def rows(self):
        return list(csv.DictReader(io.StringIO(self.out, newline="")))


@pytest.fixture
def cli(tmp_path, monkeypatch, capfd):
    """Run a command in an empty folder. It must succeed, unless `fails` gives words of its message."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("SQLNB_DB", raising=False)

    def run(*arguments, fails=None):
        with pytest.raises(SystemExit) as stop:
            main([str(each) for each in arguments])
        result = Result(stop.value.code or 0, *capfd.readouterr())
        if fails is None:
            assert result.code == 0, result.err
        else:
            assert result.code != 0
            assert fails in result.err
        return result

    return run


@pytest.fixture
def duck(tmp_path):
    """A DuckDB file."""
    return DuckDBDatabase(tmp_path / "models.duckdb")


@pytest.fixture(params=["duckdb"])
def database(request):
    """Each engine in turn."""
    return request.getfixturevalue({"duckdb": "duck"}.get(request.param, request.param))
