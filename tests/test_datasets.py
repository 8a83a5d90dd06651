import hashlib

import pytest

from worthasking.datasets import DATASETS, load, split
from worthasking.paths import DATA


@pytest.mark.parametrize(
    ("name", "n_columns", "n_classes"), [("glass", 9, 6), ("iris", 4, 3), ("segment", 19, 7)]
)
def test_the_sets_have_the_papers_sizes_and_their_stated_checksums(name, n_columns, n_classes):
    X, y = load(name)
    X_pool, y_pool, X_test, _ = split(X, y, DATASETS[name][0])
    assert (len(X_pool), len(X_test)) == DATASETS[name]
    assert (X.shape[1], y.nunique()) == (n_columns, n_classes)
    assert X_pool.index.equals(y_pool.index) and X_pool.index.intersection(X_test.index).empty
    checksum = hashlib.sha256((DATA / f"{name}.csv").read_bytes()).hexdigest()
    assert checksum in (DATA / "README.md").read_text(encoding="utf-8")
