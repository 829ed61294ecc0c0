import pytest
from studies import STATUS, by_sample, read, write


@pytest.fixture(scope="session")
def clean(tmp_path_factory):
    """The result of the study as one plain table."""
    rows = [[*row, status] for row, status in zip(by_sample(), ["status", *STATUS])]
    result = read(write(tmp_path_factory.mktemp("clean") / "t.csv", rows), "--target", "status")
    assert (result["rows"], result["features"], result["selected"][0]) == (20, 8, "GENED")
    return result
