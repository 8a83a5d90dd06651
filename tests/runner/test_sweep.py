import json
import re
import signal
import subprocess
from pathlib import Path

import pytest

from worthasking.paths import ROOT
from worthasking.runner import records
from worthasking.runner.cli import main
from worthasking.runner.jobs import Notebook
from worthasking.runner.sweep import read_grid

SQUARES = "n,square,code\n1,1,007\n2,4,007\n3,9,007\n"


def sweep(line=""):
    main(["sweep", "tiny.ipynb", "grid.yaml", *line.split()])


def held_from(n):
    """A cell that notes its kernel in kernels/, then from this n on waits while `hold` exists."""
    here = Path.cwd()
    (here / "kernels").mkdir()
    (here / "hold").touch()
    return (
        f"Path({str(here)!r}, 'kernels', f'{{n}}-{{os.getpid()}}').touch()\n"
        f"while n >= {n} and Path({str(here)!r}, 'hold').exists(): time.sleep(0.05)"
    )


def kernels(n):
    return [int(path.name.split("-")[1]) for path in Path("kernels").glob(f"{n}-*")]


def test_a_failed_run_is_listed_and_the_others_are_gathered(make_notebook, capsys):
    Path("grid.yaml").write_text("n: [1, 2, 3, 3.0]")
    make_notebook(
        "if n == 2 and not Path('mended').exists(): raise KeyError('two')",
        "(results / 'cores.csv').write_text('n\\n' + os.environ['LOKY_MAX_CPU_COUNT'])",
    )
    with pytest.raises(SystemExit, match=r"n=2_\w+: KeyError in cell 5: 'two'"):
        sweep("--jobs 64")
    (out,) = Path("runs").iterdir()
    assert (out / "square.csv").read_text() == "n,square,code\n1,1,007\n3,9,007\n"
    assert (out / "cores.csv").read_text().startswith("parameter_n,n\n1,")
    assert "KeyError" in (out / "sweep_runs.csv").read_text()
    assert len(list(out.glob("*/tiny.ipynb"))) == 3
    Path("mended").touch()
    sweep("--html")
    assert "1 run, 2 already done, 0 failed" in capsys.readouterr().out
    assert (out / "square.csv").read_text() == SQUARES
    assert len(list(out.glob("*/tiny.html"))) == 3


def test_no_change_is_answered_from_an_old_result(make_notebook, monkeypatch, capsys):
    def is_run(line=""):
        sweep(f"--out out -p data rows.csv {line}")
        return capsys.readouterr().out.startswith("1 run")

    Path("grid.yaml").write_text("n: 2")
    Path("rows.csv").write_text("a")
    make_notebook()
    assert is_run()
    assert not is_run()
    Path("rows.csv").write_text("b")
    assert is_run()
    make_notebook("pass")
    assert is_run()
    next(Path("out").glob("*/tiny/square.csv")).unlink()
    assert is_run()
    changed = records.installation() | {"library": "edited"}
    monkeypatch.setattr(records, "installation", lambda: changed)
    assert is_run()
    assert is_run("--quick")
    assert not is_run()


@pytest.mark.parametrize(
    ("grid", "message"),
    [
        ("n: [1, 2, 0]", "n should be greater"),
        ("m: [1]", "unknown parameter m"),
        ("n: []", "at least one value"),
        ("n: [1]\nn: [2]", "list n once"),
        ("n: [1", "not valid YAML"),
        ("- 1", "should give each parameter"),
        ("quick: [true]", "both in"),
        ("\n".join(f"p{i}: [1, 2]" for i in range(40)), "the limit is 10,000"),
    ],
)
def test_the_whole_grid_is_checked_first(make_notebook, grid, message):
    make_notebook()
    Path("grid.yaml").write_text(grid)
    with pytest.raises(SystemExit, match=message):
        sweep("--quick --out out")
    assert not Path("out").exists()


@pytest.mark.parametrize("grid", sorted((ROOT / "examples").glob("*.yaml")), ids=lambda p: p.stem)
def test_the_example_grids_fit_their_notebooks(grid):
    jobs = [Notebook(grid.stem).job(values) for values in read_grid(grid)]
    assert len({str(job.given) for job in jobs}) == len(jobs) > 1


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_a_stopped_sweep_leaves_no_kernel_and_resumes(
    make_notebook, launch_command, wait_until, has_ended, stop
):
    Path("grid.yaml").write_text("n: [1, 2, 3]")
    make_notebook(held_from(2))
    process = launch_command("sweep tiny.ipynb grid.yaml --out out --jobs 2")
    wait_until(lambda: kernels(2) and kernels(3) and list(Path("out").glob("n=1*/tiny.ipynb")))
    process.send_signal(stop)
    assert process.wait() == (130 if stop == signal.SIGINT else -9)
    wait_until(lambda: all(map(has_ended, kernels(2) + kernels(3))))
    assert "Traceback" not in process.stderr.read()
    Path("hold").unlink()
    sweep("--out out")
    assert [len(kernels(n)) for n in (1, 2, 3)] == [1, 2, 2]
    assert Path("out/square.csv").read_text() == SQUARES


@pytest.fixture
def cluster(launch, wait_until, tmp_path_factory):
    """A scheduler's address and its two workers, each in a folder of its own."""

    def dask(*arguments):
        options = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
        folder = tmp_path_factory.mktemp("dask")
        return launch("-m", "dask", *arguments, *options, cwd=folder, stderr=subprocess.DEVNULL)

    file = Path("scheduler.json").absolute()
    dask("scheduler", "--port", "0", "--scheduler-file", file)
    text = wait_until(lambda: file.exists() and re.search(r"tcp://[\d.:]+(?=\")", file.read_text()))
    return text[0], [dask("worker", text[0], "--nthreads", "1", "--no-nanny") for _ in range(2)]


def test_a_cluster_that_loses_a_worker_gives_the_serial_results(
    make_notebook, cluster, launch_command, wait_until, has_ended
):
    address, workers = cluster
    Path("grid.yaml").write_text("n: [1, 2, 3]\ndata: [rows.csv]")
    Path("rows.csv").write_text("word\nété\n")
    make_notebook(
        held_from(1),
        "(results / 'copy.csv').write_bytes(Path(data).read_bytes())",
        f"(results / 'shares_folder.txt').write_text(str(data.startswith({str(Path.cwd())!r})))",
    )
    command = f"sweep tiny.ipynb grid.yaml --out out --scheduler {address}"

    process = launch_command(command)
    wait_until(lambda: len(kernels("*")) == 2)
    process.send_signal(signal.SIGINT)
    assert process.wait() == 130
    wait_until(lambda: all(map(has_ended, kernels("*"))))

    process = launch_command(command)
    wait_until(lambda: len(kernels("*")) == 4)
    workers[0].kill()
    Path("hold").unlink()
    assert process.wait() == 0, process.stderr.read()
    assert len(kernels("*")) == 6
    assert {path.read_text() for path in Path("out").rglob("shares_folder.txt")} == {"False"}
    saved = Notebook(str(next(Path("out").glob("*/tiny.ipynb"))))
    assert saved.job({}).inputs == {"data": str(Path("rows.csv").absolute())}
    assert "numpy" in json.loads(next(Path("out").rglob("run.json")).read_text())["ran_with"]

    sweep("--out serial --jobs 1")
    for name in ("square.csv", "copy.csv", "sweep_runs.csv"):
        assert Path("out", name).read_bytes() == Path("serial", name).read_bytes()


def test_a_missing_grid_is_named(make_notebook):
    make_notebook()
    with pytest.raises(SystemExit, match=r"^worthasking: grid\.yaml: No such file"):
        sweep()
