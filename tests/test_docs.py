"""The README and the pages under docs/: their examples run, and their links and counts hold."""

import re
import shlex
import shutil

import pandas as pd
import pytest

from worthasking.paths import DATA, ROOT
from worthasking.runner import cli
from worthasking.runner.jobs import PAPERS, Notebook, jobs_for
from worthasking.runner.sweep import read_grid

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```$", page.read_text("utf-8"), re.M | re.S)


@pytest.mark.parametrize("page", [p for p in PAGES if blocks(p, "python")], ids=lambda p: p.name)
def test_the_python_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    exec(compile("\n".join(blocks(page, "python")), page.name, "exec"), {"__name__": "__main__"})


def commands(page):
    lines = re.findall("^worthasking (.*)", "".join(blocks(page, "sh")), re.M)
    return [shlex.split(line, comments=True) for line in lines]


@pytest.fixture
def users_folder(tmp_path, monkeypatch):
    """The files that the pages' commands name."""
    monkeypatch.chdir(tmp_path)
    table = pd.read_csv(DATA / "credit_data.csv", nrows=300).rename(columns={"Status": "queue"})
    table.loc[250:, "queue"] = None
    table.to_csv("tickets.csv", index=False)
    table.to_excel("sample.xlsx", index=False)
    shutil.copy(ROOT / "notebooks" / "02_streams.ipynb", "my_copy.ipynb")
    shutil.copytree(ROOT / "examples", "examples")


@pytest.mark.parametrize("arguments", commands(PAGES[0]), ids=" ".join)
def test_the_readmes_commands_run(arguments, users_folder, capsys):
    cli.main([*arguments, "--quick"])
    assert "Saved" in capsys.readouterr().out


@pytest.mark.parametrize("arguments", [c for p in PAGES[1:] for c in commands(p)], ids=" ".join)
def test_the_other_commands_pass_the_checks_made_before_a_run(arguments, users_folder):
    options = cli._parser().parse_args(arguments)
    names = [options.notebook] if "notebook" in options else options.notebooks or PAPERS
    for values in read_grid(options.grid) if "grid" in options else [{}]:
        assert len(jobs_for(list(map(Notebook, names)), cli._given(options) | values)) == len(names)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_readme_has_the_scorecards_counts():
    summary = pd.read_csv(ROOT / "figures" / "06_what_replicates" / "summary.csv")
    for _, *cells in summary.itertuples(index=False):
        assert f"| {' | '.join(map(str, cells))} |" in PAGES[0].read_text("utf-8")
