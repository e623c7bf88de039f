"""gate on two git revisions, in the kinds of repository that CI jobs have. All are local."""
import os
import shlex
import shutil
from pathlib import Path

import pytest

from costs import ONE_CASE, comparisons, only
from helpers import ROOT, even_in_ci, execute, need_program, run

NO_VERDICT = ("--budget", 0.001, "--inconclusive", "pass")
COMPILE = f"cc -O2 -shared -fPIC -I'{ROOT}/include' mine.c -o mine.so"


def git(*words):
    return execute(need_program("git"), "-c", "user.name=test", "-c", "user.email=test@invalid",
                   "-c", "protocol.file.allow=always", *words, expect=0).stdout


def commit(algorithm):
    shutil.copy(ROOT / f"algorithms/vm/{algorithm}.c", "mine.c")
    git("add", "mine.c")
    git("commit", "--quiet", "--message", algorithm)


@pytest.fixture(autouse=True)
def history(tmp_path, monkeypatch):
    """A repository whose HEAD allocates, and whose HEAD~ does not."""
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(tmp_path / "gitconfig"))
    monkeypatch.setenv("FRAMECHECK_CACHE", str(tmp_path / "cache"))
    git("init", "--quiet", "origin")
    os.chdir("origin")
    commit("innermost-outward")
    git("tag", "v1")
    commit("full-then-slice")


def assert_head_allocates(base="HEAD~", first="true", **options):
    result = run("gate", base, "HEAD", "--build", f"{first} && {COMPILE}", "--subject", "mine.so",
                 *ONE_CASE, *NO_VERDICT, expect=1, **options)
    assert only(comparisons(result, "allocations"))["verdict"] == "slower"
    assert f" to HEAD ({git('rev-parse', 'HEAD')[:7]}): " in result.json["summary"]


def test_a_build_sees_a_clean_checkout_and_leaves_ours_alone():
    Path("mine.c").write_text("uncommitted")
    assert_head_allocates(first='git describe --tags && test -z "$(git status --porcelain)"')
    assert git("status", "--porcelain") == " M mine.c\n"


def test_in_a_hook_the_index_is_left_alone():
    index = Path(".git/index").resolve()
    before = index.read_bytes()
    assert_head_allocates(first="git rm --cached mine.c",
                          env={"GIT_DIR": ".git", "GIT_INDEX_FILE": str(index)})
    assert index.read_bytes() == before


@pytest.mark.parametrize("flags", [("--filter=blob:none",), ("--filter=tree:0", "--sparse"),
                                   ("--depth=2",)])
def test_a_partial_or_shallow_clone(flags):
    git("config", "uploadpack.allowFilter", "true")
    commit("counted-skip")
    commit("full-then-slice")
    git("clone", "--quiet", *flags, Path.cwd().as_uri(), "../clone")
    os.chdir("../clone")
    assert_head_allocates(first="git log --oneline")


def test_a_linked_working_tree():
    git("worktree", "add", "--quiet", "../linked")
    os.chdir("../linked")
    assert_head_allocates()


def test_a_repository_of_another_user_under_safe_directory():
    if os.geteuid() != 0:
        pytest.skip(even_in_ci("only root can give a repository away"))
    execute("chown", "-R", "65534", ".", expect=0)
    assert "safe.directory" in run("gate", "HEAD~", "HEAD", "--subject", "mine.c", expect=2).stderr
    git("config", "--global", "safe.directory", Path.cwd())
    assert_head_allocates()


@pytest.mark.parametrize("folder", [".", "../elsewhere/clone"])
def test_a_relative_submodule_url(folder):
    git("clone", "--quiet", ".", "../library")
    git("submodule", "--quiet", "add", "../library", "library")
    commit("innermost-outward")
    commit("full-then-slice")
    if folder != ".":
        git("clone", "--quiet", ".", folder)
    os.chdir(folder)
    assert_head_allocates(first="git -c protocol.file.allow=always submodule update --init && "
                                "test -f library/mine.c")


@pytest.mark.parametrize("subject", [("--subject", "mine.c"),
                                     ("--subject", "mine.so", "--build", COMPILE)])
def test_a_reproducer_checks_the_revision_and_not_the_working_tree(subject):
    commit("ruby-3.0.0")
    found = run("gate", "HEAD~", "HEAD", *subject, "--shape", "method hidden", "--count", 1,
                *NO_VERDICT, expect=1).findings[0]
    commit("innermost-outward")
    execute("sh", "-c", COMPILE, expect=0)
    assert run(*shlex.split(found["reproduce"])[1:], expect=1).faults == {found["fault"]}


@pytest.mark.parametrize("words, cause", [
    (("--subject", "mine.c"), "REVISION"), (("HEAD", "--build", "make"), "--subject"),
    (("HEAD", "--subject", "mine.c", "--save-case", "case.json"), "--save-case")])
def test_bad_usage_of_a_check_of_a_revision(words, cause):
    assert cause in run("check", *words, expect=2).stderr


def test_a_bad_revision_or_build_is_bad_input():
    assert "'nope'" in run("gate", "nope", "HEAD", "--subject", "mine.c", expect=2).stderr
    failed = run("gate", "HEAD~", "HEAD", "--subject", "mine.c", "--build", "echo no rule; exit 7",
                 expect=2)
    assert "no rule" in failed.stderr and "code 7" in failed.stderr


def builds_for(command, **options):
    """Gates two revisions, and returns how many of them were built."""
    Path("../builds").write_text("")
    log = shlex.quote(str(Path("..").resolve()))
    assert_head_allocates(first=f"(cd {log} && echo >>builds) && {command}", **options)
    return len(Path("../builds").read_text())


def test_a_revision_is_built_once_for_each_command_and_set_of_flags():
    assert [builds_for("true"), builds_for("true"), builds_for("true; true")] == [2, 0, 2]
    assert builds_for("true", env={"CFLAGS": "-O1"}) == 2
    assert [builds_for("echo $MINE", env={"MINE": value, "OTHER": other})
            for value, other in ("ab", "ac", "bc")] == [2, 0, 2]


def test_a_changed_script_outside_the_checkout_is_run_again():
    script = Path("../build.sh").resolve()
    script.write_text("true")
    assert [builds_for(f"sh {script}"), builds_for(f"sh {script}")] == [2, 0]
    script.write_text("true; true")
    assert builds_for(f"sh {script}") == 2


def test_a_damaged_or_failed_build_is_not_used():
    builds_for("true")
    libraries = list(Path("../cache/revisions").glob("*/tree/mine.so"))
    shutil.copy(*libraries)
    assert builds_for("true") == 1
    Path("../fails").touch()
    unless = f"! (cd {shlex.quote(str(Path('..').resolve()))} && test -e fails)"
    run("gate", "HEAD~", "HEAD", "--build", f"{COMPILE} && {unless}", "--subject", "mine.so",
        expect=2)
    run("gate", "HEAD~", "HEAD", "--build", f"{COMPILE} && {unless}", "--subject", "mine.so",
        expect=2)


def test_the_cache_keeps_only_the_latest_revisions():
    for number in range(5):
        builds_for(f"true {number}")
    assert len(list(Path("../cache/revisions").iterdir())) == 8
    assert builds_for("true 4") == 0


def test_the_time_limit_holds_for_a_build():
    result = run("gate", "HEAD~", "HEAD", "--build", "sleep 1000", "--subject", "mine.c", "--time",
                 0.1, expect=3)
    assert "building HEAD~: the time limit was reached" in result.stderr


@pytest.mark.parametrize("command", [COMPILE, "false"])
def test_the_cache_is_private_and_holds_no_token(command):
    git("remote", "add", "origin", "file:///secret-token/mine.git")
    run("gate", "HEAD", "HEAD", "--build", command, "--subject", "mine.so", *ONE_CASE, *NO_VERDICT,
        expect=0 if command == COMPILE else 2)
    [entry] = Path("../cache/revisions").iterdir()
    assert entry.stat().st_mode & 0o077 == 0
    execute("grep", "-r", "secret-token", entry, expect=1)
