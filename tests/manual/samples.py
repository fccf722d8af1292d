"""Write docs/data from the tests' copy of Spambase. Run `python -m tests.manual.samples`."""

import numpy as np
import pandas as pd
from sklearn.ensemble import AdaBoostClassifier, HistGradientBoostingClassifier
from sklearn.model_selection import train_test_split
from sklearn.tree import DecisionTreeClassifier

from tests.manual.pages import DOCS, ROOT

WORDS = (
    "make address all 3d our over remove internet order mail receive will people report addresses "
    "free business email you credit your font 000 money hp hpl george 650 lab labs telnet 857 data "
    "415 85 technology 1999 parts pm direct cs meeting original project re edu table conference"
)
FEATURES = [
    *(f"word_{word}" for word in WORDS.split()),
    *("semicolon", "parenthesis", "bracket", "exclamation", "dollar", "hash"),
    *("capitals_average", "capitals_longest", "capitals_total"),
]


def write(folder):
    mails = pd.read_csv(ROOT / "tests/models/data/spambase.csv.gz").sample(frac=1, random_state=0)
    mails.columns = [*FEATURES, "label"]
    mails["label"] = mails.label.map({0: "ham", 1: "spam"})
    packing = {"method": "gzip", "mtime": 0}
    mails.to_csv(folder / "spambase.csv.gz", index=False, float_format="%g", compression=packing)

    train, test = train_test_split(mails, test_size=0.5, random_state=0)
    X, y, unseen = train[FEATURES], train.label, test[FEATURES]
    previous = DecisionTreeClassifier(max_depth=3, random_state=0).fit(X, y).predict(unseen)
    for name, model in {
        "predictions-stumps.csv": AdaBoostClassifier(n_estimators=20, random_state=0),
        "predictions.csv": HistGradientBoostingClassifier(random_state=0),
    }.items():
        model.fit(X, y)
        log = {
            "id": test.index,
            "label": test.label,
            "prediction": model.predict(unseen),
            "score": model.predict_proba(unseen)[:, 1].round(4),
            "previous": previous,
            "capitals": np.where(test.capitals_total < 100, "few", "many"),
        }
        pd.DataFrame(log).to_csv(folder / name, index=False)

    trees = (DecisionTreeClassifier(max_features="sqrt", random_state=n) for n in range(15))
    votes = {f"tree_{n}": tree.fit(X, y).predict(unseen) for n, tree in enumerate(trees, 1)}
    pd.DataFrame(votes | {"label": test.label}).to_csv(folder / "votes.csv", index=False)


if __name__ == "__main__":
    write(DOCS / "data")
