"""One column of predictions is stored as a vote of one, and never described as one."""

import re
from dataclasses import replace

import pytest

from certified import certify, certify_votes, verify
from certified.exports.report import render
from tests.exports.report.examples import Page, example, features, single

OF_A_VOTE = re.compile(r"\b(vot(e|ed|er)|(re)?weight(ed)?|witness(es)?|margin|tie)s?\b", re.I)


def held_out_model():
    from sklearn.ensemble import RandomForestClassifier

    return certify(RandomForestClassifier(2).fit(*features()), *features(), seen_by="nobody")


def shown(certificate, template="page.html", depth="arithmetic"):
    verdict = replace(verify(certificate), checked=(), unchecked=(), depth=depth)
    return Page(render(template, certificate, verdict))


@pytest.mark.parametrize(
    "make",
    [
        held_out_model,
        single(per_class=True, interval=True),
        single(slack="0.1"),
        single(method="sharp", interval=True),
        single("weights", rows=3, method="averaging"),
        single("model", prior=["1/8"]),
    ],
)
def test_nothing_speaks_of_a_vote(make):
    certificate = make()
    pages = [shown(certificate), shown(certificate, depth="evidence")]
    pages.append(shown(certificate, "notebook.html"))
    card = re.sub("seen_by: .*", "", certificate.to_model_index(name="m", dataset="d"))
    for text in str(certificate), card, *(page.text() for page in pages):
        assert not OF_A_VOTE.search(text)
    assert not any(attrs.get("role") == "img" for page in pages for _, attrs in page.tags)
    assert "so were the labels and predictions. Nothing identifies" in pages[1].text("claim")


@pytest.mark.parametrize("name", ["binomial", "linear"])
def test_a_vote_on_held_out_rows_and_a_posterior_keep_their_words(name):
    assert "counts as an error" in str(example(name))
    assert "Margins on the sample" in shown(example(name)).text()


def test_a_claim_that_a_constant_would_match_is_marked():
    page = shown(certify_votes([[0]] * 100, [0] * 95 + [1] * 5, seen_by="nobody"))
    assert "Caution: a constant prediction would match" in page.text("claim")
    assert ("body", {"class": "valid vacuous"}) in page.tags
