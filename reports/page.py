import pyarrow as pa
from ..workspace import work_folder


def stage_report(m):
    (work_folder("staged/report") / "index.html").write_text("x")
    (work_folder("staged") / "findings.json").write_text('{"run_id":"x"}')
    return pa.table({"a": [1]})
