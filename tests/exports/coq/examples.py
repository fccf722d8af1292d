"""Certificates for the tests of the export."""

import json
from pathlib import Path

STORED = Path(__file__).parents[2] / "certificates"
VOTES = Path(__file__).parents[2] / "data" / "votes"


def stored(name):
    return json.loads((STORED / f"{name}.json").read_text())


def with_bound(certificate, upper):
    return certificate | {
        "claim": certificate["claim"] | {"upper": upper},
        "ledger": [entry | {"bound": upper} for entry in certificate["ledger"]],
    }


def save(certificate, path="cert.json"):
    Path(path).write_text(json.dumps(certificate))
    return path
