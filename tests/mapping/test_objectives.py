"""The test problems against their textbook formulas, and objectives from source files."""

import csv
import os
import shutil

import numpy as np
import pytest
from numpy import cos, exp, pi, sin, sqrt
from support import ROOT, document, run

SHARED = ROOT.parent / "shared" / "data"
needs_the_suite = pytest.mark.skipif(
    not (SHARED / "cec2013lsgo").is_dir(), reason="../shared/data is absent"
)


def values(tmp_path, points, *arguments, **options):
    np.savetxt(tmp_path / "points", points, fmt="%.17g")
    call = ("optimize", *arguments, "--evaluate", tmp_path / "points", "--devices", "cpu")
    return np.array(document(*call, **options)["result"]["values"], dtype=float)


def refusal(*arguments, status=2, **options):
    done = run("optimize", *arguments, "--evaluations", 100, "--devices", "cpu", **options)
    assert done.returncode == status, done.stderr
    return done.stderr


def levy(x):
    w = 1 + (x - 1) / 4
    middle = ((w[:-1] - 1) ** 2 * (1 + 10 * sin(pi * w[:-1] + 1) ** 2)).sum()
    return sin(pi * w[0]) ** 2 + middle + (w[-1] - 1) ** 2 * (1 + sin(2 * pi * w[-1]) ** 2)


CLASSIC = {
    "sphere": lambda x, i: x @ x,
    "ellipsoid": lambda x, i: 1e6 ** ((i - 1) / (len(x) - 1)) @ x**2,
    "rastrigin": lambda x, i: (x**2 - 10 * cos(2 * pi * x) + 10).sum(),
    "rosenbrock": lambda x, i: (100 * (x[1:] - x[:-1] ** 2) ** 2 + (1 - x[:-1]) ** 2).sum(),
    "ackley": lambda x, i: (
        20 + np.e - 20 * exp(-0.2 * sqrt((x**2).mean())) - exp(cos(2 * pi * x).mean())
    ),
    "griewank": lambda x, i: 1 + x @ x / 4000 - cos(x / sqrt(i)).prod(),
    "schwefel": lambda x, i: 418.9828872724337 * len(x) - x @ sin(sqrt(abs(x))),
    "ridge": lambda x, i: (x.cumsum() ** 2).sum(),
    "levy": lambda x, i: levy(x),
    "zakharov": lambda x, i: x @ x + (i @ x / 2) ** 2 + (i @ x / 2) ** 4,
    "styblinski-tang": lambda x, i: (x**4 - 16 * x**2 + 5 * x).sum() / 2,
}


@pytest.mark.parametrize("name", CLASSIC)
def test_a_classic_problem_is_its_formula(tmp_path, name):
    for size in (2, 71):
        points = np.random.default_rng(size).uniform(-5, 5, (5, size))
        expected = [CLASSIC[name](x, np.arange(1, size + 1)) for x in points]
        found = values(tmp_path, points, "--problem", name, "--dim", size)
        np.testing.assert_allclose(found, expected, rtol=1e-12)


def zdt(number, x):
    first, g = x[0], 1 + 9 * x[1:].mean()
    if number == 4:
        g = 1 + (10 + x[1:] ** 2 - 10 * cos(4 * pi * x[1:])).sum()
    if number == 6:
        first, g = 1 - exp(-4 * x[0]) * sin(6 * pi * x[0]) ** 6, 1 + 9 * x[1:].mean() ** 0.25
    h = 1 - (first / g) ** (2 if number in (2, 6) else 0.5)
    return first, g * (h - (number == 3) * first / g * sin(10 * pi * first))


def dtlz(number, x, objectives):
    place, rest = x[: objectives - 1].copy(), x[objectives - 1 :]
    if number == 7:
        g = 1 + 9 * rest.mean()
        return *place, (1 + g) * (objectives - (place / (1 + g) * (1 + sin(3 * pi * place))).sum())
    g = (rest**0.1).sum() if number == 6 else ((rest - 0.5) ** 2).sum()
    if number in (1, 3):
        g = 100 * (g + len(rest) - cos(20 * pi * (rest - 0.5)).sum())
    if number == 4:
        place **= 100
    if number in (5, 6):
        place[1:] = (1 + 2 * g * place[1:]) / (2 * (1 + g))
    kept, last = (place, 1 - place) if number == 1 else (cos(place * pi / 2), sin(place * pi / 2))
    size = (1 + g) / (2 if number == 1 else 1)
    return [size * kept[:k].prod() * np.append(last, 1)[k] for k in reversed(range(objectives))]


def test_zdt_and_dtlz_are_their_formulas(tmp_path):
    points = np.random.default_rng(0).random((6, 40))
    for number in (1, 2, 3, 4, 6):
        found = values(tmp_path, points, "--problem", f"ZDT{number}", "--dim", 40)
        np.testing.assert_allclose(found, [zdt(number, x) for x in points], rtol=1e-12)
    for number in range(1, 8):
        count = 2 + number % 4
        found = values(
            tmp_path, points, "--problem", f"dtlz{number}", "--dim", 40, "--objectives", count
        )
        np.testing.assert_allclose(found, [dtlz(number, x, count) for x in points], rtol=1e-11)


def test_a_shift_moves_the_optimum_and_keeps_its_value():
    call = (
        "optimize",
        "--problem",
        "rosenbrock",
        "--dim",
        3,
        "--algorithm",
        "de",
        "--devices",
        "cpu",
    )
    found = [
        document(*call, "--evaluations", 20000, "--shift", seed)["result"]["best"]
        for seed in (0, 1, 2)
    ]
    assert all(
        best["f"] < 1e-12 and -3.5 <= min(best["x"]) <= max(best["x"]) <= 8.5 for best in found
    )
    assert len({round(best["x"][0], 3) for best in found}) == 3


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (("rastrign",), "use sphere, ellipsoid, rastrigin"),
        (("rosenbrock", "--dim", 1), "2 to 1000000 variables"),
        (("dtlz2", "--dim", 3, "--objectives", 4), "4 to 1000000 variables"),
        (("zdt1", "--objectives", 3), "only the DTLZ"),
        (("schwefel", "--shift", 1), "takes no shift"),
        (("lsgo13", "--dim", 1000), "has 905 variables"),
        (("lsgo1",), "--data"),
        (("lsgo1", "--data", "nowhere"), "nowhere/F1-xopt.txt"),
    ],
)
def test_a_problem_that_cannot_be_is_refused(arguments, words):
    assert words in refusal("--problem", *arguments)


@needs_the_suite
def test_lsgo_matches_the_reference_code(tmp_path):
    with (SHARED / "cec2013lsgo-values.csv").open() as file:
        rows = list(csv.DictReader(file))
    for number in range(1, 16):
        own = [row for row in rows if int(row["function"]) == number]
        size, low, high = int(own[0]["dim"]), float(own[0]["lo"]), float(own[0]["hi"])
        golden = np.arange(1, size + 1) * 0.6180339887498949 % 1
        shift = np.loadtxt(SHARED / "cec2013lsgo" / f"F{number}-xopt.txt")[:size]
        points = {
            "zero": 0 * golden,
            "golden": low + (high - low) * golden,
            "xopt": shift,
            "xopt_near": shift + 0.01 * (golden - 0.5),
        }
        call = ("--problem", f"lsgo{number}", "--data", SHARED / "cec2013lsgo")
        found = values(tmp_path, [points[row["point"]] for row in own], *call)
        assert found == pytest.approx([float(row["value"]) for row in own], rel=1e-9, abs=1e-9)


def test_lsgo_data_is_read_however_it_was_saved(tmp_path):
    shift = np.linspace(-3, 3, 1000)
    call = (np.zeros((1, 1000)), "--problem", "lsgo12", "--data", tmp_path)
    for start, separator in (("", "\n"), ("\ufeff", "\r\n\r\n"), (" ", "; ")):
        (tmp_path / "F12-xopt.txt").write_bytes((start + separator.join(map(str, shift))).encode())
        assert values(tmp_path, *call) == pytest.approx([CLASSIC["rosenbrock"](-shift, None)])
    for text, words in (
        ("1\n2\nx3\n", "line 3: 'x3'"),
        ("1,5\n" * 1000, "2000 numbers"),
        ("nan", "'nan'"),
    ):
        (tmp_path / "F12-xopt.txt").write_text(text)
        assert words in refusal(*call[1:])


@needs_the_suite
@pytest.mark.parametrize(
    ("part", "text", "words"),
    [
        ("p", "1," * 1000, "entry 2 is 1"),
        ("s", "30\n" * 7, "size 1 is 30"),
        ("s", "100\n" * 7, "700"),
    ],
)
def test_damaged_groups_are_refused(tmp_path, part, text, words):
    for path in (SHARED / "cec2013lsgo").glob("F4-*"):
        shutil.copyfile(path, tmp_path / path.name)
    (tmp_path / f"F4-{part}.txt").write_text(text)
    assert words in refusal("--problem", "lsgo4", "--data", tmp_path)


def source(tmp_path, text, name="f.c"):
    (tmp_path / name).write_bytes(text.encode())
    return "--source", tmp_path / name, "--dim", 2, "--bounds", "-1:1"


def test_a_source_file_computes_what_c_would(tmp_path):
    text = (
        '\ufeff#include <math.h> /* no #include "here" */\r\n#define OBJECTIVES 3 //\r'
        "constant double table[] = {2, 3};\r\n"
        "static double y0(double t) { return table[t > 0] * atan2(t, 2); }\r\n"
        "void objective(const double *x, int n, double *f) {\r\n"
        "  f[0] = y0(x[0]) + n; f[1] = pow(x[1], 3) * cos(M_PI * x[0]);\r\n"
        "  f[2] = abs(-2) - 3;\r\n} // \\"
    )
    points = np.array([[0.3, -0.7], [-0.1, 0.9]])
    expected = [
        ((2 + (a > 0)) * np.arctan2(a, 2) + 2, b**3 * cos(pi * a), -1) for a, b in points.tolist()
    ]
    found = values(tmp_path, points, *source(tmp_path, text, 'a "b" \\ $(c).c'))
    np.testing.assert_allclose(found, expected, rtol=1e-14)


HEAD = "double objective(const double *x, int n) {\n"


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("#include <math.h>\n" + HEAD + "  return x[0] + y;\n}", "f.c:3:"),
        (HEAD + "  return sine(x[0]);\n}", "f.c:2:"),
        (HEAD + "  if (n > 9) return 1;\n}", "f.c:3:"),
        (HEAD + "  return x[0];\n", "f.c:1: this '{' is never closed"),
        ("double objective(double x) { return x; }", "f.c:1:"),
        ('\n#include "mine.h"\n' + HEAD + "}", "f.c:2: an objective is one file"),
        ("double f(double x) { return x; } // objective(x)", "must define: double objective("),
        ("#define OBJECTIVES 2000\nvoid objective(const double *x, int n, double *f) {}", "1000"),
    ],
)
def test_an_error_points_at_the_users_line(tmp_path, text, words):
    folder = tmp_path / "temporary"
    folder.mkdir()
    assert words in refusal(*source(tmp_path, text), env={**os.environ, "TMPDIR": str(folder)})
    assert not list(folder.iterdir())


def test_a_missing_compiler_is_named(tmp_path):
    call = source(tmp_path, HEAD + "return 0; }")
    assert "install gcc" in refusal(*call, status=1, env={**os.environ, "CC": str(tmp_path / "cc")})


@pytest.mark.parametrize("name", ["sin", "cos", "tan"])
def test_an_angle_too_large_to_reduce_fails_its_point(tmp_path, name):
    source = tmp_path / "f.c"
    source.write_text(f"double objective(const double *x, int n) {{ return {name}(x[0]); }}")
    angles = np.append(np.geomspace(1e13, 1e15, 500), [1.1e15, -1e18, 1e300])
    found = values(tmp_path, angles, "--source", source, "--dim", 1)
    assert found[:-3] == pytest.approx(getattr(np, name)(angles[:-3]), rel=1e-12)
    assert np.isnan(found[-3:]).all()
