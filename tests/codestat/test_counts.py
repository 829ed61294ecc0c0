"""Each file in cases/ names a source on its first line, and labels each of its lines."""

import json
import os
import random
import re
import shutil
import subprocess
from collections import Counter
from pathlib import Path

import pytest
from support import ROOT, document, run

HERE = Path(__file__).parent
NAMES = {"omp": "openmp", "acc": "openacc", "cl": "opencl"}
KINDS = {"d": "directive", "c": "call", "k": "kernel", "q": "quoted_kernel"}
FORMS = {"plain": ("", "\n"), "windows": ("\ufeff", "\r\n"), "old_mac": ("", "\r")}


def count(*arguments, **options):
    return document("codestat", *arguments, **options)["result"]


def read_case(path):
    name, *rows = path.read_text().splitlines()
    return Path(name).suffix, [(row[:6].split(), row[8:]) for row in rows]


def check_file(found, rows):
    wanted = [
        (number, NAMES.get(label[0], label[0]), KINDS[label[1]])
        for number, (label, _) in enumerate(rows, 1)
        if len(label) == 2
    ]
    listed = [(each["line"], each["framework"], each["kind"]) for each in found["listing"]]
    assert listed == wanted, found["path"]
    assert found["code_lines"] == sum(bool(label) for label, _ in rows), found["path"]
    return Counter((name, kind) for _, name, kind in wanted)


@pytest.mark.parametrize("path", sorted(HERE.glob("cases/*")), ids=lambda path: path.stem)
def test_each_line_has_its_label_however_the_file_was_saved(tmp_path, path):
    suffix, rows = read_case(path)
    for form, (mark, end) in FORMS.items():
        text = mark + end.join(line for _, line in rows)
        (tmp_path / f"{form}{suffix}").write_bytes(text.encode())
    found = count(tmp_path, "--list")
    assert len(found["files"]) == len(FORMS)
    wanted = sum((check_file(each, rows) for each in found["files"]), Counter())
    for name, totals in found["frameworks"].items():
        assert [totals[f"{kind}s"] for kind in KINDS.values()] == [
            wanted[name, kind] for kind in KINDS.values()
        ]
        assert totals["share"] == totals["lines"] / found["code_lines"]


def test_the_order_of_pieces_does_not_matter(tmp_path):
    names = ["comments_and_strings", "calls", "directives", "kernels"]
    pieces = [read_case(HERE / "cases" / f"{name}.txt")[1] + [(["code"], ";")] for name in names]
    draw = random.Random(1)
    made = [[row for piece in draw.choices(pieces, k=8) for row in piece] for _ in range(10)]
    for i, rows in enumerate(made):
        (tmp_path / f"{i}.cu").write_text("".join(f"{line}\n" for _, line in rows))
    for found, rows in zip(count(tmp_path, "--list")["files"], made, strict=True):
        check_file(found, rows)


def test_a_line_of_two_frameworks_is_one_parallel_line(tmp_path):
    (tmp_path / "a.c").write_text("cudaSetDevice(omp_get_thread_num());\nint a;\n")
    found = count(tmp_path)
    assert (found["parallel_lines"], found["share"]) == (1, 0.5)
    assert [found["frameworks"][name]["calls"] for name in ("cuda", "openmp")] == [1, 1]


@pytest.mark.skipif(not shutil.which("cloc"), reason="needs cloc")
def test_code_lines_equal_those_of_cloc():
    folders = [ROOT / "src" / "base", ROOT / "kernels", ROOT / "examples" / "suite"]
    cloc = ["cloc", "--by-file", "--json", "--skip-uniqueness", "--force-lang=OpenCL,cl"]
    cloc += ["--timeout=0", "--include-ext=c,h,cl,cu,cuh", *folders]
    listing = json.loads(subprocess.run(cloc, capture_output=True, check=True).stdout)
    wanted = {path: each["code"] for path, each in listing.items() if path.startswith("/")}
    assert {each["path"]: each["code_lines"] for each in count(*folders)["files"]} == wanted


def gcc_header(name):
    asked = ["gcc", f"-print-file-name=include/{name}"]
    return subprocess.run(asked, capture_output=True, text=True, check=True).stdout.strip()


@pytest.mark.parametrize(
    ("name", "header", "pattern"),
    [
        ("openmp", gcc_header("omp.h"), r"extern [\w *]+\b(omp_\w+) \("),
        ("openacc", gcc_header("openacc.h"), r"\b(acc_\w+) \("),
        ("opencl", "/usr/include/CL/cl.h", r"(?m)^(cl\w+)\("),
        ("cuda", f"{os.environ.get('CUDA_HEADERS')}/cuda.h", r"CUDAAPI (cu\w+)\("),
        ("cuda", f"{os.environ.get('CUDA_HEADERS')}/cuda_runtime_api.h", r"CUDARTAPI (cuda\w+)\("),
    ],
)
def test_every_function_of_the_vendor_is_a_call(tmp_path, name, header, pattern):
    if not Path(header).exists():
        pytest.skip(f"needs {header}")
    functions = set(re.findall(pattern, Path(header).read_text()))
    (tmp_path / "a.c").write_text("".join(f"{function}();\n" for function in functions))
    listing = count(tmp_path, "--list")["files"][0]["listing"]
    assert len(functions) > 30
    assert {each["text"][:-3] for each in listing if each["framework"] == name} == functions


def test_links_binaries_and_pipes_do_no_harm(tmp_path):
    tree = tmp_path / "tree"
    (tree / ".git").mkdir(parents=True)
    for path in (tree / "real.c", tree / ".git" / "old.c", tmp_path / "outside.c"):
        path.write_text("int a;\n")
    for link, target in {"loop": ".", "up": "..", "a.c": "real.c", "self.c": "self.c"}.items():
        (tree / link).symlink_to(target)
    (tree / "binary.c").write_bytes(b"\x7fELF\0\n#pragma omp parallel\n")
    os.truncate(tree / "binary.c", 1 << 33)
    (tree / "wide.c").write_text("int a;\n", encoding="utf-16")
    (tree / "notes.txt").write_text("#pragma omp parallel\n")
    (tree / "empty.h").touch()
    os.mkfifo(tree / "pipe.c")
    found = count(tree, tree / "real.c", tree / "loop")
    assert (found["code_lines"], found["parallel_lines"]) == (1, 0)
    assert [Path(each["path"]).name for each in found["files"]] == ["empty.h", "real.c"]
    skipped = {Path(each["path"]).name: each["reason"] for each in found["skipped"]}
    assert skipped.keys() == {"binary.c", "wide.c", "pipe.c", "self.c"}
    assert "UTF-16" in skipped["wide.c"]


def test_bundled_code_is_pointed_out_and_can_be_excluded(tmp_path):
    (tmp_path / "src" / "third_party").mkdir(parents=True)
    (tmp_path / "src" / "main.c").write_text("#pragma omp parallel\n")
    (tmp_path / "src" / "third_party" / "lib.c").write_text("cudaFree(a);\nint b;\n")
    text = run("codestat", tmp_path, "--list").stdout
    assert "--exclude third_party" in text
    assert "main.c:1: openmp directive: #pragma omp parallel" in text
    whole = tmp_path / "src" / "third_party"
    for pattern in ("third_party", "src/third_party/", "./src/third_party", "x,lib.*", whole):
        assert count("src", "--exclude", pattern, cwd=tmp_path)["code_lines"] == 1
    assert count("src", "--exclude", "party", cwd=tmp_path)["code_lines"] == 3


def test_a_config_adds_a_framework_or_extends_one(tmp_path):
    (tmp_path / "a.cpp").write_text(
        "KOKKOS_INLINE_FUNCTION int f() {\n}\nKokkos::fence();\nint a = _clMalloc(4);\n"
    )
    (tmp_path / "own.json").write_text('\ufeff{"name": "opencl", "calls": "_cl*"}\r\n')
    configs = f"{HERE / 'format-1' / 'kokkos.json'},{tmp_path / 'own.json'}"
    found = count(tmp_path, "--config", configs)["frameworks"]
    assert (found["kokkos"]["kernels"], found["kokkos"]["calls"]) == (2, 1)
    assert found["opencl"]["calls"] == 1


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('{"name": "a",\n}', "line 2"),
        ('{"name": "a", "call": ["b_*"]}', 'the nearest is "calls"'),
        ('{"name": "a", "calls": ["*"]}', "two plain characters"),
        ('{"name": "a", "directives": ["#pragma a"]}', "one word"),
        ('{"calls": []}', '"name" is missing'),
        ('{"format": 2, "name": "a"}', '"format": 1'),
    ],
)
def test_a_bad_config_is_refused(tmp_path, text, cause):
    (tmp_path / "bad.json").write_text(text)
    done = run("codestat", tmp_path, "--config", tmp_path / "bad.json")
    assert (done.returncode, "bad.json" in done.stderr, cause in done.stderr) == (2, True, True)


def test_a_missing_path_and_a_huge_source_are_refused(tmp_path):
    assert run("codestat", tmp_path / "absent").returncode == 2
    (tmp_path / "huge.c").write_text("int a;\n" * 10000)
    os.truncate(tmp_path / "huge.c", 1 << 29)
    done = run("codestat", tmp_path)
    assert (done.returncode, "256 MiB" in done.stderr) == (2, True)


def test_unclosed_constructs_end_and_threads_change_nothing(tmp_path):
    pieces = ["cudaFree(", "__global__ f() {", "__device__ ", "k<<<", "sycl::a::", "#if A", "'\\"]
    for i, piece in enumerate([*pieces, "attributes(global) subroutine a"]):
        (tmp_path / f"{i}.{'c' if piece in pieces else 'f90'}").write_text(f"{piece}\n" * 20000)
    found = count(tmp_path, "--threads", 3)
    assert found["code_lines"] == 8 * 20000
    assert found == count(tmp_path, "--threads", 1) == count(tmp_path, "--threads", 0)
