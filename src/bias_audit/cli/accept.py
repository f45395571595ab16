"""Records findings and checks of the last published run as accepted."""

import os
import sys
from argparse import Namespace
from collections import Counter
from datetime import UTC, date, datetime, timedelta
from difflib import get_close_matches
from pathlib import Path

from ..database import rows_where
from ..errors import AuditError
from ..labels import label_key
from ..publishing.acceptances import FILE, add_acceptances, read_acceptances
from ..publishing.history import open_published, published_path, reading
from ..reports.read.data import CELL, GROUP, SEARCH_CHECKS, Audit, Marts, Row, cell_of, fetch
from ..reports.read.sizes import size_of
from ..reports.text.wording import counted
from ..settings.checks import CHECKS
from ..terminal import printable, say


def accept(options: Namespace, folder: Path) -> None:
    wanted = {key: value for key in CELL if (value := getattr(options, key)) is not None}
    wanted |= {"story_id": options.story} if options.story else {}
    wanted = {"check": options.check, **wanted} if options.check else wanted
    if bool(wanted) == options.all:
        raise AuditError(
            "Say what to accept: --story ID, a result such as --category NAME, --check NAME, or --all."
        )
    if options.check and (options.category or options.story):
        raise AuditError("A check has no category or problem. Remove that flag, or remove --check.")
    if not options.reason.strip():
        raise AuditError("--reason is empty. Say why the findings are acceptable.")
    expires = _expiry(options.expires)
    os.chdir(folder)
    with reading(path := published_path()), open_published(path) as published:
        audit = Audit.read(Marts.of(published))
        rows = [row for row in audit.findings if row["status"] != "resolved"]
        members = {cell_of(row): row for row in _members(audit)}
        worse = [members.get(cell_of(row), {}) | row for row in audit.regressions]
        rows = list({cell_of(row): row for row in [*worse, *rows]}.values())
        # A caveat or a want of evidence is no part of a baseline, so it is accepted only by name.
        checks = audit.checks if options.check else audit.measured_checks() if options.all else []
        if options.story:
            checks = _searches_of(audit, options.story)
        rows += [
            {**row, "check": row["check_name"]} for row in checks if row["status"] != "resolved"
        ]
        rows = [{**row, "entry": _entry(audit, row)} for row in _matching(rows, wanted)]
    entries = read_acceptances()
    if options.all:  # Those that are accepted keep their own reason and expiry.
        today = str(datetime.now(UTC).date())
        rows = [
            row for row in rows if not row.get("is_accepted") and _last_day(row, entries) < today
        ]
    longer = sum(_last_day(row, entries) > str(expires) for row in rows)
    if rows:
        add_acceptances(
            [{**row["entry"], "reason": options.reason, "expires": expires} for row in rows]
        )
    kinds = Counter("check" if "check" in row else "finding" for row in rows)
    accepted = " and ".join(counted(count, kind) for kind, count in kinds.items())
    done = f"Accepted {accepted} until {expires}. Commit {folder / FILE}, and refresh."
    if longer:
        done += f" An earlier entry accepts {longer} of them for longer, until you remove it from that file."
    say(done if rows else "There is no finding to accept.", sys.stdout)


def _members(audit: Audit) -> list[Row]:
    return fetch(rows_where(audit.marts["audit_story_history"], run_id=audit.run["run_id"]))


def _searches_of(audit: Audit, story_id: str) -> list[Row]:
    """The checks that a problem's hidden splits and changes raise. A split's is for its whole attribute."""
    places = {
        (*cell_of(row)[:3], "all" if row["found_as"] == "hidden_split" else row["user_group"])
        for row in _members(audit)
        if row["story_id"] == story_id
    }
    return [
        row | {"story_id": story_id}
        for row in audit.checks
        if row["check_name"] in SEARCH_CHECKS and tuple(row[key] for key in GROUP) in places
    ]


def _last_day(row: Row, entries: list[Row]) -> str:
    """Until when the file accepts this, if at all. It may have entries that the last run did not see."""
    own = row["entry"]
    sizes = [own.get("excess"), *([] if row.get("has_outgrown_acceptance") else [None])]
    days = (
        entry["expires"][:10]
        for entry in entries
        if entry.get("check") == own.get("check")
        and entry.get("excess") in sizes
        and all(
            label_key(entry[key]) == label_key(own.get(key, "")) for key in CELL if key in entry
        )
    )
    return max(days, default="")


def _matching(rows: list[Row], wanted: dict[str, str]) -> list[Row]:
    for key, value in wanted.items():
        known = sorted({row[key] for row in rows if row.get(key)})
        rows = [row for row in rows if label_key(row.get(key) or "") == label_key(value)]
        if not rows:
            near = "".join(
                f'Did you mean "{name}"? ' for name in get_close_matches(value, known, 1)
            )
            choices = printable(", ".join(known[:25])) or "(nothing)"
            kind = "check" if "check" in wanted else "finding"
            label = "name" if key == "check" else key
            raise AuditError(
                f'No open {kind} has the {label} "{value}". {near}Choose from: {choices}.'
            )
    return rows


def _entry(audit: Audit, row: Row) -> Row:
    keys = ("check", *CHECKS[row["check"]].keys) if "check" in row else CELL
    return {**{key: row[key] for key in keys}, **size_of(audit, row)}


def _expiry(text: str) -> date:
    today = datetime.now(UTC).date()
    try:
        day = today + timedelta(int(text[:-1])) if text.endswith("d") else date.fromisoformat(text)
    except (ValueError, OverflowError):
        raise AuditError(
            f"--expires is {text!r}. Write a date such as {today}, or days such as 30d."
        ) from None
    if day < today:
        raise AuditError(f"--expires is {day}, which has passed. Give a later date.")
    return day
