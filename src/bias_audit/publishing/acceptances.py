"""accepted.yml: the findings that a team has accepted, in a file that it commits."""

from pathlib import Path
from typing import Any

import yaml

from ..errors import AuditError
from ..files import replacing
from ..inprocess.preflight import check_acceptances

FILE = Path("accepted.yml")
_HEADER = (
    "# Findings that do not fail the audit. `bias-audit accept` adds to this file; commit it.\n"
)


def read_acceptances(file: Path = FILE) -> list[dict[str, Any]]:
    if not file.exists():
        return []
    try:
        entries = yaml.safe_load(file.read_bytes())
    except (yaml.YAMLError, ValueError) as error:
        raise AuditError(f"{file} is not valid YAML. Mend it here: {error}") from None
    return check_acceptances(entries or [], str(file))


def add_acceptances(entries: list[dict[str, Any]]) -> None:
    """Appends, so that people's comments stay. A file that this would spoil is left as it is."""
    count = len(read_acceptances())
    old = FILE.read_bytes() if FILE.exists() else _HEADER.encode()
    # One by one, or YAML would write their shared date as an anchor, which a file can hold only once.
    lines = "".join(
        yaml.safe_dump(
            [entry], allow_unicode=True, sort_keys=False, default_flow_style=None, width=999
        )
        for entry in entries
    )
    new = old.rstrip(b"\r\n") + b"\n" + lines.encode()
    try:
        is_sound = len(yaml.safe_load(new)) == count + len(entries)
    except yaml.YAMLError:
        is_sound = False
    if not is_sound:
        raise AuditError(
            f"Cannot add to {FILE}. Save it as UTF-8, with a `- ` at the start of each entry's line."
        )
    with replacing(FILE) as partial:
        partial.write_bytes(new)
