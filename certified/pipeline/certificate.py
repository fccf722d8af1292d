"""`Certificate`: an immutable claim with everything needed to check it."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from certified.claims import formats, version_1, wording
from certified.claims.contents import Contents
from certified.claims.study import Claim
from certified.claims.workflows import CarryOver
from certified.core.exact.bound import Bound
from certified.core.exact.rounding import to_decimal
from certified.errors import InputError
from certified.system.files import PathLike, write_atomically
from certified.verifier import read_certificate, verify
from certified.verifier.form import MAX_MARKS

# A claim has 10 significant digits, so the theorem's value is at most this far inside it.
_ROUNDING = Fraction(2, 10**9)


@dataclass(frozen=True, repr=False, eq=False)
class Certificate(Contents):
    """Made by the `certify` functions, or by `Certificate.load`. `str()` says it in words.

    It is immutable and picklable, and keeps its own encoding, so that what was loaded is saved and
    verified just as it was. Until it is verified, a loaded one only repeats what its file says.
    Members that the reference does not list are the package's own, and may change.

    chosen: the candidate of a study that was certified, or the position or name of the model that
        was picked from several.
    """

    _json: str

    @classmethod
    def load(cls, source: PathLike | dict[str, Any]) -> "Certificate":
        """Open a saved certificate or its dict. This checks the form; `verify` checks the claim."""
        document = read_certificate(source)
        text = version_1.laid_out(document) + "\n"
        if isinstance(source, dict) and len(text) > MAX_MARKS:
            # The limits on a file's size, so that what can be saved can be opened again.
            read_certificate(text.encode())
        return cls(**vars(formats.decode(document)), _json=text)

    def save(self, path: PathLike) -> None:
        """Write the certificate's JSON to a file."""
        write_atomically(path, self._json)

    def save_report(self, path: PathLike) -> None:
        """Verify the certificate, and write it as one self-contained HTML page."""
        from certified.exports.report import write_report

        write_report(self, verify(self), path)

    def to_in_toto(self, subjects: Sequence[PathLike] = ()) -> dict[str, Any]:
        """An in-toto Statement to sign. `subjects` are more files that it is about."""
        from certified.exports.metadata import in_toto_statement

        return in_toto_statement(self.to_dict(), verify(self), subjects, self._json.encode())

    def to_model_index(
        self,
        *,
        name: str,
        dataset: str,
        task: str = "tabular-classification",
        split: str | None = None,
    ) -> str:
        """YAML for a Hugging Face model card."""
        from certified.exports.metadata import model_index

        return model_index(self, verify(self), name=name, dataset=dataset, task=task, split=split)

    def to_json(self) -> str:
        """The text that `save` writes."""
        return self._json

    def to_dict(self) -> dict[str, Any]:
        """The certificate's JSON, parsed."""
        document: dict[str, Any] = json.loads(self._json)
        return document

    @property
    def theorem(self) -> str:
        """The name of the theorem that was applied."""
        return self.rule

    @property
    def delta(self) -> Fraction:
        """The probability that the claim fails, as an exact fraction."""
        return self.study.delta

    @property
    def bound(self) -> Bound:
        """The true error, or a drawn predictor's Gibbs risk, is at most this. Not for a study."""
        return self._bound(self.overall)

    @property
    def lower_bound(self) -> Bound | None:
        """The true error is at least this, if an interval was asked for."""
        return self._bound(Claim(side="lower")) if self.study.interval else None

    @property
    def per_class(self) -> dict[str, Bound]:
        """The upper bound for each class, if those were asked for."""
        return {label: self._bound(Claim(label)) for label in self.labels}

    @property
    def sample_error(self) -> Fraction | None:
        """The error or Gibbs loss on the rows. It is None where, as out of bag, none is counted."""
        if self.workflow:
            *others, last = self.events
            is_counted = not others and not isinstance(self.workflow, CarryOver)
            return last.sample.mean if is_counted and last.sample else None
        errors = self.sample.errors
        return None if errors is None else Fraction(errors, self.sample.rows)

    @property
    def weights(self) -> list[int] | None:
        """The certified weight of each voter, as whole numbers. None if only margins were given."""
        return self.model.weights() if self.model.support else None

    def _bound(self, claim: Claim) -> Bound:
        if self.study.questions:
            raise InputError("this is a study's certificate; its bounds are in .claims")
        end = self.bounds[claim].exact
        if claim.side == "upper":
            return Bound(Fraction(to_decimal(end * (1 - _ROUNDING), 11, "lower")), end, "upper")
        return Bound(end, Fraction(to_decimal(end * (1 + _ROUNDING), 11, "upper")), "lower")

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Certificate) and self._json == other._json

    def __hash__(self) -> int:
        return hash(self._json)

    def __getstate__(self) -> dict[str, Any]:
        """Pickles hold the text alone, and so does the digest of a model that holds this."""
        state: dict[str, Any] = vars(self).get("_state", {"_json": self._json})
        return state

    def __setstate__(self, state: dict[str, Any]) -> None:
        # The first release could add a cache to the state, which its digests then covered.
        contents = formats.decode(json.loads(state["_json"]))
        vars(self).update(vars(contents), _json=state["_json"], _state=state)

    def __str__(self) -> str:
        if not (self.study.questions or self.workflow):
            return wording.summary_text(self)
        from certified.claims import study_wording, workflow_wording

        return (workflow_wording.summary_text if self.workflow else study_wording.summary_text)(
            self
        )

    def __repr__(self) -> str:
        if self.study.questions:
            return f"<Certificate: {len(self.claims):,} claims of a study, met={self.met}>"
        return f"<Certificate: {wording.claim_sentence(self)}>"

    def _repr_html_(self) -> str:
        from certified.exports.report import notebook_html

        return notebook_html(self, verify(self))
