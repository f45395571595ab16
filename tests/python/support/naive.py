"""The definitions of docs/method.md in plain loops, sharing nothing with the SQL."""

import hashlib
import math
from collections import Counter, defaultdict
from datetime import timedelta

from scipy import stats

_SUMS = ("chosen_sum", "chosen_total", "shown_sum", "shown_total", "expected_sum")


def fold_of(user, item, folds):
    return int(hashlib.md5(f"{user}:{item}".encode()).hexdigest()[:8], 16) % folds


def popularity_bands(histories):
    counts = Counter(item for history in histories for item in history)
    bands = defaultdict(lambda: "tail")
    for item, count in counts.items():
        share = sum(other for other in counts.values() if other > count) / counts.total()
        bands[item] = "head" if share < 0.2 else "mid" if share < 0.8 else "tail"
    return bands


def item_weights(items, options):
    named = {name.lower() for name in options.get("categories", [])}
    weights = {}
    for item, categories in items.items():
        kept = {c for c in categories or ["(unknown)"] if (not named or c.lower() in named)}
        kept -= set(options.get("exclude_categories", []))
        if kept and not (options.get("overlap") == "exclude" and len(kept) > 1):
            weights[item] = {
                c: 1 / len(kept) if options.get("overlap") == "fractional" else 1 for c in kept
            }
    return weights


def slot_amount(rank, rule):
    if isinstance(rule, list):
        return rule[rank - 1]
    if isinstance(rule, dict):
        return rule["geometric"] ** (rank - 1)
    return 1 / math.log2(rank + 1) if rule == "log" else 1


def _histories(events, options):
    """Each user's items, and how much each counts."""
    latest, amounts = {}, defaultdict(float)
    for event in sorted(events, key=lambda event: (event["occurred_at"], event["rating"])):
        pair, rule = (event["user_id"], event["item_id"]), options.get("history_weight", "pairs")
        latest[pair] = event["rating"]
        amounts[pair] = (
            1 if rule == "pairs" else amounts[pair] + (1 if rule == "events" else event["weight"])
        )
    histories = defaultdict(dict)
    for (user, item), rating in latest.items():
        if rating >= options.get("min_rating", 0):
            histories[user][item] = amounts[user, item]
    return histories


class Audit:
    """`cells` by (algorithm, attribute, group, category); the others by (algorithm, attribute, group)."""

    def __init__(self, options, interactions, users, items, served_lists):
        events, served, least = interactions, served_lists, options.get("min_interactions", 1)
        if window := options.get("window"):
            start = max(r["served_at"] for r in served if r["served_at"]) - timedelta(
                window["served_days"]
            )
            served = [row for row in served if row["served_at"] and row["served_at"] > start]
            events = [
                e
                for e in events
                if start - timedelta(window["history_days"]) < e["occurred_at"] <= start
            ]
        if options.get("history") == "before_lists":
            firsts = {
                r["user_id"]: r["served_at"]
                for r in sorted(served, key=lambda r: r["served_at"], reverse=True)
            }
            events = [
                e
                for e in events
                if e["user_id"] not in firsts or e["occurred_at"] < firsts[e["user_id"]]
            ]
        histories, column = _histories(events, options), options.get("category_by", "category")
        bands = popularity_bands(history for history in histories.values() if len(history) >= least)
        labels = defaultdict(set)
        for row in items:
            labels[row["item_id"]] |= {
                bands[row["item_id"]] if column == "popularity" else row[column]
            } - {None}
        self.weights, self.options = item_weights(labels, options), options
        has_later = options.get("window") or options.get("history") == "before_lists"
        self.later = [
            e
            for e in interactions
            if has_later
            and e["item_id"] in self.weights
            and e["rating"] >= options.get("min_rating", 0)
        ]
        histories = {
            u: {i: x for i, x in own.items() if i in self.weights} for u, own in histories.items()
        }
        self.histories = {user: own for user, own in histories.items() if len(own) >= least}
        self.users = {user: {"activity": self._activity(user)} for user in self.histories}
        for row in users:
            self.users.setdefault(row["user_id"], {}).update(row)
        self._count(served)

        categories = {category for own in self.weights.values() for category in own}
        self.tallies = self._by_group(self.counts)
        self.cells = {
            (*key, c): _cell(list(own.values()), c)
            for key, own in self.tallies.items()
            for c in categories
        }
        for cell in self.cells.values() if options.get("history_weight") == "weight" else []:
            cell["ci_low"] = None
        self.ndcgs, self.miscalibrations = (
            {
                key: _mean([_mean(own) for own in values.values()])
                for key, values in self._by_group(per_user).items()
            }
            for per_user in (self.gains, self.divergences)
        )

    def _activity(self, user):
        sizes, own = (
            [len(history) for history in self.histories.values()],
            len(self.histories[user]),
        )
        middle = 2 * sum(size < own for size in sizes) + sizes.count(own)
        return ["light", "medium", "heavy"][3 * middle // (2 * len(sizes))]

    def _count(self, served):
        options, weights = self.options, self.weights
        length, folds = options.get("list_length", 10), options.get("split", {}).get("folds", 5)
        lists = defaultdict(lambda: defaultdict(dict))
        for row in sorted(served, key=lambda row: -row["rank"]):
            if row["rank"] <= length and row["user_id"] in self.histories:
                lists[row["algorithm"], row["user_id"], row["fold"]][row["served_at"]][
                    row["item_id"]
                ] = row["rank"]

        self.counts = defaultdict(lambda: defaultdict(float))
        self.gains, self.divergences = defaultdict(list), defaultdict(list)
        for (algorithm, user, fold), own in lists.items():
            held_out = {item for item in self.histories[user] if fold_of(user, item, folds) == fold}
            training = [(i, x) for i, x in self.histories[user].items() if i not in held_out]
            for ranks in own.values() if held_out and training else []:
                self.gains[algorithm, user].append(_ndcg(ranks, held_out, length))
            for time, ranks in own.items() if fold is None else []:
                if chosen := {
                    e["item_id"]
                    for e in self.later
                    if e["user_id"] == user and time <= e["occurred_at"] <= time + timedelta(7)
                }:
                    self.gains[algorithm, user].append(_ndcg(ranks, chosen, length))
            rule = options.get("position_weight")
            shown = [
                (i, slot_amount(r, rule))
                for ranks in own.values()
                for i, r in ranks.items()
                if i in weights
            ]
            n, m = (sum(amount for _, amount in side) for side in (training, shown))
            if not (n and m):
                continue
            tally, p, q = self.counts[algorithm, user], defaultdict(float), defaultdict(float)
            tally["n"] += n
            tally["m"] += m
            list_count = sum(any(i in weights for i in ranks) for ranks in own.values())
            tally["list_amount"] += list_count * sum(amount**2 for _, amount in shown) / m
            for item, amount in training:
                for category, weight in weights[item].items():
                    tally["a", category] += amount * weight
                    tally["e", category] += amount * weight * m / n
                    p[category] += amount / len(weights[item]) / n
            for item, amount in shown:
                for category, weight in weights[item].items():
                    tally["b", category] += amount * weight
                    q[category] += amount / len(weights[item]) / m
            self.divergences[algorithm, user].append(
                sum(x * math.log(x / (0.99 * q[c] + 0.01 * x)) for c, x in p.items() if x)
            )
        for tally in self.counts.values() if options.get("user_weight") == "equal" else []:
            m = tally["m"]
            tally.update({key: value / m for key, value in tally.items() if key[0] in "bem"})

    def _by_group(self, per_user):
        grouped = defaultdict(dict)
        for (algorithm, user), value in per_user.items():
            grouped[algorithm, "all", "all"][user] = value
            for group in self.options.get("groups", []):
                names = [group] if isinstance(group, str) else group
                label = "+".join(self.users[user].get(name) or "(unknown)" for name in names)
                grouped[algorithm, "+".join(names), label][user] = value
        return grouped

    def difference_error(self, cell, baseline):
        """The root of sum(d^2) and of what few slots hide, before any floor; None if either arm has no excess."""
        d, category, arms = defaultdict(float), cell[3], []
        for sign, algorithm in ((1, cell[0]), (-1, baseline)):
            tallies = self.tallies.get((algorithm, *cell[1:3]), {})
            b, e = (sum(t[key, category] for t in tallies.values()) for key in "be")
            if not e:
                return None
            for user, t in tallies.items():
                d[user] += sign * b / e * (t["b", category] / b - t["e", category] / e) if b else 0
            arms.append((b / e, b, e, list(tallies.values())))
        (q, b, e, low), (_, other_b, other_e, _) = sorted(arms, key=lambda arm: arm[0])
        bb, ee = (sum(t[key, category] ** 2 for t in low) for key in "be")
        chances = e / (_mean([t["list_amount"] for t in low]) + ee / e)
        unseen = ((b + other_b) / (e + other_e) - q) / chances if b * b <= 29.5 * bb else 0
        return math.sqrt(sum(x * x for x in d.values()) + unseen)


def _ndcg(ranks, chosen, length):
    ideal = sum(1 / math.log2(rank + 2) for rank in range(min(len(chosen), length)))
    return sum(1 / math.log2(r + 1) for i, r in ranks.items() if i in chosen) / ideal


def _mean(values):
    return sum(values) / len(values) if values else None


def _cell(tallies, category):
    a, b, e, n, m = (
        [t[key] for t in tallies] for key in (*((k, category) for k in "abe"), "n", "m")
    )
    cell = {
        "user_count": len(tallies),
        **dict(zip(_SUMS, map(sum, (a, n, b, m, e)), strict=True)),
        "input_preference_ratio": sum(a) / sum(n),
        "output_preference_ratio": sum(b) / sum(m),
        "expected_preference_ratio": sum(e) / sum(m),
        "bias_disparity": sum(b) / sum(m) / (sum(a) / sum(n)) - 1 if sum(a) else None,
        "excess_disparity": sum(b) / sum(e) - 1 if sum(a) else None,
        "mean_user_bias_disparity": _mean(
            [bu / mu / (au / nu) - 1 for au, bu, nu, mu in zip(a, b, n, m, strict=True) if au]
        ),
    }
    slots = [mu for au, bu, mu in zip(a, b, m, strict=True) if au or bu]
    if sum(a) and sum(b) and len(slots) > 1:
        met = max(2, int(sum(slots) ** 2 / sum(mu * mu for mu in slots) + 0.5))
        for prefix, chosen, total in (("", a, n), ("excess_", e, m)):
            output, base = sum(b) / sum(m), sum(chosen) / sum(total)
            z = [
                (bu - output * mu) / sum(b) - (au - base * nu) / sum(chosen)
                for au, nu, bu, mu in zip(chosen, total, b, m, strict=True)
            ]
            error = max(math.sqrt(sum(x * x for x in z) * len(z) / (len(z) - 1)), 1.5 / met)
            cell[f"{prefix}ci_low"] = (
                output / base * math.exp(-stats.t.ppf(0.975, met - 1) * error) - 1
            )
        cell["excess_standard_error"], cell["degrees_of_freedom"] = error, met - 1
        cell["p_value"] = 2 * stats.t.sf(abs(math.log(output / base)) / error, met - 1)
    return cell
