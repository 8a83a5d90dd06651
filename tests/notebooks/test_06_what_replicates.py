import pandas as pd
import pytest


@pytest.fixture(scope="module")
def table(run_notebook):
    folder = run_notebook("06_what_replicates")
    return lambda name: pd.read_csv(folder / f"{name}.csv")


def test_every_claim_has_one_line_with_an_interval(table):
    scorecard = table("scorecard")
    assert scorecard["claim"].is_unique
    assert scorecard["paper"].nunique() == 2
    assert (scorecard["topic"] == "Cells of Tables 4 and 5").sum() == 2 * 4 * 3
    assert scorecard.drop(columns="other_readings").notna().all(axis=None)
    assert scorecard["ours"].between(scorecard["low"], scorecard["high"]).all()


def test_verdicts_follow_the_stated_rule(table):
    for line in table("scorecard").itertuples():
        if line.kind == "number":
            gap, margin = abs(float(line.paper_value) - line.ours), line.high - line.ours
            holds, fails = gap <= margin, gap > 2 * margin
        elif line.kind == "ordering":
            holds, fails = line.low > 0, line.high <= 0
        else:
            holds, fails = line.ours >= 0.8, line.ours <= 0.2
        assert line.verdict == ("holds" if holds else "does not hold" if fails else "partly")


def test_verdicts_that_do_not_depend_on_the_size(table):
    verdict = table("scorecard").set_index("claim")["verdict"]
    assert verdict["Table 1: best threshold"] == "holds"
    assert verdict["4Dyn: the threshold never rises"] == "holds"
    assert verdict["Table 3: classes of hyperpl03"] == "does not hold"


def test_the_summary_counts_the_scorecard(table):
    totals = table("summary")[["holds", "partly", "does not hold"]].sum()
    assert totals.to_dict() == table("scorecard")["verdict"].value_counts().to_dict()


def test_the_experiments_point_the_expected_way(table):
    level = table("sensitivity").query("strategy == '1NQ'").groupby("settings")["emic"].mean()
    assert level["no label noise"] > level["MOA's defaults"] + 0.01
    splitting = table("ablation").set_index("variant")["share_that_split"]
    assert splitting["as printed"] > 0 == splitting["no splits"]
    to_meet = table("labels_to_meet_every_class").set_index("dataset").loc["segment"]
    assert to_meet["risk_as_printed"] > to_meet["risk"]
