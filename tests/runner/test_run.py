import json
import re
import signal
import subprocess
import sys
from hashlib import sha256
from pathlib import Path

import nbformat
import pytest

from worthasking.paths import FIGURES, NOTEBOOKS
from worthasking.runner import execute
from worthasking.runner.cli import main
from worthasking.runner.jobs import Notebook, shipped


def run(line):
    main(["run", *line.split()])


def test_a_run_saves_notebook_results_record_and_report(make_notebook, capsys):
    Path("rows.csv").write_text("a\n1\n")
    make_notebook(
        "from IPython.display import Markdown\n"
        "Markdown(f'**Read** ` <b>{Path(data).is_absolute()}</b> ` into {results}')",
        "from worthasking.parallel import progress\n"
        "for _ in progress(range(3), 'slow work'): time.sleep(0.6)",
    )
    run("tiny.ipynb --quick -p n 1e1 -p data rows.csv --html")
    (folder,) = Path("runs").iterdir()
    assert (folder / "tiny/square.csv").read_text() == "square,code\n100,007\n"
    record = json.loads((folder / "tiny/run.json").read_text())
    data = str(Path("rows.csv").absolute())
    assert record["parameters"] == {"n": 10, "data": data, "quick": True}
    assert record["inputs"] == {data: sha256(b"a\n1\n").hexdigest()}
    assert {"python", "worthasking", "numpy", "papermill"} <= record["versions"].keys()
    terminal = capsys.readouterr()
    assert "Read <b>True</b> into tiny\n" in terminal.out
    assert "slow work" in terminal.err
    page = (folder / "tiny.html").read_text()
    assert "<msup>" in page
    assert "&lt;b&gt;True" in page
    assert not re.search(r"<script|<link|src=.http|write_text|slow work", page)


def test_a_reused_folder_loses_stale_results_and_keeps_the_users_files(make_notebook):
    make_notebook("(results / f'only{n}.csv').write_text('x')")
    run("tiny.ipynb --out out")
    Path("out/tiny/notes.txt").write_text("mine")
    Path("out/tiny/only4.csv").write_text("mine too")
    Path("out/tiny.ipynb").write_text("edited")
    run("tiny.ipynb -p n 4 --out out")
    assert not Path("out/tiny/only3.csv").exists()
    assert Path("out/tiny/only4.csv").read_text() == "x"
    assert Path("out/tiny/only4.kept1.csv").read_text() == "mine too"
    assert Path("out/tiny/notes.txt").read_text() == "mine"
    assert Path("out/tiny.kept1.ipynb").read_text() == "edited"
    with pytest.raises(SystemExit, match="would replace"):
        run("tiny.ipynb -p data out/tiny/square.csv --out out")
    assert Notebook("out/tiny.ipynb").job({"quick": "true"}).given == {"n": 4, "quick": True}


@pytest.mark.parametrize(
    ("source", "message"),
    [("1 / 0", "ZeroDivisionError in cell 4: division by zero"), ("os._exit(1)", "kernel died")],
)
def test_a_failure_is_short_and_keeps_the_notebook(make_notebook, source, message):
    make_notebook(source)
    with pytest.raises(SystemExit, match=message) as stop:
        run("tiny.ipynb --out out")
    assert len(stop.value.code.splitlines()) == 2
    assert source in [cell.source for cell in nbformat.read("out/tiny.ipynb", 4).cells]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("tiny.ipynb -p dato x", "unknown parameter dato: did you mean data"),
        ("tiny.ipynb -p n 0", "n should be greater than or equal to 1"),
        ("tiny.ipynb -p data nowhere.csv", "data should be a file"),
        ("tiny.ipynb --out .", "would replace"),
        ("tiny.ipynb tiny.ipynb", "same name"),
        ("tiny.ipynb batch_sise", "did you mean batch_size"),
        ("broken.ipynb", "not a Jupyter notebook"),
        (f"tiny.ipynb {__file__}", "write -p data"),
        (f"tiny.ipynb --out {FIGURES}", "only `make` writes"),
        (f"tiny.ipynb --out {NOTEBOOKS}/new", "only `make` writes"),
    ],
)
def test_bad_requests_are_refused_before_anything_runs(make_notebook, line, message):
    make_notebook()
    Path("broken.ipynb").write_text("[]")
    with pytest.raises(SystemExit, match=message):
        run(line)
    assert sorted(path.name for path in Path().iterdir()) == ["broken.ipynb", "tiny.ipynb"]


def test_the_kernel_is_this_interpreter_on_loopback_and_is_retried(make_notebook, monkeypatch):
    Path("kernels/python3").mkdir(parents=True)
    rival = {"argv": ["false"], "display_name": "rival", "language": "python"}
    Path("kernels/python3/kernel.json").write_text(json.dumps(rival))
    monkeypatch.setenv("JUPYTER_PATH", str(Path.cwd()))
    commands = [[sys.executable, "-c", "raise SystemExit(1)"]]
    real = execute.KernelManager.format_kernel_cmd
    monkeypatch.setattr(
        execute.KernelManager,
        "format_kernel_cmd",
        lambda *arguments, **options: commands.pop() if commands else real(*arguments, **options),
    )
    make_notebook(
        f"import sys, psutil\nassert sys.executable == {sys.executable!r}\n"
        "assert {c.laddr.ip for c in psutil.Process().net_connections()} == {'127.0.0.1'}"
    )
    run("tiny.ipynb --out out")
    assert not commands
    assert Path("out/tiny/square.csv").exists()


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupted_run_ends_its_kernel_and_saves_nothing(
    make_notebook, launch_command, wait_until, has_ended, stop
):
    make_notebook("Path(f'{os.getpid()}.pid').touch(); time.sleep(120)")
    process = launch_command("run tiny.ipynb --out out")
    (kernel,) = wait_until(lambda: list(Path().glob("*.pid")))
    process.send_signal(stop)
    assert (process.wait(), process.stderr.read().strip()) == (130, "worthasking: interrupted")
    assert has_ended(int(kernel.stem))
    assert not list(Path("out").iterdir())


def test_a_notebook_without_types_takes_python_values(make_notebook):
    make_notebook(parameters="n = 3\nname = 'x'\nflag = True\nhome = Path('.')")
    job = Notebook("tiny.ipynb").job({"n": "[1, 2.5]", "name": "007", "flag": "false"})
    assert job.given == {"n": [1, 2.5], "name": "007", "flag": False}


def test_list_reads_the_notebooks(make_notebook, capsys):
    make_notebook()
    main(["list", "tiny.ipynb"])
    assert "n: Count = 3 (with --quick: 2)\n    a number\n" in capsys.readouterr().out
    main(["list"])
    lines = capsys.readouterr().out.splitlines()
    assert [line.split()[0] for line in lines] == [path.stem for path in shipped()]


def test_help_imports_nothing_heavy():
    code = "import sys, worthasking.runner.cli; print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"pandas", "papermill", "pydantic", "numpy"} & set(modules)
