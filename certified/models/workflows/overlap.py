"""Whether rows that must be new are, in part, those that a model was fitted on."""

import logging
from collections import Counter
from hashlib import sha256

import numpy as np

from certified.data.evidence.table import Array
from certified.errors import AssumptionError
from certified.models.adapters.rows import Rows
from certified.models.feature_cells import UNDIGESTIBLE, cell_blocks

# Chances under independent draws. Repeats come in pairs, so the true ones are somewhat larger.
_REFUSED, _DOUBTED = 1e-7, 1e-2
_SHORTEST_RUN = 16


def check_apart(used: Rows, fresh: Rows, names: tuple[str, str], remedy: str) -> tuple[str, ...]:
    """What the certificate must say of rows that the two share. `names` are for messages.

    Independent rows may be equal by chance. Then a fresh row has a copy among the used ones about
    as often as a used one has another.
    """
    old, new = _keys(used), _keys(fresh)
    if old is None or new is None:
        return (f"The {names[1]} hold objects that could not be compared with the {names[0]}.",)
    counts = Counter(old)
    shared, repeated = sum(key in counts for key in new), sum(n for n in counts.values() if n > 1)
    if not shared:
        return ()
    # It takes most of a second to load, and few calls come this far.
    from scipy.stats import hypergeom

    finding = f"{shared:,} of the {len(new):,} {names[1]} are equal to one of the {names[0]}"
    chance = hypergeom.sf(shared - 1, len(old) + len(new), shared + repeated, len(new))
    if chance < _REFUSED or _is_copy(old, new):
        raise AssumptionError(f"{finding}, which chance does not explain. {remedy}")
    among = f"{repeated:,} of those {len(old):,} are equal to another"
    if chance < _DOUBTED:
        logging.getLogger("certified").warning("%s, while only %s. %s", finding, among, remedy)
    return (f"{finding}, and {among}. So the overlap is taken for chance.",)


def _is_copy(old: list[bytes], new: list[bytes]) -> bool:
    """Where most rows repeat anyway: the same rows in any order, or a long run of them."""
    short, long = sorted((old, new), key=len)
    if len(short) < _SHORTEST_RUN or len(kinds := Counter(short)) < 2:
        return False
    # With few kinds of row, equal counts or equal runs may be chance too.
    unusual = len(short) - max(kinds.values())
    is_run = unusual >= 2 * _SHORTEST_RUN and b"".join(short) in b"".join(long)
    return is_run or (len(kinds) >= _SHORTEST_RUN and kinds == Counter(long))


def _keys(rows: Rows) -> list[bytes] | None:
    """In single precision, since a copy may have been cast. None for rows that have no digest."""
    try:
        with np.errstate(over="ignore"):
            return [
                sha256(_mixed(row) if block.dtype == object else row.tobytes()).digest()[:16]
                for block in cell_blocks(rows)
                for row in (block if block.dtype == object else block.astype(np.float32))
            ]
    except UNDIGESTIBLE:
        return None


def _mixed(row: Array) -> bytes:
    return b"".join(f"{x!r}".encode() if type(x) is str else np.float32(x).tobytes() for x in row)
