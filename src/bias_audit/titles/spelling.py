"""The ways to write one title, brought to one form."""

import html
import re
import unicodedata

YEAR = r"(1[5-9]\d\d|20\d\d)"
_STATED_YEAR = re.compile(rf"(.*?\S)\s*[(\[]{YEAR}(?:\s*[-–]\s*\d*| film)?[)\]]", re.DOTALL)
_ARTICLES = "the|an?|l[aeo]s?|l|el|il|der|die|das|det|de|une?|un[ao]|eine?|gli|os?"
_LAST_ARTICLE = re.compile(rf"(.+?),\s*({_ARTICLES})'?($|\s*:.*| \(.*)", re.IGNORECASE | re.DOTALL)
_ALIAS = re.compile(r"\s*\((?:a\.?k\.?a\.?\s)?([^()]*)\)", re.IGNORECASE)
_ACCENTS_AND_APOSTROPHES = re.compile("[\u0300-\u036f'’]")
# Marks in the scripts of India, Thailand and Japan are parts of letters, and so is the + of C++.
_WORD = re.compile(r"(?:[^\W_]|[\u0900-\u0e7f\u3099\u309a])+[+#]*")
_ROMAN = {"ii": "2", "iii": "3", "iv": "4", "v": "5", "vi": "6", "vii": "7", "viii": "8", "ix": "9"}
_SPELT = "one two three four five six seven eight nine ten eleven twelve"
_NUMBERS = _ROMAN | {word: str(number) for number, word in enumerate(_SPELT.split(), 1)}


def words_of(name: str, keeps_spelt_numbers: bool = False) -> list[str]:
    """Without case, accents and punctuation, and with II and two as 2."""
    text = name if name.isascii() else unicodedata.normalize("NFKD", name)
    text = _ACCENTS_AND_APOSTROPHES.sub("", html.unescape(text).casefold()).replace("&", " and ")
    numbers = _ROMAN if keeps_spelt_numbers else _NUMBERS
    return [numbers.get(word, word) for word in _WORD.findall(text)]


def without_article(words: list[str]) -> list[str]:
    return words[1:] if words[1:] and words[0] in ("the", "a", "an") else words


def article_first(name: str) -> str:
    """`The Matrix` for `Matrix, The`."""
    match = "," in name and _LAST_ARTICLE.fullmatch(name)
    return f"{match[2]} {match[1]}{match[3]}" if match else name


def names_of(name: str) -> tuple[str, list[str]]:
    """`Seven (Se7en)` is `Seven`, and also `Se7en`."""
    return (_ALIAS.sub("", name) or name, _ALIAS.findall(name)) if "(" in name else (name, [])


def name_and_year(title: str) -> tuple[str, int | None]:
    match = _STATED_YEAR.fullmatch(title)
    return (match[1], int(match[2])) if match else (title, None)


def marks_of(words: list[str]) -> str:
    """What tells a sequel or a size from its siblings, and so is never taken for a typo."""
    last = words[-1] if words and len(words[-1]) == 1 else ""
    return " ".join([*(word for word in words if not word.isalpha()), last])
