"""Whether a workflow pays what its route costs, and its claim follows from its events."""

from fractions import Fraction

from .basics import Json, kind_of, require, require_fields, rises
from .events import check_bounds, is_nonnegative
from .intervals import enclose
from .prior import check_vote
from .samples import check_sample, sample_sizes

# An event's theorem, its share of δ, and the options that divide that.
Price = tuple[str, Fraction, Fraction | int]

WHOLE_SHARE, HALF_SHARE = Fraction(1), Fraction(1, 2)
SAMPLING_SIZES = [digit * 10**zeros for zeros in range(6) for digit in range(1, 10)]
POSTERIOR_COLUMNS = ["mean", "std", "prior mean", "prior std"]
DECLARATIONS = {"selection": "selection", "carry-over": "nobody", "gibbs": "nobody weights model"}


def is_drawn(certificate: Json) -> bool:
    """Whether the claim is about a predictor that is drawn afresh for each row."""
    return certificate.get("workflow", {}).get("route") in ("gibbs", "gaussian")


def claimed_error(base: Json) -> tuple[Fraction, Fraction]:
    """A certificate's δ, and its least upper bound on the error of all rows."""
    if kind_of(base) == "votes":
        return Fraction(base["claim"]["delta"]), Fraction(base["claim"]["upper"])
    if kind_of(base) == "workflow":
        return Fraction(base["delta"]), Fraction(base["claims"][0]["upper"])
    study, bounds = base["study"], []
    fits = study["control"] == "all-bounds" and "unit" not in study["columns"]
    require(fits, "the base claims no bound on a row's error")
    # A claim with neither `by` nor `gap` has one result, and the others have one for each group.
    results = (result for result in base["claims"] if "group" not in result)
    for claim in (claim for claim in study["claims"] if "by" not in claim or "gap" in claim):
        result = next(results)
        if claim.keys().isdisjoint(["where", "by", "versus"]):
            if claim["metric"] == "error" and "upper" in result:
                bounds.append(Fraction(result["upper"]))
            if claim["metric"] == "accuracy" and "lower" in result:
                bounds.append(1 - Fraction(result["lower"]))
    require(bounds, "the base claims no bound on the error of all rows")
    return Fraction(study["delta"]), min(bounds)


def route_prices(certificate: Json) -> list[Price]:
    """In the ledger's order."""
    own, delta = certificate["workflow"], Fraction(certificate["delta"])
    prices: list[Price] = []
    if own["route"] == "selection":  # only for: selection
        rounds = own.get("rounds", 1)
        require(0 <= own["chosen"] < own["models"] and rounds >= 1, "the choice is impossible")
        stopping = Fraction((rounds + 31) * (rounds + 32), 32) if "rounds" in own else 1
        prices = [("occam-binomial", WHOLE_SHARE, own["models"] * stopping)]
    if own["route"] == "compression":  # only for: compression
        require(own["bits"] >= 1, "workflow.bits must be at least 1")
        prices = [("occam-binomial", WHOLE_SHARE, own["bits"] * (own["bits"] + 1))]
    if own["route"] == "twin":  # only for: twin
        prices = [("binomial", Fraction(3, 4), 1), ("binomial", Fraction(1, 4), 1)]
    if own["route"] == "carry-over":  # only for: carry-over
        stated = Fraction(own["base_delta"]), Fraction(own["base_upper"])
        require(claimed_error(certificate["base"]) == stated, "the base makes another claim")
        require(stated[0] < delta, "the base leaves nothing of delta")
        prices = [("binomial", 1 - stated[0] / delta, 1)]
    if own["route"] == "gibbs":  # only for: gibbs
        prices = [("exact-moment", WHOLE_SHARE, 1)]
    if own["route"] == "gaussian":  # only for: gaussian
        require(own["attempts"] >= 1 and 0 <= own["chosen"] < own["priors"], "the choice is off")
        require({own["draws"], own["batch"]} <= {*SAMPLING_SIZES}, "draws or batch is off the menu")
        prices = [(own["method"], HALF_SHARE, own["attempts"] * len(SAMPLING_SIZES) ** 2)]
        prices += [("exact-moment", HALF_SHARE, own["attempts"] * own["priors"])]
    return prices


def check_step(line: Json, price: Price, delta: Fraction, place: str) -> None:
    (theorem, share, options), sample = price, line["sample"]
    require(line["theorem"] == theorem, f"{place}.theorem must be {theorem}")
    for key, due in {"share": share, "options": options, "delta": delta * share / options}.items():
        require(Fraction(line[key]) == due, f"{place}.{key} is not the format's")
    require(0 <= Fraction(line["bound"]) <= 1, f"{place}.bound is outside [0, 1]")
    require(len(set(line["columns"])) == len(line["columns"]), f"{place} repeats a column")
    place, drawn = f"{place}.sample", theorem == "exact-moment"
    require_fields(sample, place, mean=drawn, kl=drawn, bits=theorem == "occam-binomial")
    if drawn:
        require_fields(sample, place, rows=True, hits=False, bins=False)
        fits = 0 <= Fraction(sample["mean"]) <= 1 and Fraction(sample["kl"]) >= 0
        require(fits, f"{place} is impossible")
    else:
        check_sample(sample, theorem, place)
    require(sample_sizes(sample)[0] >= 1, f"{place} is empty")


def check_posterior(certificate: Json) -> None:
    posterior, (line,) = certificate["posterior"], certificate["ledger"]
    is_blind = certificate["seen_by"] != "model" or posterior["prior"] == "given"
    require(is_blind, "a uniform prior over voters that were grown on the rows is no prior")
    kl = check_vote(posterior, {}, Fraction(0)).kl
    covers = is_nonnegative(enclose(Fraction(line["sample"]["kl"])) - kl)
    require(covers, "ledger[0].sample.kl is below the posterior's divergence")
    width = len(posterior["support"]) + (certificate["workflow"]["loss"] == "error")
    require(len(line["columns"]) == width, "ledger[0].columns are not those of the support")


def check_sampling(certificate: Json) -> None:
    own, (sampled, bounded) = certificate["workflow"], certificate["ledger"]
    require(sample_sizes(sampled["sample"]) == [own["draws"]], "ledger[0] is not of all the draws")
    follows = Fraction(bounded["sample"]["mean"]) >= Fraction(sampled["bound"])
    require(follows, "ledger[1] takes the sampled loss for less than its bound")
    named = [sampled["columns"], bounded["columns"]] == [["loss"], POSTERIOR_COLUMNS]
    require(named and own["weights"] >= 1 and own["prior_rows"] >= 0, "the tables are misdescribed")
    if "prior_ranges" in own:
        ends = [end for pair in own["prior_ranges"] for end in pair]
        fits = rises([-1, *ends, own["prior_rows"] + bounded["sample"]["rows"] + 1])
        require(fits and sum(ends[1::2]) - sum(ends[::2]) == own["prior_rows"], "a range is wrong")


def check_workflow(certificate: Json) -> None:
    """All but any base, which is a certificate of its own."""
    own, ledger, evidence = (certificate[key] for key in ("workflow", "ledger", "evidence"))
    route, delta = own["route"], Fraction(certificate["delta"])
    require(0 < delta < 1, "delta is outside (0, 1)")
    declared = certificate["seen_by"] in DECLARATIONS.get(route, "model").split()
    require(declared, f"the route {route} is not for rows seen by {certificate['seen_by']}")
    require_fields(certificate, f"a certificate by {route}", posterior=route == "gibbs")
    prices = route_prices(certificate)
    require(len(ledger) == len(prices), f"the route {route} needs {len(prices)} ledger entries")
    for index, (line, price) in enumerate(zip(ledger, prices, strict=True)):
        check_step(line, price, delta, f"ledger[{index}]")
        require("hits" not in line["sample"] or len(line["columns"]) == 2, "a count has 2 columns")
    first, last = ledger[0]["sample"], ledger[-1]["sample"]
    require(first.get("bits", 0) == own.get("bits", 0), "ledger[0] pays for other bits")
    require(evidence["rows"] == last["rows"], "evidence.rows is not that of the last event")
    require(evidence["digests"] == sorted(line["digest"] for line in ledger), "a digest differs")
    is_labelled = route not in ("carry-over", "gaussian") and own.get("loss") != "given"
    require_fields(evidence, "evidence", labels=is_labelled)
    counts = evidence.get("labels", {}).values()
    fits = not is_labelled or (sum(counts) == first["rows"] and min(counts) > 0)
    require(fits, "the labels do not account for the rows")
    if route == "twin":  # only for: twin
        labelled = own["fitted_rows"] + first["rows"]
        require(first["rows"] == labelled // 4, "the twin's split is not the format's")
    if "file" in own:  # only for: compression
        attached = own["file"] in (entry["digest"] for entry in certificate.get("attachments", []))
        require(attached and own["bits"] % 8 == 0, "workflow.file is no attachment of whole bytes")
    if route == "gibbs":  # only for: gibbs
        check_posterior(certificate)
    if route == "gaussian":  # only for: gaussian
        check_sampling(certificate)
    check_bounds(ledger)
    terms = [line["bound"] for line in (ledger[-1:] if is_drawn(certificate) else ledger)]
    proved = min(sum(map(Fraction, [*terms, own.get("base_upper", 0)])), 1)
    name = "gibbs-risk" if is_drawn(certificate) else "true-error"
    require([claim["name"] for claim in certificate["claims"]] == [name], f"it must claim {name}")
    follows = proved <= Fraction(certificate["claims"][0]["upper"]) <= 1
    require(follows, "claims[0].upper is stronger than its events give")
    require(certificate["met"], "met must be true")
