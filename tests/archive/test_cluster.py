"""`batch` on Dask clusters that the tests start on the loopback interface."""

import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest

import peakfinder
from peakfinder.errors import InputError
from tests.archive.folders import finished, wait_for

distributed = pytest.importorskip("distributed")

LOOPBACK = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
LOOPBACK_OPTIONS = ["--host=127.0.0.1", "--no-dashboard", "--dashboard-address=127.0.0.1:0"]
# On a worker: a/talk.wav kills it, the first time while b/talk.wav is running there too.
CRASH = """
import os, time
from peakfinder.archive import cluster

def run(job, real_run=cluster.run):
    started = job.output / "started"
    if job.file == "a/talk.wav":
        while not started.exists():
            time.sleep(0.01)
        os._exit(1)
    if not started.exists():
        started.touch()
        time.sleep(300)
    return real_run(job)

cluster.run = run
"""


@contextmanager
def process(module, *options):
    command = [sys.executable, "-m", module, *map(str, options)]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as child:
        try:
            yield child
        finally:
            child.kill()


def worker(address, folder, *options):
    options += ("--nthreads=1", "--no-nanny", f"--local-directory={folder}", *LOOPBACK_OPTIONS)
    return process("distributed.cli.dask_worker", address, *options)


@pytest.fixture
def cluster():
    with distributed.LocalCluster(n_workers=0, **LOOPBACK) as cluster:
        yield cluster


def test_a_scheduler_without_a_port_is_refused(archive, tmp_path):
    with pytest.raises(InputError, match="missing port"):
        peakfinder.batch(archive, tmp_path / "out", scheduler="tcp://127.0.0.1")


def test_the_table_is_that_of_a_local_run_though_a_worker_is_killed(cluster, many, tmp_path):
    (folder, expected), output, address = many, tmp_path / "out", cluster.scheduler_address
    with (
        worker(address, tmp_path) as first,
        worker(address, tmp_path),
        ThreadPoolExecutor() as pool,
    ):
        wait_for(lambda: len(cluster.scheduler.workers) == 2)
        running = pool.submit(peakfinder.batch, folder, output, scheduler=address)
        wait_for(lambda: finished(output) >= 2 or running.done())
        first.kill()
        assert not any(each.error for each in running.result())
    assert (output / "peaks.csv").read_bytes() == expected


def test_a_recording_that_kills_its_worker_is_the_only_one_to_fail(archive, tmp_path):
    options = {"preload": [CRASH], "scheduler_kwargs": {"allowed_failures": 0}, **LOOPBACK}
    with distributed.LocalCluster(n_workers=1, threads_per_worker=2, **options) as cluster:
        address = cluster.scheduler_address
        bad, good = peakfinder.batch(archive, tmp_path / "out", scheduler=address, wait=300)
    assert "worker died" in bad.error and len(good.peaks) == 3


def test_a_cluster_without_workers_is_reported_and_then_given_up(
    cluster, archive, tmp_path, caplog
):
    with pytest.raises(InputError, match="has had no workers for 0 s"):
        peakfinder.batch(archive, tmp_path / "out", scheduler=cluster.scheduler_address, wait=0)
    assert f"dask worker {cluster.scheduler_address}" in caplog.text


def test_a_worker_of_another_version_is_refused(cluster, archive, tmp_path):
    address, preload = (
        cluster.scheduler_address,
        "import peakfinder; peakfinder.__version__ = '0.0.9'",
    )
    with (
        worker(address, tmp_path, "--preload", preload),
        pytest.raises(InputError, match=r"the worker tcp://127.0.0.1:\d+ has peakfinder 0.0.9"),
    ):
        peakfinder.batch(archive, tmp_path / "out", scheduler=address, wait=300)
    assert not finished(tmp_path / "out")


def test_a_worker_with_another_lexicon_gives_no_result(cluster, archive, tmp_path, monkeypatch):
    address = cluster.scheduler_address
    with worker(address, tmp_path):
        monkeypatch.setenv("PEAKFINDER_DATA", str(tmp_path))
        (tmp_path / "de.csv").write_text("word,valence,arousal\nfroh,1,1\n")
        outcomes = peakfinder.batch(archive, tmp_path / "out", scheduler=address, wait=300)
    assert all("or none: user de.csv" in each.error for each in outcomes)


def test_a_killed_scheduler_gives_a_message_and_no_traceback(archive, tmp_path):
    file = tmp_path / "scheduler.json"
    options = ["--port=0", f"--scheduler-file={file}", *LOOPBACK_OPTIONS]
    with process("distributed.cli.dask_scheduler", *options) as scheduler:
        wait_for(lambda: file.exists() and file.read_text().strip().endswith("}"))
        options = ["-o", tmp_path / "out", "--scheduler", json.loads(file.read_text())["address"]]
        with process("peakfinder", "batch", archive, *options, "--wait", 300) as batch:
            assert any("no workers" in line for line in batch.stderr)
            scheduler.kill()
            errors = batch.stderr.read()
            assert batch.wait() == 1
    assert "the cluster stopped" in errors.splitlines()[-1] and "Traceback" not in errors, errors
