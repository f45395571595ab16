"""Tells a file's format by its content, and names those that cannot be read."""

import re
from pathlib import Path
from typing import Literal

from ..errors import AuditError
from .unpacking import open_unpacked

Format = Literal["empty", "text", "workbook", "parquet", "orc", "feather", "arrow_stream"]

_START_BYTES = 1024
# By the pattern that the content starts with. A header such as ORCID is text.
_FORMATS: dict[bytes, Format] = {
    rb"PAR1": "parquet",
    rb"PK\x03\x04": "workbook",
    rb"ORC.*[\x00-\x08]": "orc",
    rb"ARROW1\0|FEA1\0": "feather",
    rb"\xff\xff\xff\xff": "arrow_stream",
    # What writers leave for no rows: nothing, a byte order mark, a blank line, `[]`, `{}` or `""`.
    rb'(\xef\xbb\xbf|\xff\xfe)?\s{0,9}(\[\s?\]|\{\s?\}|"")?\s{0,9}\Z': "empty",
}
_UNREAD = {
    rb"\xd0\xcf\x11\xe0": "an old or locked Excel file",
    rb"Obj\x01": "an Avro file",
    rb"SQLite format 3\0": "a SQLite database",
    rb".{8}DUCK.{1,3}\0": "a DuckDB database",
    rb"\x89HDF": "an HDF5 file",
    rb".{257}ustar[\0 ]": "a tar archive",
}
# Controls that neither text in any encoding nor a delimiter has much of. A cell may hold a few.
_CONTROLS = re.compile(rb"[\x05-\x08\x0e-\x1a]")


def format_of(path: Path, encoding: str | None) -> Format:
    if path.suffix.lower() in (".npz", ".npy", ".pt", ".pth", ".pkl", ".pickle"):
        raise AuditError(
            f"{path} holds Python's arrays or objects, and is no table. Load it in Python, and pass "
            "(user_ids, item_ids) or a sparse matrix to bias_audit.audit(); or save a table as Parquet."
        )
    with open_unpacked(path) as file:
        start = file.read(_START_BYTES)
    for pattern, known in _FORMATS.items():
        if re.match(pattern, start, re.DOTALL):
            return known
    names = [name for pattern, name in _UNREAD.items() if re.match(pattern, start, re.DOTALL)]
    # In UTF-16 and UTF-32, any byte may be part of a letter.
    is_wide = encoding or re.match(rb"\xff\xfe|\xfe\xff|\0\0\xfe\xff|\0?(\0{0,2}[ -~]\0){4}", start)
    if names or (not is_wide and len(_CONTROLS.findall(start)) > len(start) / 50):
        raise AuditError(
            f"{path} is {names[0] if names else 'not text, and in no format that is known'}, so it cannot "
            "be read. Save its table as CSV, xlsx or Parquet."
        )
    return "text"
