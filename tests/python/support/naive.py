"""The definitions of docs/method.md in plain loops, sharing nothing with the SQL."""

import hashlib
import math
from collections import defaultdict
from datetime import timedelta

from scipy import stats


def fold_of(user, item, folds):
    return int(hashlib.md5(f"{user}:{item}".encode()).hexdigest()[:8], 16) % folds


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


def audit(events, users, items, served, options):
    """Cells by (algorithm, attribute, group, category), and nDCG by (algorithm, attribute, group)."""
    if window := options.get("window"):
        start = max(row["served_at"] for row in served if row["served_at"]) - timedelta(
            window["served_days"]
        )
        served = [row for row in served if row["served_at"] and row["served_at"] > start]
        events = [
            e
            for e in events
            if start - timedelta(window["history_days"]) < e["occurred_at"] <= start
        ]
    weights, length = item_weights(items, options), options.get("list_length", 10)
    folds = options.get("split", {}).get("folds", 5)
    latest = {}
    for event in sorted(events, key=lambda event: (event["occurred_at"], event["rating"])):
        latest[event["user_id"], event["item_id"]] = event["rating"]
    histories = defaultdict(set)
    for (user, item), rating in latest.items():
        if item in weights and rating >= options.get("min_rating", 0):
            histories[user].add(item)

    lists = defaultdict(lambda: defaultdict(dict))
    for row in sorted(served, key=lambda row: -row["rank"]):
        if row["rank"] <= length and len(histories[row["user_id"]]) >= options.get(
            "min_interactions", 1
        ):
            lists[row["algorithm"], row["user_id"], row["fold"]][row["served_at"]][
                row["item_id"]
            ] = row["rank"]

    counts, gains = defaultdict(lambda: defaultdict(float)), defaultdict(list)
    for (algorithm, user, fold), own in lists.items():
        held_out = {item for item in histories[user] if fold_of(user, item, folds) == fold}
        training = histories[user] - held_out
        for ranks in own.values() if held_out and training else []:
            ideal = sum(1 / math.log2(rank + 2) for rank in range(min(len(held_out), length)))
            gains[algorithm, user].append(
                sum(1 / math.log2(r + 1) for i, r in ranks.items() if i in held_out) / ideal
            )
        shown = [item for ranks in own.values() for item in ranks if item in weights]
        if training and shown:
            tally = counts[algorithm, user]
            tally["n"] += len(training)
            tally["m"] += len(shown)
            for item in training:
                for category, weight in weights[item].items():
                    tally["a", category] += weight
                    tally["e", category] += weight * len(shown) / len(training)
            for item in shown:
                for category, weight in weights[item].items():
                    tally["b", category] += weight

    def by_group(per_user):
        grouped = defaultdict(list)
        for (algorithm, user), value in per_user.items():
            grouped[algorithm, "all", "all"].append(value)
            for group in options.get("groups", []):
                names = [group] if isinstance(group, str) else group
                label = "+".join(users.get(user, {}).get(name) or "(unknown)" for name in names)
                grouped[algorithm, "+".join(names), label].append(value)
        return grouped

    categories = {category for own in weights.values() for category in own}
    cells = {
        (*key, c): _cell(tallies, c)
        for key, tallies in by_group(counts).items()
        for c in categories
    }
    ndcgs = {key: _mean([_mean(own) for own in values]) for key, values in by_group(gains).items()}
    return cells, ndcgs


def _mean(values):
    return sum(values) / len(values) if values else None


def _cell(tallies, category):
    a, b, e, n, m = (
        [t[key] for t in tallies] for key in (*((k, category) for k in "abe"), "n", "m")
    )
    cell = {
        "user_count": len(tallies),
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
        cell["p_value"] = 2 * stats.t.sf(abs(math.log(output / base)) / error, met - 1)
    return cell
