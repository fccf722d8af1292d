"""A certificate of each kind, and a reader of the pages made from them."""

import copy
from functools import cache
from html.parser import HTMLParser
from pathlib import Path

import numpy as np

from certified import Certificate, certify, certify_margins, certify_votes, verify
from certified.exports import report
from certified.verifier.rules import RULES, held_out

VOTES = Path(__file__).parents[2] / "data" / "votes"
SCRIPT = "<script>document.title='ran'</script>"
MARKUP = [SCRIPT, "</style><img src=x.png>", "{{ 7 * 7 }} \"' &amp; $x$"]


def table(classes=("no", "yes"), rows=900, voters=7):
    """Voters that are mostly right, and that all stumble on the same few hard rows."""
    rng = np.random.default_rng(1)
    labels = rng.integers(len(classes), size=rows)
    right = rng.random((rows, voters)) < rng.choice([0.97, 0.3], (rows, 1), p=[0.95, 0.05])
    votes = np.where(right, labels[:, None], rng.integers(len(classes), size=right.shape))
    return np.array(classes)[votes], np.array(classes)[labels], range(3, voters + 3)


def write_table(path, **options):
    votes, labels, _ = table(**options)
    header = ["label", *(f"v{column}" for column in range(votes.shape[1]))]
    np.savetxt(path, [header, *np.column_stack([labels, votes])], "%s", ",")


def voted(seen_by="weights", classes=("no", "yes"), rows=900, **options):
    return lambda: certify_votes(*table(classes, rows), seen_by=seen_by, **options)


def single(seen_by="nobody", rows=900, **options):
    return lambda: certify_votes(*table(rows=rows, voters=1)[:2], seen_by=seen_by, **options)


def features(rows=600):
    X = np.random.default_rng(2).normal(size=(rows, 3)).round(1)
    return X, (X[:, 0] + 0.2 * X[:, 1] > 0).astype(int)


def fitted(kind):
    from sklearn.ensemble import AdaBoostClassifier, RandomForestClassifier
    from sklearn.linear_model import LogisticRegression

    model = {
        "boosted": AdaBoostClassifier(n_estimators=4, random_state=0),
        "forest": RandomForestClassifier(5, random_state=0),
        "linear": LogisticRegression(),
    }[kind]
    return certify(model.fit(*features()), *features(), seen_by="model")


def boosted_on_real_data():
    with np.load(VOTES / "chess-boosted.npz") as data:
        return certify_votes(data["votes"], data["labels"], data["weights"], seen_by="weights")


def real_outputs():
    votes, labels, weights = table((-1, 1))
    return certify_votes(votes / 4, labels, weights, seen_by="weights", range=8)


MAKERS = {
    **{
        theorem: voted(
            "nobody" if RULES[theorem].conditions is held_out else "weights",
            method=theorem,
            draws=60 if theorem == "averaging-fixed" else None,
        )
        for theorem in RULES
        if theorem != "out-of-bag"
    },
    "hold-out-classes": voted("nobody", per_class=True, interval=True),
    "chernoff-classes": voted("nobody", method="chernoff", per_class=True),
    "interval": voted(interval=True, slack="0.05"),
    "many-classes": voted(classes=tuple("abcd"), per_class=True),
    "more-classes-than-shown": voted("nobody", classes=tuple(range(40))),
    "markup": voted("nobody", classes=MARKUP, per_class=True),
    "one-class": voted("nobody", classes=("only",)),
    "one-row": voted(rows=1, method="averaging"),
    "vacuous": voted(rows=12, method="tandem"),
    "tiny-delta": voted("nobody", delta="1e-400"),
    "reweighted": voted(fit_weights="boost", rounds=3),
    "real-outputs": real_outputs,
    "real-data": boosted_on_real_data,
    "posterior": lambda: certify_margins(np.linspace(-0.05, 0.9, 2000), kl="0.3"),
    "code-prior": lambda: fitted("boosted"),
    "out-of-bag": lambda: fitted("forest"),
    "linear": lambda: fitted("linear"),
}


@cache
def example(name):
    return MAKERS[name]()


def restated(name, **claim):
    """An example's dict, with other fields in its claim."""
    document = copy.deepcopy(example(name).to_dict())
    document["claim"] |= claim
    return document


def write_report(certificate, path, name="certificate.json", verdict=None):
    """Of a certificate or its dict."""
    loaded = Certificate.load(certificate)
    report.write_report(loaded, verify(loaded) if verdict is None else verdict, path, name)


def notebook_html(certificate):
    return Certificate.load(certificate)._repr_html_()


class Page(HTMLParser):
    """`tags` holds each tag with its attributes, and `text` what a reader sees in each section."""

    def __init__(self, html):
        super().__init__()
        self.tags, self._pieces, self._section, self._hidden = [], [], None, False
        self.feed(html)

    def handle_starttag(self, tag, attrs):
        self.tags.append((tag, dict(attrs)))
        self._hidden = tag == "style"
        self._section = dict(attrs).get("id", self._section)
        self._pieces.append((self._section, " " if tag in ("td", "th", "dd", "small") else ""))

    def handle_data(self, data):
        if not self._hidden:
            self._pieces.append((self._section, data))

    def text(self, section=None):
        pieces = (data for place, data in self._pieces if section in (None, place))
        return " ".join("".join(pieces).split())
