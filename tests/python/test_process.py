"""Signals, threads, forks and progress."""

import multiprocessing
import os
import signal
import subprocess
import sys
import threading
import time
import types

import evowatt
import joblib
import pytest
from evowatt import FeatureSelector, Objective, minimize
from support import planted

ENDLESS = {"evaluations": 1e14, "threads": 1}


def fit(seed=1, **parameters):
    return FeatureSelector(evaluations=1000, random_state=seed, **parameters).fit(*planted())


def interrupt_inside(function_name):
    """Sends Ctrl-C from another thread, which runs only if the library has let go of the GIL."""
    main = threading.main_thread().ident

    def watch():
        deadline, sightings = time.monotonic() + 60, 0
        while sightings < 5 and time.monotonic() < deadline:
            frame = sys._current_frames()[main]
            inside = frame.f_code.co_name == "call" and function_name in repr(
                frame.f_locals.get("function")
            )
            sightings += inside
            time.sleep(0.01)
        os.kill(os.getpid(), signal.SIGINT)

    threading.Thread(target=watch).start()


@pytest.fixture
def ctrl_c():
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield interrupt_inside
    signal.signal(signal.SIGINT, before)


def test_ctrl_c_stops_a_fit_and_leaves_no_thread(ctrl_c):
    threads = set(os.listdir("/proc/self/task"))
    ctrl_c("ew_selection")
    with pytest.raises(KeyboardInterrupt):
        FeatureSelector(evaluations=1e14, n_jobs=2).fit(*planted())
    deadline = time.monotonic() + 60
    while set(os.listdir("/proc/self/task")) - threads:
        assert time.monotonic() < deadline
        time.sleep(0.01)


def test_ctrl_c_stops_a_compiled_objective(ctrl_c):
    ctrl_c("ew_optimizer *, uint64_t")
    with pytest.raises(KeyboardInterrupt):
        minimize(Objective.problem("rastrigin", 100), algorithm="pso", **ENDLESS)


def test_a_stopped_fit_resumes_to_the_same_result(tmp_path, monkeypatch):
    X, y = planted()
    selector, path, reports = FeatureSelector(evaluations=6000), tmp_path / "state", []

    def report(self, progress):
        reports.append(progress.done)
        if progress.done > 0:
            raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr("evowatt._progress.Progress._report", report)
        selector.fit(X, y, checkpoint=path)
    assert reports[-1] < 1
    with pytest.raises(FileExistsError):
        selector.fit(X, y, checkpoint=path)
    with pytest.raises(ValueError, match="different"):
        selector.fit(X + 1, y, checkpoint=path, resume=True)
    with pytest.raises(ValueError, match="a different max_features;"):
        FeatureSelector(evaluations=6000, max_features=2).fit(X, y, checkpoint=path, resume=True)
    assert selector.fit(X, y, checkpoint=path, resume=True).front_ == selector.fit(X, y).front_


@pytest.mark.filterwarnings("ignore:.*fork")
def test_threads_and_forks_give_the_same_results():
    expected = [fit(seed).front_ for seed in (1, 2)]
    with evowatt.Meter(), multiprocessing.get_context("fork").Pool(2) as pool:
        assert [own.front_ for own in pool.map_async(fit, (1, 2)).get(120)] == expected
    found = joblib.Parallel(2, backend="threading")(joblib.delayed(fit)(seed) for seed in (1, 2))
    assert [own.front_ for own in found] == expected


def test_joblibs_processes_share_the_cores():
    task = joblib.delayed(FeatureSelector(evaluations=1000).fit)(*planted())
    with joblib.parallel_config("loky", inner_max_num_threads=1):
        [found] = joblib.Parallel(2)([task])
    assert found.front_ == fit().front_ and found.run_.workers[0].threads == 1


def test_thread_limits_are_kept(monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    assert [fit(**own).run_.workers[0].threads for own in ({}, {"n_jobs": 3})] == [1, 3]


def test_a_fork_keeps_off_its_parents_drivers():
    script = """if True:
        import os, sys, evowatt
        evowatt.devices()
        if not evowatt._run._is_loaded("libOpenCL.so.1"):
            sys.exit(77)
        if os.fork():
            sys.exit(os.waitstatus_to_exitcode(os.wait()[1]))
        assert "sklearn" not in sys.modules
        with evowatt._run.open_runtime(1, "auto") as runtime:
            assert [worker.id for worker in runtime.finish().workers] == ["cpu"]
        evowatt.minimize(evowatt.Objective.problem("rastrigin", 2), devices="opencl:0")
    """
    done = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, timeout=120
    )
    if done.returncode == 77:
        pytest.skip("there is no OpenCL loader")
    assert "RuntimeError: this process was forked" in done.stderr


def test_progress_on_a_terminal(capsys):
    fit()
    assert capsys.readouterr() == ("", "")
    fit(verbose=True)
    assert "\revowatt: " in capsys.readouterr().err


def test_progress_in_a_notebook(monkeypatch):
    shown = []

    def show(bundle, **_):
        shown.append(bundle["text/html"])
        return types.SimpleNamespace(update=show)

    shell = types.SimpleNamespace(kernel=None)
    monkeypatch.setitem(sys.modules, "IPython", types.SimpleNamespace(get_ipython=lambda: shell))
    monkeypatch.setitem(sys.modules, "IPython.display", types.SimpleNamespace(display=show))
    monkeypatch.setattr("evowatt._progress._PAUSE_SECONDS", 0)
    fit(verbose=False)
    assert not shown
    fit()
    assert any(html.startswith('<progress value="') for html in shown) and shown[-1] == ""
