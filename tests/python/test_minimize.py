"""minimize and Optimizer, against optima that are known in closed form."""

import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from evowatt import Objective, Optimizer, minimize
from scipy.optimize import Bounds, LinearConstraint, NonlinearConstraint, OptimizeResult, rosen

BOX = [(-2, 2)] * 2


def square(x):
    return (x**2).sum(axis=-1)


def test_result_is_like_scipys():
    seen = []
    found = minimize(
        lambda x, shift: seen.append(x) or rosen(x - shift),
        Bounds(-3, 3),
        args=(0.5,),
        x0=[0, 0, 0],
        target=1e-10,
    )
    assert isinstance(found, OptimizeResult) and found.success and found.stop == "target"
    assert found.x == pytest.approx([1.5] * 3, abs=1e-4) and found.fun == rosen(found.x - 0.5)
    assert found.nfev == len(seen) and seen[0].tolist() == [0, 0, 0]
    assert found.run.seconds > 0
    assert not minimize(square, BOX, target=-1, evaluations=100).success


@pytest.mark.parametrize(
    "constraints",
    [
        lambda x: 1 - x.sum(axis=-1),
        {"type": "ineq", "fun": lambda x, least: x.sum() - least, "args": (1,)},
        [NonlinearConstraint(lambda x: [x.sum(), -np.inf], [1, -np.inf], np.inf)],
        (LinearConstraint([[1, 1]], 1, 3), lambda x: x - 1.5),
    ],
)
def test_constraints(constraints):
    found = minimize(square, BOX, constraints=constraints, batch=True, evaluations=2000)
    assert found.success and found.x.sum() >= 1 and found.fun == pytest.approx(0.5, abs=1e-3)


@pytest.mark.parametrize(
    "constraints",
    [
        [{"type": "eq", "fun": lambda x: [x.sum() - 1, x[0] - x[1] - 0.2]}, lambda x: x - 1],
        NonlinearConstraint(lambda x: [x.sum(), x[0], x[1]], [1, 0.6, -1], [1, np.inf, 1]),
        LinearConstraint([[1, 1], [1, 0]], [1, 0.6], [1, 2]),
    ],
)
def test_equalities_beside_inequalities(constraints):
    found = minimize(square, BOX, constraints=constraints, evaluations=60)
    assert found.success and found.x == pytest.approx([0.6, 0.4], abs=2e-6)


def test_constraints_are_called_once_a_point_and_may_be_many():
    seen = []
    found = minimize(
        square,
        BOX,
        constraints=lambda x: seen.append(tuple(x)) or np.linspace(1, 0, 1500) - x[0],
        evaluations=100,
    )
    assert len(seen) == len(set(seen)) == 100 and found.x == pytest.approx([1, 0], abs=1e-5)


@pytest.mark.parametrize("batch", [False, True])
def test_named_variables(batch):
    def loss(p):
        return np.log(p["rate"] / 3e-5) ** 2 + (p["layers"] - 4) ** 2 + (p["kind"] != "b")

    bounds = {"rate": (1e-9, 1, "log"), "layers": (1, 9, "int"), "kind": ["a", "b", "c"]}
    start = {"kind": "c", "rate": 0.1, "layers": 2}
    found = minimize(loss, bounds, x0=start, batch=batch, evaluations=300)
    assert found.named == {"rate": pytest.approx(3e-5), "layers": 4, "kind": "b"}
    optimizer = Optimizer(bounds, x0=start)
    assert optimizer.named(optimizer.ask()[0]) == start


def test_noise_gives_an_average():
    draw = np.random.default_rng(1)
    found = minimize(lambda x: square(x) + draw.normal(), BOX, evaluations=1000)
    assert abs(found.fun - square(found.x)) < 4 * found.standard_error < 1
    assert "standard_error" not in minimize(square, BOX, evaluations=1000)


@pytest.mark.parametrize(
    "options", [{}, {"population": 20}, {"algorithm": "cso", "islands": 2}, {"objectives": 2}]
)
def test_a_pickled_search_goes_on_with_the_same_bits(options, tmp_path):
    def search(copied, **more):
        optimizer = Optimizer([(0.1, 3, "log"), (-2, 2)], evaluations=200, **options, **more)
        asked = []
        while len(points := optimizer.ask()):
            optimizer = copied(optimizer)
            values = np.column_stack([abs(points - 1).max(axis=1), square(points)])
            optimizer.tell(values[:, : options.get("objectives", 1)])
            optimizer = copied(optimizer)
            asked.append(points.tobytes())
        return asked, optimizer.result().x.tobytes()

    pickled = search(lambda own: pickle.loads(pickle.dumps(own)), checkpoint=tmp_path / "state")
    assert pickled == search(lambda own: own)


def test_a_pickled_objective_needs_no_source_file(tmp_path):
    path = tmp_path / "f.cl"
    path.write_text("double objective(const double *x, int n) { return sin(x[0]) * x[1]; }")
    objectives = Objective.source(path, 2), Objective.problem("ackley", 2, shift=3, offset=7)
    path.unlink()
    for objective in objectives:
        copied = pickle.loads(pickle.dumps(objective))
        assert (copied.name, copied([1, 2])) == (objective.name, objective([1, 2]))


def test_infeasible_is_no_success():
    found = minimize(square, BOX, constraints=lambda x: 3 - x[0], evaluations=500)
    assert not found.success and found.constr_violation == pytest.approx(1, abs=0.01)


def test_integers_and_failed_points():
    found = minimize(
        lambda x: np.nan if x[1] < 0 else square(x - 1.4),
        BOX,
        integrality=[True, False],
        evaluations=1500,
    )
    assert found.x[0] == 1 and found.x[1] == pytest.approx(1.4, abs=1e-3)


def test_a_front():
    found = minimize(
        lambda x: (x[0] ** 2, (x[0] - 2) ** 2),
        [(-5, 5)],
        objectives=2,
        evaluations=3000,
        reference=[4, 4],
    )
    assert found.x.shape == (len(found.fun), 1) and (abs(found.x - 1) < 1.05).all()
    assert found.hypervolume == pytest.approx(40 / 3, rel=0.01)


def test_every_way_to_drive_it_agrees(tmp_path):
    def spoiling(x, out=np.zeros(1)):  # noqa: B008
        out[0], x[:] = square(x), 99
        return out

    expected = minimize(square, BOX, evaluations=600, seed=3)
    optimizer = Optimizer(BOX, evaluations=600, seed=3)
    while len(points := optimizer.ask()):
        assert (optimizer.ask() == points).all()
        optimizer.tell(square(points))
        if optimizer.result().nit == 3:
            optimizer.save(tmp_path / "state")
    with ThreadPoolExecutor(2) as pool:
        for found in (
            optimizer.result(),
            minimize(spoiling, BOX, evaluations=600, seed=3),
            minimize(square, BOX, evaluations=600, seed=3, workers=pool.map),
            minimize(
                square, BOX, evaluations=600, seed=3, checkpoint=tmp_path / "state", resume=True
            ),
        ):
            assert (found.x == expected.x).all() and found.nfev == 600


def test_a_callback_sees_each_generation_and_stops():
    seen = []
    found = minimize(square, BOX, callback=lambda so_far: seen.append(so_far.nit) or len(seen) == 4)
    assert seen == [1, 2, 3, 4] and (found.nit, found.success) == (4, False)


def test_a_source_file_names_its_faulty_line(tmp_path):
    (tmp_path / "bad.cl").write_text("\n\nnot a program\n")
    with pytest.raises(ValueError, match=r"bad\.cl"):
        Objective.source(tmp_path / "bad.cl", 2)


@pytest.mark.parametrize(
    ("given", "kind", "words"),
    [
        ({"fun": lambda x: 1 / 0}, ZeroDivisionError, "zero"),
        ({"fun": lambda x: None}, TypeError, "returned None"),
        ({"fun": lambda x: np.nan}, ValueError, "NaN or infinite at all 50 points"),
        ({"fun": lambda x: x}, ValueError, "check `objectives`"),
        ({"fun": lambda x: x.sum(), "batch": True}, ValueError, "a row for each"),
        ({"bounds": None}, ValueError, "finite pair"),
        ({"bounds": [(0, None)]}, ValueError, "finite pair"),
        ({"bounds": [(1, 0)]}, ValueError, "swap them"),
        ({"x0": [3, 0]}, ValueError, "outside the bounds"),
        ({"x0": [0]}, ValueError, "x0 needs 2 numbers"),
        ({"integrality": [True]}, ValueError, "integrality needs 2"),
        ({"constraints": {"type": "less", "fun": square}}, ValueError, "'ineq', 'eq'"),
        ({"bounds": {"a": (0, 1, "ln")}}, ValueError, "'log' or 'int'"),
        ({"bounds": {"a": ["b", "c"]}, "x0": {"a": "d"}}, ValueError, "needs one of"),
        ({"bounds": {"a": (0, 1)}, "x0": {"b": 0}}, ValueError, "a value for each"),
        ({"algorithm": "magic"}, ValueError, "no algorithm 'magic'"),
        ({"maxiter": 5}, TypeError, "no option 'maxiter'"),
    ],
)
def test_refusals(given, kind, words):
    with pytest.raises(kind, match=words):
        minimize(**{"fun": square, "bounds": BOX, "evaluations": 50, **given})


def test_tell_checks_its_rows():
    optimizer = Optimizer(BOX, constraints=1)
    points = optimizer.ask()
    with pytest.raises(ValueError, match="constraints of each point"):
        optimizer.tell(square(points))
    with pytest.raises(ValueError, match="waiting for outputs, not 1"):
        optimizer.tell([0], [0])


@pytest.mark.parametrize(
    ("constraint", "batch", "advice"),
    [
        (lambda x: x[0] >= 1, False, "0 or below"),
        (lambda x: bool(x[0] >= 1), False, "0 or below"),
        (lambda x: [x[1] - 1, x[0] >= 1], False, "0 or below"),
        (lambda x: np.array([x[1] - 1, x[0] >= 1], object), False, "0 or below"),
        (lambda x: x >= 1, True, "0 or below"),
        ({"type": "ineq", "fun": lambda x: x[0] >= 1}, False, "0 or above"),
        (NonlinearConstraint(lambda x: x[0] >= 1, -np.inf, 0), False, "lb and ub"),
    ],
)
def test_true_or_false_is_no_constraint(constraint, batch, advice):
    with pytest.raises(TypeError, match=f"True or False.*{advice}"):
        minimize(square, BOX, constraints=constraint, batch=batch, evaluations=100)


def test_tell_refuses_true_or_false_and_then_takes_whole_numbers():
    optimizer = Optimizer(BOX, constraints=1, evaluations=500)
    points = optimizer.ask()
    with pytest.raises(TypeError, match="0 or below"):
        optimizer.tell(square(points), points[:, 0] >= 1)
    while len(points := optimizer.ask()):
        optimizer.tell(square(points), np.where(points[:, 0] >= 1, 0, 1))
    assert optimizer.result().x[0] >= 1


def test_a_file_name_in_an_error_cannot_steer_the_terminal(tmp_path):
    path = tmp_path / "a\x1b[2J\u202e\n"
    path.write_text("no checkpoint")
    for resume, kind in [(True, ValueError), (False, FileExistsError)]:
        with pytest.raises(kind, match="2J") as raised:
            minimize(square, BOX, checkpoint=path, resume=resume)
        assert str(raised.value).isprintable()


def test_false_is_no_value_of_an_objective():
    with pytest.raises(TypeError, match=r"True or False.*NaN for a point that failed"):
        minimize(lambda x: x[0] > 0 and 1 + x[0], BOX, evaluations=100)
    optimizer = Optimizer(BOX)
    with pytest.raises(TypeError, match="NaN for a point that failed"):
        optimizer.tell(optimizer.ask()[:, 0] > 0)


@pytest.mark.parametrize(
    ("function", "batch"),
    [
        (lambda x: 1 + np.ma.sqrt(x[0]), False),
        (lambda x: [1 + np.ma.sqrt(x[0])], False),
        (lambda x: 1 + np.ma.sqrt(x[:, 0]), True),
        (lambda x: 1 + np.emath.sqrt(x[0]), False),
    ],
)
def test_a_masked_or_complex_value_fails_its_point(function, batch):
    found = minimize(function, [(-5, 5)], batch=batch, evaluations=200)
    expected = minimize(
        lambda x: 1 + np.sqrt(x[0]) if x[0] >= 0 else np.nan, [(-5, 5)], evaluations=200
    )
    assert (found.x, found.fun) == (expected.x, expected.fun)
