"""What `cmake --install` delivers, used from outside the checkout."""

import os
import re
import shlex
import shutil
import subprocess

import pytest
from support import ROOT, run

BUILD = os.environ.get("EVOWATT_BUILD", ROOT / "build")
IO_HEADERS = {"io.h", "report.h", "compare.h", "experiments.h", "simulation.h"}
APART = {"evowatt.h", "balance_mpi.h", *IO_HEADERS}
PROGRAM = """#include <evowatt/evowatt.h>
#include <evowatt/io.h>
#include <stdio.h>
int main(void) { ew_dataset_free(NULL); return puts(ew_version()) < 0; }
"""


def output(*words, **options):
    done = subprocess.run(list(map(str, words)), capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def library_examples(folder):
    """The programs in suite/ are inputs of `compare`, and do not use the library."""
    return [path for path in folder.rglob("*.c") if folder / "suite" not in path.parents]


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    """Moved after installing, so nothing may remember where it was."""
    folder = tmp_path_factory.mktemp("installed")
    output("cmake", "--install", BUILD, "--prefix", folder / "first")
    return (folder / "first").rename(folder / "moved")


@pytest.fixture(scope="module")
def libraries(prefix):
    return next(prefix.rglob("libevowatt.so")).parent


@pytest.fixture(scope="module")
def options():
    names = re.findall(r"^  ([a-z]+) ", run("--help").stdout, re.M)
    assert "select" in names
    return {name: re.findall(r"^  (--[\w-]+)", run(name, "--help").stdout, re.M) for name in names}


def test_libraries_export_just_what_the_headers_declare(prefix, libraries):
    exported = set()
    for name in ("libevowatt.so", "libevowatt_io.so"):
        assert f"[{name}.1]" in output("readelf", "-d", libraries / name)
        exported |= set(output("nm", "-D", "--defined-only", libraries / name).split()[2::3])
    headers = "".join(path.read_text() for path in (prefix / "include/evowatt").iterdir())
    assert exported == set(re.findall(r"^EW_API [^(;]*\b(ew_\w+)\(", headers, re.M))


def test_the_core_needs_only_the_c_library(libraries):
    needed = re.findall(r"NEEDED.*\[(.*)\]", output("readelf", "-d", libraries / "libevowatt.so"))
    assert needed and all(re.match(r"lib(c|m|dl|pthread)\.so|ld-linux", name) for name in needed)


def test_no_start_waits_for_the_libraries_of_a_few_formats(prefix, libraries):
    for binary in (prefix / "bin/evowatt", libraries / "libevowatt_io.so"):
        loaded = output("ldd", binary)
        assert "libjansson" in loaded and not re.search("lib(hdf5|matio|zip|crypto)", loaded)


def test_no_binary_looks_for_libraries_in_the_current_folder(prefix, libraries):
    for binary in (prefix / "bin/evowatt", f"{BUILD}/evowatt", *libraries.glob("*.so")):
        for path in re.findall(r"R(?:UN)?PATH.*\[(.*)\]", output("readelf", "-d", binary)):
            assert all(folder.startswith(("/", "$ORIGIN")) for folder in path.split(":")), binary


def test_one_header_includes_all_the_core_and_each_stands_alone(prefix):
    folder, compiler = prefix / "include", os.environ.get("CC", "cc")
    headers = {path.name: path for path in (folder / "evowatt").iterdir()}
    reached = output(compiler, "-MM", f"-I{folder}", "-x", "c", headers["evowatt.h"])
    assert headers.keys() - set(re.findall(r"\w+\.h", reached)) <= APART
    del headers["balance_mpi.h"]
    strict = ("-fsyntax-only", "-Wall", "-Wextra", "-pedantic", "-Werror", f"-I{folder}")
    output(compiler, *strict, "-std=c11", "-x", "c", *headers.values())
    if shutil.which("c++"):
        output("c++", *strict, "-std=c++17", "-x", "c++", headers["evowatt.h"], headers["io.h"])


def test_cmake_finds_the_package(prefix, tmp_path):
    (tmp_path / "main.c").write_text(PROGRAM)
    (tmp_path / "CMakeLists.txt").write_text(
        "cmake_minimum_required(VERSION 3.16)\nproject(user C)\nfind_package(evowatt REQUIRED)\n"
        "add_executable(user main.c)\ntarget_link_libraries(user evowatt::evowatt evowatt::io)\n"
    )
    output("cmake", "-S", tmp_path, "-B", tmp_path / "build", f"-DCMAKE_PREFIX_PATH={prefix}")
    output("cmake", "--build", tmp_path / "build")
    assert "evowatt " + output(tmp_path / "build/user") == output(
        prefix / "bin/evowatt", "--version"
    )


def test_pkg_config_links_the_core_alone(libraries, tmp_path):
    paths = {"PKG_CONFIG_PATH": libraries / "pkgconfig", "LD_LIBRARY_PATH": libraries}
    options = {"env": {**os.environ, **paths}, "cwd": tmp_path}
    flags = output("pkg-config", "--cflags", "--libs", "evowatt-core", **options).split()
    assert "-levowatt_io" not in flags
    output(os.environ.get("CC", "cc"), ROOT / "examples/optimize_from_c.c", *flags, **options)
    assert "553.58" in output("./a.out", **options)  # 6 pi (500 / pi)^(2/3)


@pytest.mark.parametrize(
    "name", sorted(str(path.relative_to(ROOT)) for path in library_examples(ROOT / "examples"))
)
def test_installed_examples_build_against_the_installed_library(prefix, libraries, tmp_path, name):
    (source,) = prefix.glob(f"share/doc/*/{name}")
    compiler = "mpicc" if "<mpi.h>" in source.read_text() else os.environ.get("CC", "cc")
    if not shutil.which(compiler):
        pytest.skip("MPI is not installed")
    options = {"env": {**os.environ, "PKG_CONFIG_PATH": libraries / "pkgconfig"}, "cwd": tmp_path}
    flags = output("pkg-config", "--cflags", "--libs", "evowatt", **options).split()
    output(compiler, source, *flags, "-lm", **options)
    assert (tmp_path / "a.out").exists()


def test_the_man_page_has_every_option(prefix, options):
    page = prefix / "share/man/man1/evowatt.1"
    sections = page.read_text().replace("\\-", "-").split('.SH "EVOWATT ')[1:]
    found = {
        part.split('"')[0].lower(): re.findall(r"^\\fB(--[\w-]+)", part, re.M) for part in sections
    }
    assert found == options
    if shutil.which("groff"):
        assert not subprocess.run(["groff", "-man", "-ww", "-z", page], capture_output=True).stderr


def complete_in_bash(prefix, line):
    words = line.split(" ")
    script = f"""source {shlex.quote(str(prefix))}/share/bash-completion/completions/evowatt
        COMP_WORDS=({shlex.join(words)}) COMP_CWORD={len(words) - 1}
        _evowatt {shlex.join([words[0], words[-1], words[-2]])}; echo "${{COMPREPLY[@]}}" """
    return output("bash", "-c", script).split()


def complete_in_fish(prefix, line):
    if not shutil.which("fish"):
        pytest.skip("fish is not installed")
    script = "function evowatt; end; source $argv[1]; complete -C $argv[2]"
    file = prefix / "share/fish/vendor_completions.d/evowatt.fish"
    lines = output("fish", "--no-config", "-c", script, file, line).splitlines()
    return [each.split("\t")[0] for each in lines]


@pytest.mark.parametrize("complete", [complete_in_bash, complete_in_fish])
def test_completion(prefix, options, complete):
    assert set(complete(prefix, "evowatt ")) >= options.keys()
    for name, own in options.items():
        assert sorted(complete(prefix, f"evowatt {name} --")) == sorted([*own, "--help"])
    assert complete(prefix, "evowatt select t.csv --task reg") == ["regression"]
    assert complete(prefix, "evowatt optimize --topology t") == ["torus"]


@pytest.mark.skipif(not shutil.which("zsh"), reason="zsh is not installed")
def test_zsh_is_given_every_option(prefix, options):
    script = '_arguments() { print -rl -- "$@" }; words=(evowatt $2 --) CURRENT=3; source $1'
    for name, own in options.items():
        given = output(
            "zsh", "-fc", script, "-", prefix / "share/zsh/site-functions/_evowatt", name
        )
        assert re.findall(r"^\*?(--[\w-]+)", given, re.M) == ["--help", *own]


def test_the_manual_gives_commands_only_options_that_they_have(options):
    checked = 0
    for page in (ROOT / "README.md", *ROOT.glob("docs/**/*.md")):
        for name, rest in re.findall(r"evowatt ([a-z]+) ((?:\\\n|[^\n`|;#&])*)", page.read_text()):
            rest = re.sub(r"'[^']*'|\"[^\"]*\"", "", rest).split(" -- ")[0]
            for option in re.findall(r"(?<![\w-])--[a-z][\w-]*", rest) if name in options else ():
                assert option in [*options[name], "--help"], f"{page.name}: {name} {option}"
                checked += 1
    assert checked
