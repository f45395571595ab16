"""Writes titles as a language model might."""

import re


def rewritten(title, draw, yearless_share=0.4):
    name, year = re.fullmatch(r"(.*?) ?(\(\d{4}\))", title).groups()
    if draw.random() < 0.7:
        name = re.sub(r"(.+?), (The|An?)( \(.*)?$", r"\2 \1\3", name)
    if draw.random() < 0.5:
        name = re.sub(r"(?<=.) \(.*", "", name)
    if draw.random() < 0.15:
        name = mistyped(name, draw)
    text = f"{name} {year}" if draw.random() >= yearless_share else name
    return draw.choice([str, str, str.lower, str.upper])(text)


def mistyped(name, draw):
    places = [match.start() for match in re.finditer("(?=[a-z]{2})", name)]
    if not places:
        return name
    at, letter = draw.choice(places), draw.choice("aeioulnrst")
    first, second = name[at : at + 2]
    return (
        name[:at]
        + draw.choice([second + first, second, letter + second, first * 2 + second])
        + name[at + 2 :]
    )


def answer(titles, draw):
    mark = draw.choice(["{0}. {1}", "{0}) {1}", "- {1}", "* **{1}**", '{0}. "{1}"'])
    lines = [mark.format(place, title) for place, title in enumerate(titles, 1)]
    return "\n".join(["Here are some films you may like:", "", *lines, "", "Enjoy!"])
