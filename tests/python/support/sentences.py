"""Reads a summary as a doubter would, and checks each sentence against the tables with pandas."""

# ruff: noqa: E501
# A pattern stays on one line, so that it reads as its sentence does.

import re
from collections import Counter

from .words import unmarked

_CLAIM = re.compile(
    r"\d|\b(most|everyone|only|all users|hardest|every|whole|no group|nothing)\b", re.I
)
_PARTS = {
    "WHO": r"(?P<who>all users|users with \w+ \w+(?: and \w+ \w+)?|lists where \w+ is \w+(?: and \w+ is \w+)?)",
    "SHOWN": r"(?P<shown>[\d.]+%)",
    "BESIDE": r"(?:and (?P<expected>[\d.]+%) of (?:what (?:they|their users) chose|the catalogue)"
    r"|against a target of (?:at least |at most )?(?P<target>[\d.]+%))",
    "CATEGORY": r"(?P<category>\w+)",
    "SYSTEM": r"(?P<algorithm>\w+)",
    "CHANGE": r"[-+−]?[\d,]+%",
}
_READERS = []


def spelt_out(pattern):
    for name, part in _PARTS.items():
        pattern = pattern.replace(name, part)
    return pattern


def reads(pattern):
    return lambda check: _READERS.append((re.compile(spelt_out(pattern)), check)) or check


def assert_rounds_to(text, value, scale=100):
    digits = text.replace("−", "-").replace(",", "").removesuffix("%")
    half = 0.5 * 10 ** -len(digits.partition(".")[2])
    assert abs(float(digits) - scale * value) <= half + 1e-5, (text, value)


def names_in(text):
    return set(re.split(", | and ", text)) if text else set()


class Doubter:
    """`cell` is the row that the last sentences were about."""

    def __init__(self, result):
        self.tables = {name: getattr(result, name) for name in result.tables}
        self.passed, self.cell, self.seen = result.passed, None, Counter()

    def check(self, summary):
        for line in re.sub("`.*?`", "SETTING", unmarked(summary)).splitlines():
            line = re.sub(
                r"^(- )?(Why: |Next: |Or: |Scale: |Groups: |Drift: |Limits: |Relevance: |For [\w, ]+: )?| \(\w+: [^)]*\)| \(caveat [^)]*\)",
                "",
                line,
            )
            for sentence in re.split(r"(?<=\.) (?=[A-Z])", line):
                found = [
                    (match, check) for own, check in _READERS if (match := own.fullmatch(sentence))
                ]
                assert found or not _CLAIM.search(sentence), f"Nothing checks: {sentence}"
                for match, check in found[:1]:
                    try:
                        check(self, **{k: v for k, v in match.groupdict().items() if v is not None})
                    except (AssertionError, ValueError) as error:
                        raise AssertionError(f"Untrue: {sentence} ({error})") from error
                    self.seen[check.__name__] += 1

    def rows(self, table, who=None, **values):
        if who:
            words = re.sub("^(users with|lists where) | is", "", who).replace(" and", "").split()
            words = ["all", "all"] if who.lower() in ("all users", "everyone") else words
            values |= {"group_attribute": "+".join(words[::2]), "user_group": "+".join(words[1::2])}
        rows = self.tables[table]
        for name, value in values.items():
            rows = rows[rows[name] == value]
        return rows

    def row(self, table, who=None, **values):
        [row] = self.rows(table, who, **values).to_dict("records")
        return row

    def like(self, table, **changes):
        keys = ("algorithm", "group_attribute", "user_group", "category")
        return self.row(table, **{key: self.cell[key] for key in keys} | changes)


def doubted(result):
    """Checks the opening, and counts its sentences by their reader."""
    doubter = Doubter(result)
    doubter.check("\n".join(unmarked(result.to_dict())["opening"]))
    return doubter.seen


def assert_shares(row, shown, expected=None, target=None):
    assert_rounds_to(shown, row["output_preference_ratio"])
    if expected or target:
        assert_rounds_to(expected or target, row["expected_preference_ratio"])


def moved(rows):
    return rows["output_preference_ratio"] - rows["expected_preference_ratio"]


_WHAT = (
    r"[Tt]oo (?P<amount>much|little) CATEGORY(?: (?:to|for|in) WHO)?(?:, since (?P<first>[-\d]+))?"
)


def open_stories(own):
    rows = own.rows("stories", state="open", is_accepted=False)
    is_gate = own.tables["algorithm_comparisons"].is_breach.any()
    return rows[rows.is_worse_than_baseline] if is_gate else rows


@reads(
    r"(?P<verdict>Failed|Audited|Not ready to ship): (?P<systems>.*?) ha(?:s|ve) (?P<count>\d+) problems?"
    r"(?P<worse> that (?:is|are) worse than under live)?\."
)
def outcome(own, verdict, systems, count, worse=None):
    assert own.passed == (verdict == "Audited") and bool(worse) == (verdict == "Not ready to ship")
    rows, checks = open_stories(own), own.tables["checks"]
    is_of_the_mix = checks.check_name.isin(["taste_slope", "moved_share"])
    faults = checks[is_of_the_mix & ~checks.algorithm.isin(rows.algorithm)]
    faults = faults[faults.gate_reason.notna()] if worse else faults
    assert int(count) == len(rows) + len(faults.groupby(["algorithm", "check_name"]))
    names = {*rows.algorithm, *faults.algorithm}
    assert systems == f"{len(names)} systems" or names_in(systems) == names


@reads(rf"(?:The worst is that )?SYSTEM shows {_WHAT}\.")
def worst(own, algorithm, **what):
    rows = open_stories(own)
    story = problem(own, **what, **{"algorithm": algorithm} if algorithm.lower() != "it" else {})
    assert story["impact"] == rows.impact.max() and story["story_id"] in set(rows.story_id)


def problem(own, amount, category, who="all users", first=None, **keys):
    rows = own.rows("stories", who, category=category, **keys)
    [own.story] = rows[rows.story_id.isin(open_stories(own).story_id)].to_dict("records")
    assert own.story["direction"] == {"much": "up", "little": "down"}[amount]
    assert str(own.story["first_day"])[:10] == (first or "NaT")
    return own.story


@reads(r"Other problems: (?P<parts>.*?)(?:; (?P<more>\d+) more)?\.")
def other_problems(own, parts, more=0):
    pattern = _WHAT + r"(?: under SYSTEM)? \((?P<excess>CHANGE)\)"
    for part in parts.split("; "):
        told = {k: v for k, v in re.fullmatch(spelt_out(pattern), part).groupdict().items() if v}
        excess, story = told.pop("excess"), problem(own, **told)
        keys = {
            key: story[key] for key in ("algorithm", "group_attribute", "user_group", "category")
        }
        table = "hidden_splits" if story["found_as"] == "hidden_split" else "bias_disparity"
        whole = own.row(table, **keys)["excess_disparity"]
        assert_rounds_to(excess, story["excess_within"] if told.get("first") else whole)
    assert 1 + len(parts.split("; ")) + int(more) == len(open_stories(own))


@reads(r"Not counted, since it is not clearly worse than the baseline: (?P<parts>.*)\.")
def not_counted(own, parts):
    rows = own.tables["stories"].query("algorithm != 'live' and not is_worse_than_baseline")
    assert (
        set(re.findall(r"too \w+ (\w+)", parts)) <= set(rows.category) and not rows.is_breach.any()
    )


@reads(
    r"Passed: the audit found nothing in which .* worse than live(?:; SYSTEM is better in (?P<count>\d+) categor\w+)?\."
)
def no_regression(own, algorithm="it", count=0):
    assert own.passed and own.rows("algorithm_comparisons", verdict="worse").empty
    better = own.rows("algorithm_comparisons", verdict="better")
    better = better if algorithm == "it" else better[better.algorithm == algorithm]
    assert better.category.nunique() == int(count)


@reads(r"On (?P<day>[-\d]+) it went from (?P<before>CHANGE) to (?P<after>CHANGE)\.")
def step(own, day, before, after):
    row = own.like("disparity_changes")
    assert str(row["first_day"])[:10] == day
    assert_rounds_to(before, row["excess_before"])
    assert_rounds_to(after, row["excess_after"])


@reads(r"Find what changed on (?P<day>[-\d]+)(?: for these \w+)?\.")
def what_changed(own, day):
    assert str(open_stories(own).first_day.iloc[0])[:10] == day


@reads(r"Audit only the lists served from that day on\.")
def diluted(own):
    assert own.tables["disparity_changes"].is_diluted.any()


@reads(r"For the users of live, (?P<owed>[\d.]+%) is expected\.")
def expected_under_the_baseline(own, owed):
    assert_rounds_to(
        owed, own.like("bias_disparity", algorithm="live")["expected_preference_ratio"]
    )


@reads(
    r"Audited: top-10 lists from (?P<names>.*), against .* (?P<users>[\d,]+) users in (?P<count>\d+) categories, by .*?"
    r"(?:, served (?:on|from) (?P<first>[-\d]+)(?: to (?P<last>[-\d]+))?)?(?:, where .*)?\."
)
def scope(own, names, users, count, first=None, last=None):
    cells, days = own.tables["bias_disparity"], own.tables["recommendations"].served_at
    assert (names_in(names), int(count)) == (set(cells.algorithm), cells.category.nunique())
    assert_rounds_to(users, cells.user_count.max(), 1)
    assert (first or "NaT", last or first or "NaT") == (str(days.min())[:10], str(days.max())[:10])


@reads(r"It is further off for (?P<who>\w+ \w+), at (?P<slope>\S+), but that could be chance\.")
def further_off(own, who, slope):
    row = own.row("taste_fit", who, algorithm=own.cell["algorithm"], slope_verdict="inconclusive")
    assert_rounds_to(slope, row["taste_slope"], 1)


@reads(r"Passed: the audit found no (?:group|target|category) .*")
def no_finding(own):
    assert own.passed and own.tables["findings"].empty


@reads(
    r"(?:For|Across|Over the whole log, (?:for|across)) WHO, CATEGORY is SHOWN of what SYSTEM shows, BESIDE\."
)
def move(own, who, category, algorithm, **shares):
    keys = {"category": category, "algorithm": algorithm}
    table = "bias_disparity" if len(own.rows("bias_disparity", who, **keys)) else "hidden_splits"
    own.cell = own.row(table, who, **keys)
    assert_shares(own.cell, **shares)


_WORSE = r"(?:For|Over the whole log, for) WHO, CATEGORY is (?P<before>[\d.]+%) of what live shows, SHOWN of what SYSTEM shows, BESIDE\."


@reads(_WORSE)
def worse_than_the_baseline(own, before, **parts):
    move(own, **parts)
    assert_rounds_to(
        before, own.like("bias_disparity", algorithm="live")["output_preference_ratio"]
    )
    assert own.like("algorithm_comparisons")["verdict"] == "worse"


@reads(
    r"That is (?P<size>CHANGE) (?P<side>more|less) than (?:expected|the target) \(95% interval (?P<low>CHANGE) to (?P<high>CHANGE)\), among (?P<users>[\d,]+) users\."
)
def size(own, size, side, low, high, users):
    assert_rounds_to(size, own.cell["excess_disparity"] * (1 if side == "more" else -1))
    assert_rounds_to(low, own.cell["excess_ci_low"])
    assert_rounds_to(high, own.cell["excess_ci_high"])
    rests_on(own, users)


@reads(r"That rests on (?P<users>[\d,]+) users\.")
def rests_on(own, users):
    assert_rounds_to(users, own.cell["user_count"], 1)


@reads(
    r"The group is treated differently: they get (?P<side>more|less) CATEGORY than other users .*"
)
def by_group(own, side, category):
    row = own.like("disparity_causes")
    assert category == row["category"] and row["is_group_treated_differently"]
    assert (row["own_effect"] > 0) == (side == "more")


@reads(
    r"Under SYSTEM, WHO get (?P<excess>CHANGE) CATEGORY against .*, and everyone else gets (?P<other>CHANGE)\."
)
def gap(own, who, excess, other, **keys):
    row = own.row("disparity_gaps", who, **keys)
    assert_rounds_to(excess, row["excess_disparity"])
    assert_rounds_to(other, row["other_excess_disparity"])


@reads(r"Of all that SYSTEM shows, (?P<parts>.*)\.")
def targets(own, algorithm, parts):
    for part in parts.split("; "):
        category, shown, target, word = re.fullmatch(
            r"(\w+) is (\S+), .* (\S+%) \((.*)\)", part
        ).groups()
        row = own.row("bias_disparity", "all users", algorithm=algorithm, category=category)
        assert_shares(row, shown, target)
        assert (word == "met", word == "missed") == (
            row["verdict"] == "calibrated",
            row["verdict"] in ("amplified", "dampened"),
        )


@reads(r"Among WHO, SYSTEM (?P<verb>flatten|exaggerate)s each person's taste\.")
def taste(own, who, algorithm, verb):
    own.cell = own.row("taste_fit", who, algorithm=algorithm)
    assert own.cell["slope_verdict"].startswith(verb)


@reads(
    r"On a scale .*, it has (?P<slope>\S+) \(95% interval (?P<low>\S+) to (?P<high>\S+)\), and a fair system (?P<fair>\S+) to 1\."
)
def slope(own, **texts):
    for text, column in zip(
        texts.values(), ("taste_slope", "slope_ci_low", "slope_ci_high", "fair_slope"), strict=True
    ):
        assert_rounds_to(text, own.cell[column], 1)


@reads(r"Some groups are unjudged.*: (?P<groups>.*)\.")
def unjudged(own, groups):
    names = [who for who in names_in(groups) if not who[0].isdigit()]
    assert all(not own.rows("group_evidence", who).is_judged.all() for who in names)


@reads(r"Log each user's best 200, with the model's scores, and audit those\.")
def no_candidates(own):
    assert not own.rows("group_evidence", algorithm=own.cell["algorithm"]).cut_slot_count.any()


@reads(r"Each system: (?P<start>If every open problem counts, )?(?P<clauses>.*)\.")
def each_system(own, clauses, start=None):
    findings, checks = own.tables["findings"], own.tables["checks"]
    comparisons = own.tables["algorithm_comparisons"]
    failing = {
        *findings.algorithm[findings.is_breach | bool(start)],
        *comparisons.algorithm[comparisons.is_breach],
        *checks.algorithm[checks.gate_reason.notna()],
    }
    for clause in clauses.split("; "):
        names, verdict = re.fullmatch(
            "(.*) (pass|fail|has no verdict|have no verdict)e?s?", clause
        ).groups()
        assert all((name in failing) == (verdict != "pass") for name in names_in(names))


@reads(
    r"Under this policy, only what is worse than the baseline fails\.|If the whole change is meant, .*"
)
def of_regressions(own):
    assert not own.tables["findings"].is_breach.any()


@reads(r"That gap alone fails nothing\.")
def harmless_gap(own):
    assert own.rows("stories", algorithm=own.system).empty


@reads(
    r"The popularity .*: CATEGORY moves (?P<whole>\S+) percentage points, .* would move it (?P<part>\S+)\."
)
def by_popularity(own, category, whole, part):
    row = own.like("disparity_causes", category=category)
    assert_rounds_to(whole, row["share_change"])
    assert_rounds_to(part, row["popularity_part"])


@reads(r"Nothing fails, since no rule is set\.")
def no_rule(own):
    assert own.passed


@reads(
    r"There are too few users to judge SYSTEM by (?P<attribute>\w+): groups with SHOWN of the users have no verdict\."
)
def too_few(own, algorithm, attribute, shown):
    rows = own.rows("group_evidence", algorithm=algorithm, group_attribute=attribute)
    assert_rounds_to(shown, rows.user_count[~rows.is_judged].sum() / rows.user_count.sum())


@reads(r"There are too few users to rule out a large disparity under SYSTEM\.")
@reads(r"There are too few users to compare SYSTEM with live\.")
def too_few_of_all(own, algorithm):
    assert not own.row("group_evidence", "everyone", algorithm=algorithm)["is_judged"]


@reads(r"About (?P<users>[\d,]+) users with a list.* would do.*")
def would_do(own, users):
    assert int(users.replace(",", "")) in set(own.tables["group_evidence"].needed_user_count)


@reads(r"Under SYSTEM, SHOWN of the slots shown to WHO would have to change category .*")
def moved_share(own, algorithm, shown, who):
    own.cell = own.row("taste_fit", who, algorithm=algorithm)
    assert_rounds_to(shown, own.cell["moved_share"])


@reads(r"That is at least SHOWN, against a limit of 5%\.")
def least_moved(own, shown):
    assert_rounds_to(shown, own.cell["moved_share_low"])


@reads(
    r"(?:Under SYSTEM, )?SHOWN of the slots \(places in the lists\) move away from what people chose; (?:their own latest choices move (?P<own_choices>\S+) from their earlier ones, and )?the most popular items would move (?P<most_popular>\S+)\."
)
def scale(own, shown, algorithm=None, **references):
    [algorithm] = [algorithm] if algorithm else set(own.tables["taste_fit"].algorithm)
    assert_rounds_to(shown, own.row("taste_fit", "everyone", algorithm=algorithm)["moved_share"])
    for reference, text in references.items():
        assert_rounds_to(text, own.row("reference_points", reference=reference)["moved_share"])
    own.system = algorithm


@reads(r"Drift in their tastes was not allowed for, since .*")
def no_drift(own):
    assert own.rows("taste_fit", algorithm=own.system).no_drift_reason.notna().all()


@reads(r"None is clearly treated unlike the others, by (?P<attributes>.*)\.")
def treated_alike(own, attributes):
    gaps = own.rows("disparity_gaps", has_enough_users=True)
    assert names_in(attributes) == set(gaps.group_attribute)
    assert (
        not (gaps.is_beyond_chance & gaps.is_beyond_tolerance).groupby(gaps.algorithm).any().all()
    )


@reads(r"Under SYSTEM, CATEGORY is at (?P<excess>CHANGE) for WHO\.")
def at(own, who, excess, **keys):
    own.cell = own.row("bias_disparity", who, **keys)
    assert_rounds_to(excess, own.cell["excess_disparity"])


@reads(
    r"That fails nothing, since people's own latest choices of it are at (?P<drift>CHANGE) against their earlier ones \(95% interval (?P<ci_low>CHANGE) to (?P<ci_high>CHANGE)\)\."
)
def excused(own, **texts):
    assert own.cell["is_excused_by_drift"] or own.cell["verdict"] == "within_drift"
    for column, text in texts.items():
        assert_rounds_to(text, own.row("taste_drift", category=own.cell["category"])[column])


@reads(
    r"The taste slope of SYSTEM is (?P<taste_slope>\S+) for WHO, where .* from (?P<reliability>\S+) to (?P<fair_slope>\S+)\."
)
def excused_slope(own, algorithm, who, **texts):
    row = own.row("taste_fit", who, algorithm=algorithm, slope_verdict="within_drift")
    for column, text in texts.items():
        assert_rounds_to(text, row[column], 1)


@reads(r"It could not be measured, so this covers the mix of categories only\.")
def no_relevance(own):
    assert (own.tables["accuracy"].user_count < 30).all()


@reads(
    r"In the categories with the narrowest .* if it is under (?P<parts>.*?)(?P<rest>, or less for any other group)?\."
)
def ruled_out(own, parts, rest=None):
    sizes = (
        own.tables["group_evidence"].query("user_count >= 30").groupby("user_group").ruled_out.max()
    )
    for size, who in re.findall(r"(\S+%) for (everyone|\w+ \w+)", parts):
        assert_rounds_to(size, least := sizes.pop(who.split()[-1].replace("everyone", "all")))
    assert bool(rest) == sizes.notna().any() and not (sizes > least).any()


@reads(r"No group was looked at\.")
def no_groups(own):
    assert set(own.tables["bias_disparity"].group_attribute) == {"all"}


@reads(r"Not judged under SYSTEM: (?P<parts>.*)\.")
def not_judged(own, algorithm, parts):
    row = own.row("group_evidence", "everyone", algorithm=algorithm)
    shown = row["served_slot_count"] - row["cut_slot_count"]
    shares = {
        "no history": row["no_history_slot_count"] / shown,
        "not in items": row["unknown_item_slot_count"] / shown,
        "empty lists": row["empty_list_user_count"] / row["served_user_count"],
    }
    for part in parts.split("; "):
        [reason] = [reason for reason in shares if part.endswith(reason)]
        assert_rounds_to(part.split()[0], shares.pop(reason))
    assert not any(shares.values())


@reads(r"Under SYSTEM, CATEGORY is never shown to anyone, where SHOWN of the slots were expected\.")
def never_shown(own, shown, **keys):
    own.cell = own.row("bias_disparity", "everyone", **keys)
    assert own.cell["output_preference_ratio"] == 0
    assert_rounds_to(shown, own.cell["expected_preference_ratio"])


@reads(r"That is no finding, since it moves under 1% of the slots \(min_share_change\)\.")
def too_small(own):
    assert abs(moved(own.cell)) < 0.01 and own.rows("findings", category=own.cell["category"]).empty


@reads(r"No group's lists are clearly less relevant than other users'\.")
def as_relevant(own):
    assert own.tables["accuracy_gaps"].query("gap < 0 and q_value < 0.05").empty


@reads(
    r"Beside other users', nDCG under SYSTEM is (?P<parts>.*?)(?:, and lower for \d+ more groups?)?\."
)
def less_relevant(own, algorithm, parts):
    told = re.findall(r"(\S+%) lower for (\w+ \w+) \((\S+%) at equal activity", parts)
    assert len(told) == parts.count("lower")
    for size, who, adjusted in told:
        row = own.row("accuracy_gaps", who, algorithm=algorithm)
        assert_rounds_to(size, 1 - row["ndcg"] / row["other_ndcg"])
        assert_rounds_to(adjusted, row["adjusted_ratio"] - 1)


_LESS_RELEVANT = r"Under SYSTEM, the lists of WHO are SHOWN less relevant \(95% interval (?P<low>\S+) to (?P<high>\S+)\) than"


@reads(_LESS_RELEVANT + r" those of other users who are as active\.")
def relevance_gap(own, algorithm, who, **texts):
    row = own.row("accuracy_gaps", who, algorithm=algorithm)
    for text, column in zip(texts.values(), ("ratio", "ci_high", "ci_low"), strict=True):
        assert_rounds_to(text, 1 - row[f"adjusted_{column}"])


@reads(_LESS_RELEVANT + r" under live: their nDCG falls from (?P<before>\S+) to (?P<after>\S+)\.")
def lost_relevance(own, algorithm, who, shown, low, high, before, after):
    old, new = (own.row("accuracy", who, algorithm=name)["ndcg"] for name in ("live", algorithm))
    assert_rounds_to(before, old, 1)
    assert_rounds_to(after, new, 1)
    assert_rounds_to(shown, 1 - new / old)
    row = own.row("checks", who, algorithm=algorithm, check_name="relevance")
    assert_rounds_to(low, row["distance_low"])
    assert_rounds_to(high, row["distance_high"])


@reads(
    r"nDCG is (?P<ndcg>\S+) under SYSTEM, over (?P<users>\S+) users(?:, and (?P<before>\S+) under live)?\."
)
def level(own, ndcg, algorithm, users, before=None):
    row = own.row("accuracy", "everyone", algorithm=algorithm)
    assert_rounds_to(ndcg, row["ndcg"], 1)
    assert_rounds_to(users, row["user_count"], 1)
    if before:
        assert_rounds_to(before, own.row("accuracy", "everyone", algorithm="live")["ndcg"], 1)
