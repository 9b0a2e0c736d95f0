"""A server on loopback that answers as the download services are described to."""

import gzip
import hashlib
import socket
import threading
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pandas as pd
import pooch
import pytest

from oncograph.io.public import names, services

HALLMARK = "/msigdb/2025.1.Hs/h.all.v2025.1.Hs.symbols.gmt"
SERVICES = [one for one in vars(services).values() if isinstance(one, services.Service)]


@pytest.fixture(autouse=True)
def offline(monkeypatch, tmp_path_factory):
    """No test reaches a real service or the user's cache."""
    monkeypatch.setenv("ONCOGRAPH_CACHE", str(tmp_path_factory.getbasetemp() / "no cache"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        for service in SERVICES:
            monkeypatch.setenv(service.variable, f"http://127.0.0.1:{closed.getsockname()[1]}")
        yield


class Handler(BaseHTTPRequestHandler):
    """A file is a redirect to its storage. What is missing is a 403 with an XML body."""

    def do_GET(self):
        if not self.path.startswith("/storage"):
            self.server.asked.append(self.path)
            self.server.agents.add(self.headers["User-Agent"])
            return self.answer(302, b"", Location=f"/storage{self.path}")
        reply = self.server.files.get(self.path.removeprefix("/storage"), 403)
        reply = reply.pop(0) if isinstance(reply, list) else reply
        if isinstance(reply, int):
            return self.answer(reply, b"<?xml version='1.0'?><Error>AccessDenied</Error>")
        if isinstance(reply, tuple):
            return self.answer(200, reply[0], reply[1])
        return self.answer(200, reply)

    def answer(self, status, body, length=None, **headers):
        self.send_response(status)
        for name, value in (headers | {"Content-Length": length or len(body)}).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


@pytest.fixture
def cache(offline, monkeypatch, tmp_path):
    monkeypatch.setenv("ONCOGRAPH_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(pooch.core, "time", type("Clock", (), {"sleep": lambda seconds: None}))
    monkeypatch.chdir(tmp_path)
    return tmp_path / "cache"


@pytest.fixture
def server(cache, monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.files, server.asked, server.agents = {}, [], set()
        for one in SERVICES:
            monkeypatch.setenv(one.variable, f"http://127.0.0.1:{server.server_port}/{one.name}")
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


def tsv(table, **options):
    return table.to_csv(sep="\t", **options).encode()


@pytest.fixture
def tcga(server, simulation, monkeypatch):
    """The simulated patients as TCGA cohorts, with GeneMANIA's network and a gene set."""
    ids = pd.Index([f"TCGA-AA-{n:04}" for n in range(200)])
    table = simulation.clinical.set_axis(pd.Index(ids + "-01", name="sample"))
    spread = (table.OS_status == 1) & (table.age % 2 == 0)
    columns = {
        "_PATIENT": ids,
        "gender": table.sex,
        "OS": table.OS_status,
        **dict.fromkeys(("OS.time", "PFI.time"), table.OS_days),
        "tumor_status": "TUMOR FREE",
        "new_tumor_event_type": spread.map({True: "Distant Metastasis", False: ""}),
    }
    cdr = tsv(pd.DataFrame(columns))
    server.files[HALLMARK] = "\t".join(["PLANTED", "na", *simulation.planted.gene]).encode()
    server.files[f"/xena_pancan/{names._CDR.route}"] = cdr
    monkeypatch.setattr(
        names, "_CDR", replace(names._CDR, checksum=hashlib.sha256(cdr).hexdigest())
    )
    newer = {"gender.demographic": "female", "ajcc_pathologic_stage.diagnoses": table.stage}
    for code, part in (("BRCA", slice(120)), ("LUAD", slice(120, None)), ("LUSC", slice(120))):
        values = simulation.expression.set_axis(ids + "-01A", axis=1).iloc[:, part]
        server.files[f"/xena_gdc/TCGA-{code}.star_tpm.tsv.gz"] = gzip.compress(tsv(values))
        server.files[f"/xena_gdc/TCGA-{code}.clinical.tsv.gz"] = gzip.compress(
            tsv(pd.DataFrame(newer)[part])
        )
    edges = simulation.network.set_axis(["Gene_A", "Gene_B"], axis=1).assign(Weight="1E-4")
    server.files |= {
        "/genemania/Homo_sapiens.COMBINED/COMBINED.DEFAULT_NETWORKS.BP_COMBINING.txt": tsv(
            edges, index=False
        ),
        "/genemania/Homo_sapiens/identifier_mappings.txt": (
            b"Preferred_Name\tName\tSource\nA\tB\tGene Name\n"
        ),
    }
