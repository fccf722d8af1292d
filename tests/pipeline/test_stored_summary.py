"""A summary saved in version 1 opens, whole, in every later release. Never regenerate it."""

from pathlib import Path

from certified import certify_shards, certify_votes


def test_a_stored_summary_gives_the_certificate_of_its_table():
    votes, labels = [[0, 0, 1], [1, 1, 1], [2, 0, 2], [1, 2, 2]] * 25, [0, 1, 2, 1] * 25
    claim = {"seen_by": "weights", "per_class": True}
    stored = certify_shards([Path(__file__).with_name("summary-v1.json")], **claim)
    assert stored == certify_votes(votes, labels, [2, 1, 1], prior=["1/2", "1/4", "1/8"], **claim)
    assert stored.sample_error == 0.25
