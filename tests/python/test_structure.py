"""The shape that docs/architecture.md describes."""

import ast
import re
from graphlib import TopologicalSorter

from bias_audit.inprocess.project import Project
from bias_audit.inprocess.templates import Templates
from support.builds import ROOT

PROJECT = Project(ROOT)
FOLDERS = [
    "seeds",
    "models/staging",
    "models/prepare",
    "models/prepare/validation",
    "models/study",
    "models/core",
    "models/variants",
    "models/marts/measures",
    "models/marts/inputs",
    "models/marts/quality",
    "models/marts/disparity",
    "models/marts/searches",
    "models/checks",
    "models/monitoring",
    "models/study/marts/training",
    "models/study/marts/mitigation",
    "models/study/marts/simulation",
    "models/study/marts/paper",
]


def folder_of(model):
    return PROJECT.files[model].parent.relative_to(ROOT).as_posix()


def models_in(*folders):
    return {
        name: path.read_text(encoding="utf-8")
        for name, path in PROJECT.files.items()
        if folder_of(name).startswith(folders)
    }


def parents_of(text):
    return set(re.findall(r"""ref\(['"]bias_audit['"], ['"](\w+)['"]\)""", text))


def test_no_folder_reads_a_later_one(demo):
    nodes = demo.manifest["nodes"]
    edges = [
        (node["name"], nodes[parent]["name"])
        for node in nodes.values()
        if node["resource_type"] == "model"
        for parent in node["depends_on"]["nodes"]
    ]
    assert {model for model, _ in edges} >= models_in("models/core").keys()
    # A shrunken input is a fact about earlier runs, and so is a finding that is still open.
    assert {
        (model, parent)
        for model, parent in edges
        if FOLDERS.index(folder_of(parent)) > FOLDERS.index(folder_of(model))
    } == {
        ("check_audit__input_shrank", "int_audit__shrinkage"),
        ("check_audit__moved_share", "int_audit__last_results"),
    }


def test_one_model_applies_the_acceptances_and_the_rule_and_no_check_knows_of_them():
    models = models_in("models")
    assert {name for name, text in models.items() if "matching_entries(" in text} == {
        "int_audit__judged"
    }
    assert {name for name, text in models.items() if "settings.require_evidence" in text} == {
        "int_audit__earlier_runs",
        "int_audit__judged",
    }
    for name, text in models_in("models/checks").items():
        assert not re.search(r"fail_on|first_run|confirm_runs|stg_audit__accepted", text), name
    assert parents_of(models["gate"]) == {"int_audit__judged"}


def test_the_core_knows_nothing_of_the_study():
    core = models_in("models/core") | {
        file.name: file.read_text(encoding="utf-8") for file in ROOT.glob("macros/estimator/*.sql")
    }
    assert {"int_audit__estimates", "sums.sql"} < core.keys()
    for name, text in core.items():
        assert not re.search(r"(?i)fold|seed|\brole|re-?rank|trial|sweep", text), name


def test_the_audited_number_rests_on_no_variant_check_or_mart(demo):
    nodes, ancestors = demo.manifest["nodes"], set()
    waiting = ["model.bias_audit.int_audit__estimates"]
    while waiting:
        parents = set(nodes[waiting.pop()]["depends_on"].get("nodes", [])) - ancestors
        ancestors |= parents
        waiting += parents
    folders = {folder_of(nodes[own]["name"]) for own in ancestors}
    assert "models/staging" in folders
    assert folders <= set(FOLDERS[: FOLDERS.index("models/core") + 1])


def test_the_estimator_is_called_for_the_audit_and_for_its_variants():
    callers = {name for name, text in models_in("models").items() if " estimates_of(" in text}
    assert callers == {"int_audit__estimates", "int_audit__variant_estimates"}


def test_nothing_computes_with_the_key_of_a_view():
    key = r"(?:\w+\.)?(?:view|parent|cut|history)_key\b"
    for name, text in {**PROJECT.macros, **models_in("models")}.items():
        sql = re.sub(r"(?s)--[^\n]*|{#.*?#}", "", text)
        assert not re.search(rf"{key} [-+*/%] |[-+/%] ?{key}|\w \* {key}|abs\({key}", sql), name


def test_no_mart_asks_for_a_role():
    marts = models_in("models/marts", "models/monitoring", "models/study/marts")
    assert [name for name, text in marts.items() if re.search(r"\brole\b", text)] == []


def test_every_engine_spells_the_same_things_and_nothing_else_asks_which_it_is():
    macros = Templates(PROJECT.macros)
    engines = [macros[f"{file.stem}_engine"]() for file in ROOT.glob("macros/engines/*.sql")]
    assert len(engines) == 3
    assert all(engine.keys() == engines[0].keys() for engine in engines)
    for name, text in {**PROJECT.macros, **models_in("models")}.items():
        assert not re.search(r"target\.type\s*(==|!=|in |not in |\]|,)", text), name


REPORTS = ["read", "text", "summary", "charts", "page"]


def test_imports_go_one_way_in_the_reports():
    imports = {}
    for file in ROOT.glob("reports/*/*.py"):
        own = imports[file.parent.name, file.stem] = set()
        for node in ast.walk(ast.parse(file.read_text(encoding="utf-8"))):
            if isinstance(node, ast.ImportFrom) and node.level in (1, 2):
                path = [file.parent.name] * (node.level == 1) + re.findall(
                    r"\w+", node.module or ""
                )
                own |= {(*path, name.name)[:2] for name in node.names}
    assert {folder for folder, _ in imports} == set(REPORTS)
    assert ("read", "data") in imports["page", "experiment"]
    for (folder, module), others in imports.items():
        assert all(REPORTS.index(other) <= REPORTS.index(folder) for other, _ in others), module
    TopologicalSorter(imports).prepare()  # It raises on a cycle within a folder.
