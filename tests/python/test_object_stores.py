"""Inputs at s3:// addresses, on a stand-in server that runs on this machine."""

import gzip
import io
import logging
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import bias_audit
import boto3
import pandas as pd
import pytest
import yaml
from bias_audit import AuditError
from bias_audit.ingest import stores
from bias_audit.ingest.finding import find_files
from bias_audit.ingest.request import Request
from bias_audit.inprocess.warehouse import Warehouse
from moto.server import ThreadedMotoServer
from support import release
from support.cases import TABLE_FORMATS
from support.compare import assert_same_rows
from support.refreshes import command

pytestmark = pytest.mark.integration

SECRET = "kept-out-of-files-7731"
NAMES = ("interactions", "items", "served_lists", "users")


@pytest.fixture(scope="module")
def server():
    logging.getLogger("werkzeug").setLevel(logging.ERROR)
    server = ThreadedMotoServer("127.0.0.1", 0, verbose=False)
    server.start()
    yield f"http://127.0.0.1:{server.get_host_and_port()[1]}"
    server.stop()


@pytest.fixture(autouse=True)
def put(server, monkeypatch):
    """With these set, no client looks anywhere else for a region or a key."""
    for name, value in {
        "AWS_ENDPOINT_URL_S3": server,
        "AWS_ACCESS_KEY_ID": "auditor",
        "AWS_SECRET_ACCESS_KEY": SECRET,
        "AWS_DEFAULT_REGION": "us-east-1",
        "AWS_EC2_METADATA_DISABLED": "true",
        "no_proxy": "127.0.0.1",
    }.items():
        monkeypatch.setenv(name, value)
    client = boto3.client("s3", endpoint_url=server)
    client.create_bucket(Bucket="logs")
    yield lambda key, body: client.put_object(Bucket="logs", Key=key, Body=body)
    for entry in client.list_objects_v2(Bucket="logs").get("Contents", []):
        client.delete_object(Bucket="logs", Key=entry["Key"])


@pytest.fixture
def shop(put, tmp_path):
    """The same inputs on disk and in the store, where they are packed, split and partitioned."""
    release.serve(tmp_path, {"live": 0.8, "fair": 0.5})
    files = {name: tmp_path / f"{name}.csv" for name in NAMES}
    put("shop/my items #1.csv", files["items"].read_bytes())
    put("shop/users.csv.gz", gzip.compress(files["users"].read_bytes()))
    events = pd.read_csv(files["interactions"])
    for part in range(12):
        put(f"shop/events/{part}.csv", events[part::12].to_csv(index=False))
    for name, rows in pd.read_csv(files["served_lists"]).groupby("algorithm"):
        rows.drop(columns="algorithm").to_parquet(body := io.BytesIO())
        put(f"shop/lists/algorithm={name}/part.parquet", body.getvalue())
    put("shop/lists/_temporary/part.parquet", b"half written")
    put("shop/lists/_SUCCESS", b"")
    put("shop/lists", b"")
    put("shop/lists/algorithm=live_$folder$", b"")
    keys = ("events/*.csv", "my items #1.csv", "lists/", "users.csv.gz")
    return files, {name: f"s3://logs/shop/{key}" for name, key in zip(NAMES, keys, strict=True)}


def test_files_in_a_store_give_the_audit_that_they_give_on_disk(shop):
    on_disk, stored = (bias_audit.audit(**inputs, groups=["plan"]) for inputs in shop)
    assert_same_rows(on_disk.bias_disparity, stored.bias_disparity, "bias_disparity")
    assert stored.query("select count(*) > 0 as found from recommendations").found[0]


def test_a_project_fetches_only_what_changed_and_keeps_no_secret(shop, put, tmp_path, monkeypatch):
    flags = [f"--{name.replace('_', '-')}={address}" for name, address in shop[1].items()]
    printed = command("check", *flags, "--write-project", "p", cwd=tmp_path, expect=1)
    inputs = yaml.safe_load((tmp_path / "p" / "dbt_project.yml").read_bytes())["vars"][
        "audit_inputs"
    ]
    assert {name: entry["path"] for name, entry in inputs.items()} == shop[1]
    fetched, fetch = [], stores.Bucket.fetch
    monkeypatch.setattr(stores.Bucket, "fetch", lambda *a: fetched.append(a[1].name) or fetch(*a))
    printed += command("refresh", tmp_path / "p", expect=1)
    assert len(fetched) == 16
    put("shop/my items #1.csv", shop[0]["items"].read_bytes() + b"new,A\n")
    printed += command("refresh", tmp_path / "p", expect=1)
    assert fetched[16:] == ["my items #1.csv"]
    assert len(list((tmp_path / "p" / "output" / "work" / "copies").iterdir())) == 16
    files = [path for path in (tmp_path / "p" / "output").rglob("*") if path.is_file()]
    assert SECRET not in printed and not any(SECRET.encode() in path.read_bytes() for path in files)


def test_a_file_that_changes_during_the_run_stops_it(shop, put, monkeypatch):
    def build(warehouse, name, build=Warehouse.build):
        if name == "gate":  # To the same size, and perhaps within the second.
            put("shop/my items #1.csv", shop[0]["items"].read_bytes().replace(b",A", b",C"))
        build(warehouse, name)

    monkeypatch.setattr(Warehouse, "build", build)
    with pytest.raises(AuditError, match=r"^s3://logs/shop/my items #1.csv changed while"):
        bias_audit.audit(**shop[1])


@pytest.mark.parametrize(
    ("address", "message"),
    [
        ("s3://logs/none.csv", "is 's3://logs/none.csv', but the store has no such file"),
        ("s3://none/a.csv", "the store has no such file"),
        ("s3://logs/bad.csv", "^s3://logs/bad.csv, line 2: rank is 'first'"),
        ("s3://logs/bad.parquet", "^s3://logs/bad.parquet is a damaged Parquet file"),
        ("s3://logs/doubled/", "has two slashes in a row"),
        ("abfs://logs/a.csv", "names no storage account. Write abfss://CONTAINER@ACCOUNT"),
        ("s3://*/a.csv", "names no single bucket"),
        ("ftp://127.0.0.1/a.csv", "ftp://, which is no object store"),
        (f"s3://auditor:{SECRET}/x@logs/a.csv", "an address with a password or a query"),
        (f"s3://logs/a.csv?X-Amz-Signature={SECRET}", "an address with a password or a query"),
    ],
)
def test_a_mistake_names_the_address_and_never_a_secret(shop, put, address, message):
    put("bad.csv", b"user_id,item_id,rank\n1,A1,first\n")
    put("doubled//day/a.csv", b"x")
    put("bad.parquet", b"PAR1 and no more")
    with pytest.raises(AuditError, match=message) as error:
        bias_audit.audit(**{**shop[0], "served_lists": address})
    assert SECRET not in str(error.value)


def test_a_store_that_refuses_is_named_with_the_fix(shop, monkeypatch):
    class Refusing(BaseHTTPRequestHandler):
        def do_HEAD(self):
            self.send_error(403)

        do_GET = do_HEAD

    with HTTPServer(("127.0.0.1", 0), Refusing) as refusing:
        threading.Thread(target=refusing.serve_forever, daemon=True).start()
        monkeypatch.setenv("AWS_ENDPOINT_URL_S3", f"http://127.0.0.1:{refusing.server_port}")
        with pytest.raises(
            AuditError, match=r"Cannot read s3://logs/shop/.*ACCESS_DENIED.*credentials"
        ):
            bias_audit.audit(**shop[1])
        refusing.shutdown()


@pytest.mark.parametrize(
    "pattern",
    ["", "a", "a/*.csv", "*/*", "**", "**/*.csv", "a/**/2.csv", "?/[12].csv", "*/.*", "a/b/**"],
)
def test_a_pattern_finds_what_it_finds_on_disk(put, tmp_path, pattern):
    for name in (
        "1.csv",
        "a/1.csv",
        "a/.2.csv",
        "a/b/2.csv",
        "a/b/c/3.tsv",
        "a/.h/4.csv",
        "ab/1.csv",
        "_t/5.csv",
    ):
        put(f"tree/{name}", b"x")
        (tmp_path / "tree" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "tree" / name).touch()

    def found(root):
        try:
            files = find_files(Request("users", {"path": f"{root}/tree/{pattern}"}, []))
        except AuditError:
            return None
        return sorted(str(file).removeprefix(root) for file in files)

    assert found("s3://logs") == found(str(tmp_path))


def test_a_pattern_lists_only_the_folders_that_it_can_match(put, monkeypatch):
    for day in ("2026-11-30", "2026-12-01", "2026-12-02"):
        put(f"orders/day={day}/part-0-tid-1-a.parquet", b"x")
        put(f"orders/day={day}/part-0-tid-2-a.parquet", b"x")
        put(f"orders/day={day}/_started_2", b"")
    seen, infos = [], stores.Bucket._infos

    def noting(*arguments, **options):
        seen.extend(found := infos(*arguments, **options))
        return found

    monkeypatch.setattr(stores.Bucket, "_infos", noting)
    for pattern in ("day=2026-12-*/*.parquet", "day=2026-12-*"):
        assert find_files(Request("users", {"path": f"s3://logs/orders/{pattern}"}, [])) == [
            f"s3://logs/orders/day=2026-12-0{day}/part-0-tid-1-a.parquet" for day in (1, 2)
        ]
    assert sorted(info.path.split("/")[2] for info in seen if info.is_file) == [
        *["day=2026-12-01"] * 6,
        *["day=2026-12-02"] * 6,
    ]


@pytest.mark.parametrize(("log", "folder", "name"), TABLE_FORMATS)
def test_a_table_with_deleted_rows_is_refused_there_too(put, log, folder, name):
    key = f"table/{folder}/part.parquet".replace("/./", "/")
    put(key, b"x")
    request = Request("users", {"path": f"s3://logs/{key}"}, [])
    assert find_files(request) == [f"s3://logs/{key}"]
    put(f"table/{log}", b"x")
    with pytest.raises(AuditError, match=f"the {name} table s3://logs/table"):
        find_files(request)


def test_nothing_is_written_to_a_folder_named_like_an_address(shop, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    result = bias_audit.audit(**shop[0])
    for action in (result.save_report, bias_audit.open, bias_audit.Repair.load):
        with pytest.raises(AuditError, match="Name a path on this machine"):
            action("s3://logs/x")
    assert "Name a path on this machine" in command("init", "s3://logs/x", expect=2)
