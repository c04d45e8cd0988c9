"""The output folder: the same bytes however they were made, and nothing else ever overwritten."""

import shlex
from dataclasses import replace

import pytest

import hardcheck
from hardcheck.families import generation
from hardcheck.families.catalogue import make_plan
from hardcheck.families.folder import JOURNAL
from hardcheck.families.generation import generate_folder
from hardcheck.runtime.errors import InputError

REQUEST = make_plan("set-splitting", 12, answer="no", count=4, formats="csv,npz,smt2", disguise=True)
FIRST, *_, LAST = (item.files["csv"] for item in REQUEST.items())


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.fixture(scope="module")
def reference(tmp_path_factory):
    folder = tmp_path_factory.mktemp("reference")
    generate_folder(REQUEST, folder, jobs=1)
    return contents(folder)


def fill(folder, files):
    for name, content in files.items():
        (folder / name).write_bytes(content)


def interrupt(folder, after):
    def stop(done, total):
        if done == after:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        generate_folder(REQUEST, folder, jobs=1, on_progress=stop)


def test_the_library_and_the_manifests_command_give_the_same_bytes(reference, tmp_path, cli):
    options = {"answer": "No", "count": 4, "formats": ["smt2", "CSV", "npz"], "disguise": True}
    result = hardcheck.generate("set-splitting", 12, tmp_path / "new" / "library", jobs=2, **options)
    assert cli(*shlex.split(result.command)[1:], "-o", "again").code == 0
    assert contents(tmp_path / "new" / "library") == contents(tmp_path / "again") == reference
    assert len(reference) == 4 * 4 + 1


def test_an_interrupted_run_is_finished_without_redoing_its_work(reference, tmp_path, monkeypatch):
    interrupt(tmp_path, after=2)
    assert "manifest.json" not in contents(tmp_path)
    # What a kill at the worst moment leaves.
    fill(tmp_path, {f".{'0' * 32}.partial": b"x1,", JOURNAL: (tmp_path / JOURNAL).read_bytes() + b'\n{"entry": {"na'})
    made, run_all = [], generation.run_all
    monkeypatch.setattr(generation, "run_all", lambda tasks, *rest: made.extend(tasks) or run_all(tasks, *rest))
    generate_folder(REQUEST, tmp_path, jobs=1)
    assert [task.args[0].number for task in made] == [2, 3]
    assert contents(tmp_path) == reference


@pytest.mark.parametrize("lost", [[], [FIRST], [FIRST, "manifest.json"]])
def test_lost_files_are_made_again(reference, tmp_path, lost):
    fill(tmp_path, {name: content for name, content in reference.items() if name not in lost})
    generate_folder(REQUEST, tmp_path, jobs=1)
    assert contents(tmp_path) == reference


@pytest.mark.parametrize(
    ("name", "cause"),
    [("notes.txt", "holds notes.txt"), (LAST, "differs"), ("manifest.json", "not valid JSON")],
)
def test_a_folder_with_other_contents_is_left_as_it_was(tmp_path, name, cause):
    fill(tmp_path, {name: b"mine"})
    with pytest.raises(InputError, match=cause):
        generate_folder(REQUEST, tmp_path, jobs=1)
    assert contents(tmp_path) == {name: b"mine"}


@pytest.mark.parametrize("finished", [True, False])
def test_another_command_or_an_edited_file_is_refused(reference, tmp_path, finished):
    fill(tmp_path, reference) if finished else interrupt(tmp_path, after=1)
    fill(tmp_path, {FIRST: b"edited"})
    before = contents(tmp_path)
    for request, cause in [(replace(REQUEST, count=5), "another command"), (REQUEST, f"{FIRST} differs")]:
        with pytest.raises(InputError, match=cause):
            generate_folder(request, tmp_path, jobs=1)
        assert contents(tmp_path) == before


@pytest.mark.parametrize("moment", [0, 2])
@pytest.mark.parametrize("other", [REQUEST, make_plan("xor", 6)])
def test_a_second_run_at_the_same_time_is_refused(reference, tmp_path, moment, other):
    def intrude(done, total):
        if done == moment:
            with pytest.raises(InputError, match="another run"):
                generate_folder(other, tmp_path, jobs=1)

    generate_folder(REQUEST, tmp_path, jobs=1, on_progress=intrude)
    assert contents(tmp_path) == reference


def test_a_file_is_not_a_folder(tmp_path):
    fill(tmp_path, {"file": b"mine"})
    with pytest.raises(InputError, match="cannot be the output folder"):
        generate_folder(REQUEST, tmp_path / "file")


@pytest.mark.parametrize("finished", [True, False])
def test_instances_that_another_release_named_are_not_added_to(reference, tmp_path, finished):
    fill(tmp_path, reference) if finished else interrupt(tmp_path, after=1)
    record = tmp_path / ("manifest.json" if finished else JOURNAL)
    record.write_text(record.read_text().replace(FIRST, "set-splitting-12-0000.csv"))
    before = contents(tmp_path)
    with pytest.raises(InputError, match="which this command does not write"):
        generate_folder(REQUEST, tmp_path, jobs=1)
    assert contents(tmp_path) == before


def test_names_differ_between_commands_but_not_as_a_set_grows():
    options = [{}, {"answer": "no"}, {"answer": "mixed"}, {"seed": 1}, {"model": "dnf:2"}, {"disguise": True}]
    options += [{"parameters": {"modulus": 5}}, {"blind": True}]
    assert len({make_plan("linear", 9, **more).items()[0].name for more in options}) == len(options)
    few, many = (make_plan("linear", sizes, answer="mixed", count=n).items() for sizes, n in [(9, 5), ([12, 9], 200)])
    assert few == many[:5] and [item.request.size for item in many] == [9] * 200 + [12] * 200
    assert 160 < [item.request.answer for item in many].count("yes") < 240


def test_a_blind_set_shows_nothing_until_it_is_whole_and_goes_on_with_its_secret_seed(tmp_path):
    def stop(done, total):
        if done == 2:
            raise KeyboardInterrupt

    key, public = tmp_path / "key", tmp_path / "public"
    seed = generation.choose_seed(None, key)
    assert seed != generation.choose_seed(None, key) and seed > 2**64
    with pytest.raises(KeyboardInterrupt):
        generate_folder(make_plan("linear", 5, count=4, seed=seed, blind=True), public, key, jobs=1, on_progress=stop)
    assert not public.exists()
    made = hardcheck.generate("linear", 5, public, count=4, blind=key, jobs=1)
    assert f"--seed {seed} " in made.command and len(contents(public)) == 4
