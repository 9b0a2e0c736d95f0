"""Wall time and peak memory of everything, beside the fastest peers. It takes over an hour.

    pip install -e ".[benchmarks]"
    python benchmarks/speed.py DATA SCRATCH [PATTERN]

DATA is the folder of real cohorts that docs/results.md describes. SCRATCH takes 3 GB of simulated
files, and `speed.csv`. PATTERN is a regular expression that picks rows by "size work who".
"""

import argparse
import re
from functools import partial
from pathlib import Path

import epoch
import inputs
import pandas as pd
from kernels import KERNELS
from measuring import command, in_process

SURVIVAL = ("ensemble", "clinical", "cox-ph", "cox-nnet", "surv-gcnn", "cnn-chromosomal")
BINARY = ("ensemble", "clinical", "logistic", "netml", "netsml", "dr-gcn")
PEER_SCRIPT = Path(__file__).with_name("peer_command.py")


def api_work(verb, who, files, label):
    import oncograph as og
    from oncograph.models.catalogue import make_model

    read = partial(og.read_cohort, files["expression"], files["clinical"], label=label)
    if verb == "read":
        return read
    cohort = read()
    if who.startswith("peer "):
        from peers import PEERS, Logistic

        model = Logistic() if label else PEERS[who.removeprefix("peer ")]
    else:
        network, links = og.read_network(files["network"]), og.read_gene_disease(files["links"])
        model = make_model(who, cohort.binary, network=network, gene_disease=links)
    if verb == "fit":
        return lambda: model.fit(cohort.X, cohort.y)
    if verb == "compare":
        return lambda: og.compare(cohort, {who: model}, splits=2, jobs=1)
    model.fit(cohort.X, cohort.y)
    if verb == "predict":
        return lambda: model.predict(cohort.X)
    return lambda: og.explain_model(model, cohort.X, permutations=0)


def api_rows(files):
    rows = [("read", "oncograph", None)]
    rows += [("fit", who, None) for who in (*SURVIVAL, "peer coxnet", "peer deepsurv")]
    rows += [("fit", who, files["label"]) for who in (*BINARY, "peer logistic")]
    rows += [
        (verb, who, None) for verb in ("predict", "compare") for who in ("ensemble", "peer coxnet")
    ]
    for verb, who, label in [*rows, ("explain", "ensemble", None)]:
        yield (
            f"API {verb}{' yes/no' * bool(label)}",
            who,
            partial(in_process, api_work, verb, who, files, label),
        )


def command_rows(size, files, out):
    def ours(*arguments, into="other"):
        folder = ("--out", out / into, "--overwrite") if into else ()
        return partial(command, "-m", "oncograph", *arguments, *folder)

    def peer(verb, expression, *folds):
        arguments = (verb, expression, files["clinical"], out / "peer", *folds)
        return partial(command, PEER_SCRIPT, *arguments)

    everyone, one, table = files["expression"], out / "one.tsv", ("--clinical", files["clinical"])
    if not one.exists():
        out.mkdir(parents=True, exist_ok=True)
        pd.read_csv(everyone, sep="\t", usecols=[0, 1]).to_csv(one, sep="\t", index=False)
    data, network = (everyone, *table), ("--network", files["network"])
    yield "check", "oncograph", ours("check", *data, into=None)
    yield "check", "peer pandas", peer("check", everyone)
    for name in SURVIVAL:
        options = ("--model", name, "--splits", "0", *network * (name == "surv-gcnn"))
        yield "train --splits 0", name, ours("train", *data, *options, into=name)
    yield "train --splits 0", "peer coxnet", peer("train", everyone)
    for name in BINARY:
        options = ("--model", name, "--splits", "0", "--label", files["label"])
        links = (*network, "--gene-disease", files["links"]) * (name == "dr-gcn")
        yield "train --splits 0 yes/no", name, ours("train", *data, *options, *links)
    repeats = "1" if size == "large" else "3"  # the default for these sizes
    for name in ("ensemble", "signature", "surv-gcnn"):
        yield "train", name, ours("train", *data, "--model", name, "--repeats", repeats)
    yield "train", "peer coxnet", peer("train", everyone, "5", repeats)
    for name in ("ensemble", "surv-gcnn"):
        yield "predict one", name, ours("predict", out / name, one, *table, into="risks")
    yield "predict one", "peer coxnet", peer("predict", one)
    models = ("--models", "ensemble", "--splits", "2") if size == "large" else network
    yield "compare", "oncograph", ours("compare", *data, *models, into="compared")
    fewer = ("--permutations", "19") * (size == "large")
    for name in ("ensemble", "surv-gcnn")[: 1 if fewer else 2]:
        yield "explain", name, ours("explain", out / name, *data, *fewer, into="explained")
    if size == "small":
        yield (
            "reproduce survival",
            "oncograph",
            ours("reproduce", "survival", *data, *network, into="paper"),
        )
        yield "demo", "oncograph", ours("demo")
        yield "fetch, the list", "oncograph", ours("fetch", into=None)
        yield "--help", "oncograph", ours("--help", into=None)


def many_cohorts_rows(scratch):
    """Time and memory should grow in step with the number of cohorts."""
    matrices = inputs.many_cohorts(scratch / "cohorts")

    def ours(verb, *arguments, into):
        out = ("--out", scratch / f"cohorts-{into}", "--overwrite")
        return partial(command, "-m", "oncograph", verb, *arguments, *out)

    yield "train", "one cohort", ours("train", matrices[0], into="model")
    for count in (3, 10, 30):
        some, who = matrices[1 : count + 1], f"{count} cohorts"
        yield "train --pool", who, ours("train", *some, "--pool", into="pooled")
        yield "validate", who, ours("validate", scratch / "cohorts-model", *some, into="validated")


def all_rows(data, scratch):
    for who in epoch.CONTESTANTS:
        yield "kernel", "epoch", who, partial(in_process, epoch.prepare, who)
    yield "kernel", "epoch", "its products at peak rate", partial(in_process, epoch.peak_products)
    for work, (prepare, peers) in KERNELS.items():
        for who in ("oncograph", *peers):
            yield "kernel", work, who, partial(in_process, prepare, who, data, scratch)
    for size in inputs.SIZES:
        files = inputs.cohort_files(size, data, scratch)
        for row in (*command_rows(size, files, scratch / f"{size}-results"), *api_rows(files)):
            yield size, *row
    for row in many_cohorts_rows(scratch):
        yield "many", *row


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("scratch", type=Path)
    parser.add_argument("pattern", nargs="?", default="")
    options = parser.parse_args()
    options.scratch.mkdir(parents=True, exist_ok=True)
    rows = []
    for size, work, who, measure in all_rows(options.data, options.scratch):
        if re.search(options.pattern, f"{size} {work} {who}"):
            rows.append({"size": size, "work": work, "who": who} | (found := measure()))
            print(
                f"{size:7}{work:30}{who:30}",
                *(f"{v:9.4g} {k}" for k, v in found.items()),
                flush=True,
            )
            pd.DataFrame(rows).to_csv(options.scratch / "speed.csv", index=False)


if __name__ == "__main__":
    main()
