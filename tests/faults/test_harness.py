"""Short runs of the harness, and proof that it can fail. `python -m tests.faults` makes long ones."""

import pytest

from tests.faults.ledger import ACTION, LOST, STUCK
from tests.faults.run import SHARES, plan, run


def test_a_seed_fixes_the_plan_and_a_long_one_has_the_stated_shares():
    shares = SHARES["team"]
    kinds = plan(7, shares, 200)
    assert kinds == plan(7, shares, 200) != plan(8, shares, 200)
    assert {kind: kinds.count(kind) for kind in shares} == {kind: 2 * share for kind, share in shares.items()}


def test_one_fault_of_each_kind_loses_nothing(tmp_path, mode):
    report = run(tmp_path, mode, seed=1, count=len(SHARES[mode]), users=4)
    assert report.findings == []
    assert report.faults.keys() >= SHARES[mode].keys() - {"disk-full"}  # Not every machine has one to fill.
    assert report.tally["chats that went on"] >= report.tally["chats acknowledged"] > 0


@pytest.mark.parametrize(
    ("guard", "fault", "invariant", "words"),
    [
        ("send-once", "socket-drop-sending", LOST, "message"),
        ("decide-once", "tool-fail", ACTION, "was decided 2 times"),
        ("keep-text", "model-hang", STUCK, "was shown and then lost"),
    ],
)
def test_the_harness_notices_a_removed_guard(tmp_path, guard, fault, invariant, words):
    """Whether one fault meets the gap depends on timing, so they go on until one has."""

    def is_its_gap(kind, what):
        return kind == invariant and words in what

    report = run(tmp_path, "embedded", seed=1, count=300, users=4, only=[fault], removed=[guard], until=is_its_gap)
    assert any(is_its_gap(*finding) for finding in report.findings), report.findings
