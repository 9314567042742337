"""Sums the counts of the long campaigns: python -m tests.security.counts REPORT.xml ...

The reports are those of pytest's --junitxml. Only a test that passed counts, and only its last run.
"""

import sys
from collections import Counter, defaultdict
from datetime import datetime
from xml.etree import ElementTree

PUBLISHED = ("power cuts", "faults", "malformed commands")  # in docs/security.md


def summary(reports):
    runs = [run for report in reports for run in ElementTree.parse(report).iter("testsuite")]
    runs.sort(key=lambda run: datetime.fromisoformat(run.get("timestamp")))
    cases = (case for run in runs for case in run.iter("testcase"))
    last_runs = {(case.get("classname"), case.get("name")): case for case in cases}
    campaigns, failed = defaultdict(Counter), []
    for (module, name), case in last_runs.items():
        if case.find("failure") is not None or case.find("error") is not None:
            failed.append(f"FAILED, and not counted: {module} {name}")
        elif counts := {each.get("name"): int(each.get("value")) for each in case.iter("property")}:
            campaigns[name.partition("[")[0]].update(counts, shards=1)
    total = sum(campaigns.values(), Counter())
    rows = {**campaigns, "in all": {name: total[name] for name in PUBLISHED}}
    return failed + [f"{name}: {figures(counts)}" for name, counts in rows.items()]


def figures(counts):
    return ", ".join(f"{count:,} {name}" for name, count in sorted(counts.items()))


if __name__ == "__main__":
    if not sys.argv[1:]:
        sys.exit(__doc__)
    print(*summary(sys.argv[1:]), sep="\n")
