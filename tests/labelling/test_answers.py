import errno
import os
import resource
import subprocess
from pathlib import Path
from tempfile import mkdtemp

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from worthasking.labelling.answers import Answers, Line

# Says each key only after `add` has returned, as the widget shows the next row.
WRITER = """import sys
from pathlib import Path
from worthasking.labelling.answers import Answers, Line
answers = Answers(Path(sys.argv[1]))
print("ready", flush=True)
input()
for number in range(int(sys.argv[3])):
    answers.add([Line(key := f"{sys.argv[2]}{number}", "spam", "answer", "test")])
    print(key, flush=True)"""


@pytest.fixture
def path(tmp_path):
    return tmp_path / "answers.csv"


@pytest.fixture
def writers(launch, path):
    def start(names, n_lines):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        processes = [launch("-c", WRITER, path, name, str(n_lines), **pipes) for name in names]
        assert all(process.stdout.readline() == "ready\n" for process in processes)
        for process in processes:
            print(file=process.stdin, flush=True)
        return processes

    return start


def test_acknowledged_answers_survive_kill_9(writers, path):
    acknowledged = []
    for process in writers("abc", 5_000):  # each dies at some point of a write, or of its wait
        acknowledged += [process.stdout.readline().strip() for _ in range(5)]
        process.kill()
        acknowledged += process.stdout.read().split()
    Answers(path).add([Line("later", "ham", "answer", "test")])  # no lock is left behind
    assert len(acknowledged) >= 15
    assert {*acknowledged, "later"} <= Answers(path).standing().keys()


def test_two_processes_lose_none_of_each_others_answers(writers, path):
    assert [process.wait() for process in writers("ab", 40)] == [0, 0]
    assert Answers(path).standing().keys() == {f"{w}{n}" for w in "ab" for n in range(40)}


@pytest.mark.parametrize("is_noticed_late", [False, True])
def test_a_full_disk_refuses_the_new_answer_and_keeps_the_old(path, is_noticed_late):
    def no_space(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    answers, new = Answers(path), Line("r2", "ham", "answer", "test")
    answers.add([Line("r1", "spam", "answer", "test")])
    before, limits = path.read_bytes(), resource.getrlimit(resource.RLIMIT_FSIZE)
    with pytest.raises(OSError), pytest.MonkeyPatch.context() as patch:
        try:
            if is_noticed_late:
                patch.setattr(os, "fsync", no_space)
            else:  # the system stops the write in the middle of the new line
                resource.setrlimit(resource.RLIMIT_FSIZE, (len(before) + 5, limits[1]))
            answers.add([new])
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert path.read_bytes() == before
    assert not list(path.parent.glob("*.draft"))
    answers.add([new])
    assert Answers(path).table()["row_key"].tolist() == ["r1", "r2"]


WORDS = st.text("ab0é=+-@'\",;|.<> ", min_size=1).map(str.strip).filter(bool)


@settings(max_examples=40, deadline=None, derandomize=True, suppress_health_check=list(HealthCheck))
@given(st.lists(st.tuples(WORDS | st.sampled_from(["NA", "007", "Total"]), WORDS), min_size=1))
def test_any_text_comes_back_as_written(tmp_path, texts):
    path = Path(mkdtemp(dir=tmp_path), "answers.csv")
    lines = [Line(f"r{at}", label, "answer", "me", row) for at, (label, row) in enumerate(texts)]
    Answers(path).add(lines)
    assert Answers(path).standing() == {line.row_key: [line] for line in lines}


def test_a_file_resaved_with_semicolons_and_notes_keeps_them(path):
    path.write_text("row_key;label;action;source;time;row;why\nr1;été;;me;;;sure\n", "cp1252")
    Answers(path).add([Line("r2", "ham", "answer", "me")])
    table = Answers(path).table()
    assert table[["label", "why"]].to_numpy().tolist() == [["été", "sure"], ["ham", ""]]


def test_another_kind_of_file_is_never_written_to(data):
    before = data.read_bytes()
    with pytest.raises(ValueError, match="no answers file"):
        Answers(data).add([Line("r1", "spam", "answer", "me")])
    assert data.read_bytes() == before
