"""The published counts are those of shards that passed, each taken once."""

import pytest

from tests.security.counts import summary


def case(name, cuts, outcome=""):
    counts = f'<properties><property name="power cuts" value="{cuts}"/></properties>'
    return f'<testcase classname="m" name="{name}">{counts}{outcome}</testcase>'


def run(timestamp, *cases):
    return f'<testsuite timestamp="{timestamp}">{"".join(cases)}</testsuite>'


@pytest.mark.parametrize("names", [("early", "late"), ("late", "early")])
def test_a_failed_shard_is_left_out_and_a_repeated_one_counts_as_it_ran_last(tmp_path, names):
    early = case("t[1]", 1), case("t[2]", 20, "<failure/>"), case("u", 200)
    late = case("t[2]", 4000), case("u", 300), case("v", 5, "<error/>")
    (tmp_path / "early").write_text(run("2026-01-01T11:00:00+02:00", *early))
    (tmp_path / "late").write_text(run("2026-01-01T10:00:00+00:00", *late))
    assert summary(tmp_path / name for name in names) == [
        "FAILED, and not counted: m v",
        "t: 4,001 power cuts, 2 shards",
        "u: 300 power cuts, 1 shards",
        "in all: 0 faults, 0 malformed commands, 4,301 power cuts",
    ]
