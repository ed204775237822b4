import pytest

from tests.agents.bench import Bench


@pytest.fixture
async def bench(tmp_path, monkeypatch):
    async with Bench(tmp_path, monkeypatch) as bench:
        yield bench
