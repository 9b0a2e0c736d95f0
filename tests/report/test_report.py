"""Reports as headless Chromium shows them."""

import shutil
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import sync_playwright

import oncograph as og


@pytest.fixture(scope="module")
def browser():
    if not (program := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("Chromium is not on the PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def show(browser, tmp_path):
    """Open a report away from its folder, and check what holds for all of them."""

    def show(folder, images):
        page, faults, requests = browser.new_page(viewport={"width": 420, "height": 900}), [], []
        page.on("console", lambda message: faults.append(message.text))
        page.on("request", lambda request: requests.append(request.url))
        alone = shutil.copy(folder / "report.html", tmp_path / "alone.html")
        page.goto(alone.as_uri())
        assert (faults, requests) == ([], [alone.as_uri()])
        assert page.evaluate("[...document.images].map(i => i.naturalWidth > 0)") == [True] * images
        assert page.evaluate("document.documentElement.scrollWidth") <= 420
        assert page.locator("#verdict").bounding_box()["y"] < 500
        assert len(list(folder.glob("figures/*.svg"))) == images
        return page

    return show


def test_the_training_report_opens_with_the_answer(show, trained, cohort):
    page = show(trained, 8)
    assert page.inner_text("#verdict").startswith("The genes carry information beyond age")
    assert page.locator("nav a").all_inner_texts() == page.locator("h2").all_inner_texts()
    shown = pd.read_csv(trained / "figures" / "c_index.csv").c_index[[0, 2]].tolist()
    by_fold = pd.read_csv(trained / "scores.csv").groupby("model", sort=False).c_index.mean()
    assert shown == pytest.approx(list(by_fold[["surv-gcnn", "clinical"]]), abs=0.01)
    page.click("text=The Cox model of the covariates alone")
    ratio = og.ClinicalCox().fit(cohort.X, cohort.y).hazard_ratios().hazard_ratio.iloc[-1]
    assert f"Stage, per level\t{ratio:.3f}" in page.inner_text("#hazard-ratios")
    assert "Risk score, out of fold" in page.inner_text("#schoenfeld")
    assert "5-fold cross-validation" in page.inner_text("#methods")


def test_numbers_at_risk_start_at_the_group_sizes(trained):
    texts = set(ElementTree.parse(trained / "figures" / "kaplan_meier.svg").getroot().itertext())
    sizes = pd.read_csv(trained / "predictions.csv").risk_group.value_counts()
    assert {"At risk", *map(str, sizes)} <= texts


def test_the_validation_report_opens_with_the_answer(show, run, trained, simulation, tmp_path):
    ids = [f"new{number}" for number in range(200)]
    noise = np.random.default_rng(0).normal(0, 5, simulation.expression.shape)
    (simulation.expression + noise).set_axis(ids, axis=1).to_csv(tmp_path / "<u>.csv")
    table = simulation.clinical.assign(patient=ids)
    table.to_csv(tmp_path / "<u>.clinical.csv", index=False)
    run("validate", trained, tmp_path / "<u>.csv", "--harmonise", "yes", "--out", tmp_path / "out")
    page = show(tmp_path / "out", 8)
    assert "the covariates in <u>" in page.inner_text("#verdict")
    assert page.locator("u").count() == 0
    assert "random gene sets" in page.inner_text("#methods")


def test_the_demo_says_that_it_is_simulated(show, run, tmp_path):
    run("demo", "--jobs", 1, "--out", tmp_path / "demo")
    page = show(tmp_path / "demo", 9)
    assert page.inner_text(".warning").startswith("Simulated data.")
    assert page.inner_text("#verdict").startswith("The genes carry information")


@pytest.mark.parametrize(("verb", "images"), [("train", 9), ("compare", 3)])
def test_users_text_stays_text(show, run, simulation, tmp_path, verb, images):
    name, column = r"<u>$\x$", "=<u>[/red]"
    ids = [f"=1+{n}" for n in range(200)]
    simulation.expression.set_axis(ids, axis=1).to_csv(tmp_path / f"{name}.csv")
    clinical = simulation.clinical.assign(patient=ids, **{column: ["<u>a", "b"] * 100})
    clinical.to_csv(tmp_path / "clinical.csv", index=False)
    run(
        *(verb, tmp_path / f"{name}.csv", "--clinical", tmp_path / "clinical.csv", "--splits", 2),
        *("--covariates", f"age,{column}", "--jobs", 1, "--out", tmp_path / "out"),
    )
    page = show(tmp_path / "out", images)
    assert name in page.inner_text("h1")
    assert column in page.text_content("body")
    assert page.locator("u").count() == 0
    assert pd.read_csv(tmp_path / "out" / "predictions.csv").patient.str.startswith("'=").all()


@pytest.fixture
def cdr_data(data, simulation, tmp_path):
    """The simulated cohort, with half of its events recast as metastases."""
    table = simulation.clinical.rename(columns={"OS_status": "OS", "OS_days": "OS.time"})
    spread = (table.OS == 1) & (table.index % 2 == 0)
    table["new_tumor_event_type"] = spread.map({True: "Distant Metastasis", False: ""})
    table = table.assign(m_stage="M0", tumor_status="TUMOR FREE", **{"PFI.time": table["OS.time"]})
    table.to_csv(tmp_path / "cdr.csv", index=False)
    return [data[0], "--clinical", tmp_path / "cdr.csv"]


def test_the_metastasis_report_says_that_it_is_case_control(show, run, cdr_data, tmp_path):
    run("train", *cdr_data, "--endpoint", "metastasis", "--jobs", 1, "--out", tmp_path / "out")
    page = show(tmp_path / "out", 9)
    assert "case-control" in page.inner_text("#sampling")
    assert "cancer-type" in page.inner_text("#summary")


def test_time_to_metastasis_is_reported_as_incidence(show, run, cdr_data, tmp_path):
    run(
        "train",
        *cdr_data,
        "--endpoint",
        "time-to-metastasis",
        "--splits",
        2,
        "--jobs",
        1,
        "--out",
        tmp_path / "out",
    )
    assert "Aalen-Johansen" in show(tmp_path / "out", 8).inner_text("body")
    run("predict", tmp_path / "out", *cdr_data, "--out", tmp_path / "risks")
    risks = pd.read_csv(tmp_path / "risks" / "predictions.csv")
    assert ((risks.incidence_1y > 0) & (risks.incidence_1y < risks.incidence_5y)).all()


def test_the_explanation_has_a_gene_search(show, run, simulation, data, tmp_path):
    name = "</script><u>=1"
    simulation.expression.rename({"SIM00000": name}).to_csv(tmp_path / "odd.csv")
    inputs = (tmp_path / "odd.csv", *data[1:])
    sets = tmp_path / "sets.gmt"
    sets.write_text("\t".join(["<u>planted", "na", *simulation.expression.index[1:25]]))
    run("train", *inputs, "--splits", 0, "--out", tmp_path / "model")
    run(
        *("explain", tmp_path / "model", *inputs, "--markers", sets, "--gene-sets", sets),
        *("--permutations", 19, "--out", tmp_path / "out"),
    )
    page = show(tmp_path / "out", 7)
    assert "Most harmful: <u>planted" in page.inner_text("#verdict")
    assert "descriptive" in page.inner_text("#descriptive")
    assert "<u>planted" in page.inner_text("#pathways")
    for typed, shown in (("sim00239", "SIM00239"), ("<u>", name)):
        page.fill("#gene-search", typed)
        assert page.locator("#genes tbody td:first-child").all_inner_texts() == [shown]
    assert page.locator("u").count() == 0
