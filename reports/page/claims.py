"""The ten claims of the paper, and how each fared."""

from collections import Counter
from collections.abc import Iterator

from ..read.data import Audit, Row, fetch
from ..text.tables import table
from ..text.wording import counted, number
from .blocks import Block

# Lin, Sonboli, Mobasher and Burke (2019), in our words. paper_claims splits each into checks.
_CLAIMS = (
    "The KNNs and MostPopular raise the favourite genre and lower the other",
    "The KNNs give women a lean to Action",
    "UserKNN raises Action by about 50%, and ItemKNN by about 20%",
    "BiasedMF and SVD++ do the reverse, and BiasedMF brings Action to about half",
    "WRMF stays close to the input, a little up for men and down for women",
    "Disparity is larger for men on Romance, and for women on Action",
    "ItemKNN and WRMF affect women more; UserKNN, BiasedMF and SVD++, men",
    "The genders differ less in the second experiment",
    "UserKNN, BPR and WRMF keep extreme users to their genre; BiasedMF and SVD++ mix",
    "Most algorithms give women unbalanced lists",
)


def _checks(audit: Audit) -> list[Row]:
    if audit.settings["preset"] != "paper":
        return []
    rows = sorted(fetch(audit.marts["paper_claims"]), key=lambda row: row["position"])
    return [{**row, "reason": _reason(row)} for row in rows]


def _reason(row: Row) -> str:
    if row["status"] == "not_measured":
        return "This audit did not measure it."
    measured = f"It measures {number(row['measured'])}, and the rule is: {row['rule']}."
    return {"not_reproduced": measured, "paper_slip": row["reason"] or ""}.get(row["status"], "")


def ten_claims(audit: Audit) -> list[Row]:
    rows, claims = _checks(audit), []
    for place, text in enumerate(_CLAIMS if rows else [], 1):
        own = [row for row in rows if row["claim_number"] == place]
        failed = [row for row in own if row["status"] != "reproduced"]
        outcome = "Holds" if not failed else "Holds in part" if own != failed else "Does not hold"
        if all(row["status"] == "not_measured" for row in own):
            outcome, failed = "Not measured", []
        held = sum(row["status"] == "reproduced" for row in own)
        checks = f"{held} of {counted(len(own), 'check')}"
        claims.append({"text": text, "outcome": outcome, "checks": checks, "failed": failed})
    return claims


def block(audit: Audit, experiment: str) -> Iterator[Block]:
    if rows := [row for row in _checks(audit) if row["experiment"] == experiment]:
        counts = Counter(row["status"].replace("_", " ") for row in rows)
        seeds = " seeds" * (rows[0]["seed_count"] > 1)
        yield Block(
            "The paper's figures and claims",
            "Lin, Sonboli, Mobasher and Burke (2019), check by check: "
            + ", ".join(f"{count} {status}" for status, count in counts.most_common())
            + ".",
            table("paper_claims", rows, f"claim printed measured rule status reason{seeds}"),
        )
