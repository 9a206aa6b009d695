import yaml
from click.testing import CliRunner

from taxasift.workspace.commands import main
from tests.workspaces import Workspace


def taxasift(*arguments, **options):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False, **options)


def files_of(workspace):
    raw = workspace.root / "data/01_raw"
    return ("--counts", raw / "counts.csv", "--metadata", raw / "metadata.csv")


def test_init_writes_a_study_that_runs_and_states_the_task(fresh, tmp_path):
    root = tmp_path / "a new study"
    result = taxasift("init", root, *files_of(fresh), "--target", "status", "--group", "subject")
    assert "classification into 2 classes" in result.output
    entry = yaml.safe_load((root / "conf/local/parameters.yml").read_text())["datasets"]["counts"]
    assert entry["targets"] == {"status": {"column": "status", "task": "classification"}}
    assert (root / ".telemetry").read_text() == "consent: false\n"
    Workspace(root).run("--pipelines", "data_curation")
    assert Workspace(root).table("curation")["groups"].tolist() == [30]


def test_init_takes_a_folder_and_a_tree_and_writes_paths_that_travel(tmp_path):
    (reports := tmp_path / "project/reports").mkdir(parents=True)
    for at in range(12):
        (reports / f"S{at}_profile.txt").write_text(f"k__a\t{5 + at % 5}\nk__b\t{9 + at % 7}\n")
    sheet, tree = reports.with_name("m.csv"), reports.with_name("t.nwk")
    sheet.write_text("id,ph\n" + "".join(f"S{at},{at * 7 % 12}.5\n" for at in range(12)))
    tree.write_text("(k__a:1,k__b:2);")
    files = ("--counts", reports, "--metadata", sheet, "--tree", tree)
    result = taxasift("init", tmp_path / "project/study", *files, "--target", "ph")
    assert "12 samples and 2 taxa" in result.output

    workspace = Workspace((tmp_path / "project").rename(tmp_path / "moved") / "study")
    reports = tmp_path / "moved/reports"
    curate = ("--pipelines", "data_curation", "--only-missing-outputs")
    last = reports / "S11_profile.txt"
    for change, n_samples in (
        (lambda: None, 12),
        (last.unlink, 11),
        (lambda: last.write_text("k__a\t3\nk__b\t4\n"), 12),
        (lambda: last.write_text("k__a\t0\nk__b\t0\n"), 11),
    ):
        change()
        workspace.run(*curate)
        assert workspace.table("curation")["samples"].tolist() == [n_samples]


def test_init_overwrites_nothing(fresh):
    (fresh.root / "conf/base/parameters.yml").write_text("# mine")
    before = {path: path.read_bytes() for path in fresh.root.rglob("*") if path.is_file()}
    result = taxasift("init", fresh.root, *files_of(fresh), "--target", "ph", "--group", "none")
    assert {path: path.read_bytes() for path in before} == before
    assert "add this to it yourself" in result.output and "task: regression" in result.output


def test_init_names_an_unknown_column_and_makes_nothing(fresh, tmp_path):
    result = taxasift("init", tmp_path / "new", *files_of(fresh), "--target", "Statos")
    assert result.exit_code == 1 and "Did you mean 'status'" in result.output
    assert not (tmp_path / "new").exists()


def test_clean_frees_old_versions_and_cells_but_nothing_current(finished):
    for seed in (1, 2):
        finished.run("--namespaces", "lakes.ph", "--params", f"validation.seed={seed}")
    finished.run()
    raw, published = sorted(finished.root.glob("data/01_raw/*")), finished.published()
    assert "cached fits" in taxasift("clean", finished.root, input="n\n").output
    assert len(finished.versions("lakes/ph/trials")) == 3

    taxasift("clean", finished.root, "--yes")
    assert len(finished.versions("lakes/ph/trials")) == 2
    assert not list(finished.root.glob("data/cells/*"))
    assert (sorted(finished.root.glob("data/01_raw/*")), finished.published()) == (raw, published)
    assert len(finished.versions("lakes/ph/model")) == 2
    assert "fits" not in finished.run()


def test_example_files_are_never_written_over_others(tmp_path):
    (tmp_path / "metadata.tsv").write_text("mine")
    result = taxasift("example", tmp_path)
    assert result.exit_code == 1 and "metadata.tsv" in result.output
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]
