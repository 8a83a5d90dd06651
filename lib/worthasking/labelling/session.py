"""A table and its answers: what is known, what to ask next, and what to predict for the rest."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from worthasking.features import Features
from worthasking.labelling.answers import Answers, Line
from worthasking.labelling.keys import content_keys, id_keys
from worthasking.parallel import progress
from worthasking.pool import next_batch, stopping_advice
from worthasking.tables import read_cells
from worthasking.tables.examples import find_column, is_predicted, prepare
from worthasking.tables.labels import NO_ANSWER, spelling

SAMPLE = 20_000  # unlabelled rows looked at in a round, so that a large table is as quick


class State(NamedTuple):
    """What the data file and the answers say together. Rows are given by their position."""

    y: pd.Series  # each row's label, missing where there is none or a conflict is open
    conflicts: dict[int, str]  # the rows that were given different labels, settled or not, and how
    skipped: list[int]
    orphans: list[Line]  # answers whose row is not in the table
    respelt: dict[str, str]  # answers that count as a class spelt otherwise

    @property
    def unsettled(self) -> list[int]:
        """The rows whose conflict is still open."""
        return [row for row in self.conflicts if pd.isna(self.y.iloc[row])]


class Session:
    """Labelling one column of one data file, which is only ever read.

    `label` is the column with the labels known so far, if there is one. The answers are kept beside
    the data file, unless `answers` is another path.

    >>> data = getfixture("tmp_path") / "fruit.csv"
    >>> _ = data.write_text("grams\\n5\\n7\\n150\\n")
    >>> Session(data).record(2, "apple", source="me")
    >>> Session(data).state().y.tolist()
    [nan, nan, 'apple']
    """

    def __init__(
        self,
        data: str | Path,
        label: str | None = None,
        id_column: str | None = None,
        answers: str | Path | None = None,
        classes: Sequence[str] = (),
        leave_out: Sequence[str] = (),
        seed: int = 0,
    ) -> None:
        data, self.seed = Path(data).expanduser().absolute(), seed
        self.cells = cells = read_cells(data)
        if label is None and "label" not in cells.columns.str.casefold():
            cells["label"] = ""
        self.label = find_column(cells, label or "label", "label")
        if is_predicted(cells, self.label).any():
            raise ValueError(f"{data.name} is an export, with predicted labels: name the original")
        ids = [find_column(cells, id_column, "id_column")] if id_column else []
        hidden = [find_column(cells, name, "leave_out") for name in leave_out]
        self.examples = prepare(cells, self.label, [*hidden, *ids])
        self.shown = cells[[*ids, *(c for c in cells if c not in (self.label, *hidden, *ids))]]
        if ids:
            self.keys = id_keys(cells[ids[0]])
        else:
            self.keys = content_keys(cells.drop(columns=self.label), self.examples.y.notna())
        self.declared = list(dict.fromkeys([*classes, *sorted(self.examples.y.dropna().unique())]))
        self.answers = Answers(Path(answers or _answers_beside(data, self.label)).expanduser())
        self.answers.table()  # refuses any other kind of file
        self.sheets: dict[bytes, pd.DataFrame] = {}  # each sheet read so far, by its content

    def line(self, row: int, label: str, action: str, source: str) -> Line:
        """A line of the answers file for the row at a position."""
        start = " / ".join(cell[:60] for cell in self.shown.iloc[row, :8].tolist() if cell)
        return Line(self.keys[row], label, action, source, " ".join(start.split())[:80].strip())

    def record(self, row: int, label: str, source: str, action: str = "answer") -> None:
        """Save one answer, or raise an OSError and leave the file as it was."""
        self.answers.add([self.line(row, label.strip(), action, source)])

    def state(self) -> State:
        """Read the answers again, as another notebook may have added some."""
        standing = self.answers.standing()
        labelled = {
            key: [x for x in lines if self._names_class(x)] for key, lines in standing.items()
        }
        meant = self._meanings(line.label for lines in labelled.values() for line in lines)
        rows = self.keys.get_indexer(pd.Index(list(standing), dtype="str"))
        in_file = self.examples.y.array.take(rows).to_numpy(object, na_value="")
        labels, conflicts, skipped, orphans = {}, {}, [], []
        for row, (key, lines), written in zip(
            rows.tolist(), labelled.items(), in_file, strict=True
        ):
            if row < 0:
                orphans += lines
            elif lines:
                given = [Line(key, written, "answer", "the data file")] * bool(written) + lines
                labels[row] = _verdict(given, meant)
                if len({meant.get(line.label, line.label) for line in given}) > 1:
                    conflicts[row] = "; ".join(f"{x.label} ({x.source})" for x in given)
            elif standing[key] and not written:
                skipped.append(row)
        y = self.examples.y.copy()
        y.iloc[list(labels)] = pd.array(list(labels.values()), dtype="str")
        return State(y, conflicts, skipped, orphans, {a: b for a, b in meant.items() if a != b})

    def _names_class(self, line: Line) -> bool:
        """A question mark on a sheet is a skip, unless it is one of the declared classes."""
        return line.label in self.declared or not re.fullmatch(f"|{NO_ANSWER}", line.label)

    def _meanings(self, labels: Iterable[str]) -> dict[str, str]:
        """The class that each answer means. Spreadsheets turn true into TRUE and 007 into 7."""

        def gist(label: str) -> str:  # in a label as short as a or Aa, the case may matter
            return re.sub(r"^0+(?=\d+$)", "", spelling(label) if len(label) > 2 else label)

        usual: dict[str, str] = {}
        counts = Counter(labels)
        for label in [*self.declared, *dict(counts.most_common())]:
            usual.setdefault(gist(label), label)
        return {label: label if label in self.declared else usual[gist(label)] for label in counts}

    def classes(self, state: State) -> list[str]:
        """The classes that were named or met so far."""
        return list(dict.fromkeys([*self.declared, *sorted(state.y.dropna().unique())]))

    def next_rows(self, state: State, size: int, but: Collection[int] = ()) -> list[int]:
        """The rows most worth asking about. Skipped rows return only when no others are left."""
        is_free = state.y.isna().to_numpy(copy=True)
        is_free[[*but, *state.conflicts]] = False
        if is_free.sum() > is_free[state.skipped].sum():
            is_free[state.skipped] = False
        if not is_free.any():
            return []
        free = np.flatnonzero(is_free)
        sample = np.random.default_rng([self.seed, len(free)]).permutation(free)[:SAMPLE]
        rows = np.union1d(np.flatnonzero(state.y.notna()), sample)
        X, y = self.examples.X.iloc[rows], state.y.iloc[rows]
        return rows[next_batch(X, y, size, self.seed)].tolist()

    def advice(self, state: State) -> str:
        """Whether more labels are still worth asking for, in words."""
        if not state.y.hasnans:
            return "Every row has a label."
        if stopping_advice(self.examples.X, state.y, seed=self.seed).stop:
            return "You can stop: more labels are unlikely to improve the predictions."
        return "Keep going: more labels may still improve the predictions."

    def export(self, state: State) -> pd.DataFrame:
        """Every row with its label, and whether that was given or predicted, and how surely."""
        X, labels, is_given = self.examples.X, state.y.copy(), state.y.notna().to_numpy()
        source, confidence = np.where(is_given, "given", "unlabelled"), np.full(len(X), np.nan)
        if labels.nunique() > 1 and not is_given.all():
            labels[~is_given], confidence[~is_given] = _predict(X, state.y, self.seed)
            source[~is_given] = "predicted"
        table = self.cells.copy()
        table[self.label] = labels
        for suffix, column in {"source": source, "confidence": confidence.round(3)}.items():
            table.insert(table.shape[1], f"{self.label}_{suffix}", column, allow_duplicates=True)
        return table


def _answers_beside(data: Path, label: str) -> Path:
    stem = Path(re.sub(r"\.(gz|bz2|xz|zip)$", "", data.name)).stem
    question = re.sub(r"\W", "_", label.casefold())[:60]
    return data.with_name(f"{stem}.{question}.answers.csv")


def _verdict(lines: list[Line], meant: dict[str, str]) -> str | None:
    """The label that all sources agree on. Each may correct itself; to settle overrules all."""
    votes: dict[str, str] = {}
    for line in lines:
        if line.action == "settle":
            votes.clear()
        votes[line.source] = meant.get(line.label, line.label)
    agreed = set(votes.values())
    return agreed.pop() if len(agreed) == 1 else None


def _predict(X: pd.DataFrame, y: pd.Series, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """Labels for the rows without one, and their probabilities, by a linear model and a forest."""
    from sklearn.ensemble import ExtraTreesClassifier, VotingClassifier
    from sklearn.linear_model import LogisticRegression

    features = Features().fit(X)
    forest = ExtraTreesClassifier(max_leaf_nodes=1_000, random_state=seed)
    members = [("linear", LogisticRegression(max_iter=1_000)), ("forest", forest)]
    model = VotingClassifier(members, voting="soft")
    model.fit(features.transform(X[y.notna()]), y.dropna().to_numpy(object))
    rest, best, confidence = X[y.isna()], [], []
    for start in progress(range(0, len(rest), SAMPLE), "predictions"):
        probabilities = model.predict_proba(features.transform(rest.iloc[start : start + SAMPLE]))
        best.append(probabilities.argmax(axis=1))
        confidence.append(probabilities.max(axis=1))
    return model.classes_[np.concatenate(best)], np.concatenate(confidence)
