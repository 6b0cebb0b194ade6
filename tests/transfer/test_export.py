import pytest
import skills_ref

from skillhub.library import actions
from skillhub.library.access import visible_skills
from skillhub.library.models import SkillVersion
from skillhub.transfer.views import exports
from tests.support.files import body_of
from tests.transfer.samples import as_bytes, files_in, lay_out, skill, unzipped
from tests.transfer.steps import run, words

WINDOWS = "\ufeff" + skill("Trip Plan", more="allowed-tools: [http_fetch]\nx-owner: finance\n").replace("\n", "\r\n")
FILES = {
    "trip-plan/SKILL.md": as_bytes(WINDOWS),
    "trip-plan/assets/logo.png": bytes(range(256)),
    "会议纪要/SKILL.md": as_bytes(skill("会议纪要", more="allowed-tools: Bash\ndisable-model-invocation: true\n")),
    "plain/SKILL.md": as_bytes(skill("plain")),
}


@pytest.fixture
def export(ada, join, tmp_path):
    actions.create_skill(skill("not-adas"), actor=join("bo"))
    run("import", lay_out(tmp_path / "in", FILES), "--user", ada.email)
    return lambda *options: run("export", tmp_path / "out", "--user", ada.email, *options)


def test_a_plain_export_is_the_imported_bytes_with_one_warning(export, tmp_path):
    (warning,) = export().stderr.splitlines()
    assert warning.endswith("These skills have it: trip-plan, 会议纪要.")
    assert files_in(tmp_path / "out") == FILES
    assert export().exit_code == 0


def test_a_strict_export_is_valid_approves_nothing_and_names_what_it_loses(export, tmp_path):
    assert "disable-model-invocation" in export("--strict").stderr
    assert [skills_ref.validate(folder) for folder in (tmp_path / "out").iterdir()] == [[], [], []]
    assert not any(b"allowed-tools" in data for data in files_in(tmp_path / "out").values())


def test_a_different_file_stays_unless_told_and_its_skill_is_not_half_written(export, tmp_path):
    mine = {"trip-plan/assets/logo.png": b"Mine", "trip-plan/extra.md": b"Extra"}
    out = lay_out(tmp_path / "out", mine)
    (tmp_path / "twin").hardlink_to(out / "trip-plan/assets/logo.png")
    result = export()
    assert (result.exit_code, "Pass --overwrite" in result.stderr) == (1, True)
    assert files_in(out) == {path: data for path, data in FILES.items() if "trip" not in path} | mine
    assert export("--overwrite").exit_code == 0
    assert files_in(out) == mine | FILES
    assert (tmp_path / "twin").read_bytes() == b"Mine"


@pytest.mark.parametrize(
    ("link", "target"), [("trip-plan", ""), ("trip-plan/assets", ""), ("trip-plan/SKILL.md", "key"), ("plain", "gone")]
)
def test_nothing_is_written_through_a_link(export, tmp_path, link, target):
    outside, place = lay_out(tmp_path / "outside", {"key": "Mine"}), tmp_path / "out" / link
    place.parent.mkdir(parents=True)
    place.symlink_to(outside / target)
    result = export("--overwrite")
    assert (result.exit_code, f"{link} is a link" in result.stderr) == (1, True)
    assert files_in(outside) == {"key": b"Mine"}


def test_a_skill_that_cannot_be_exported_is_named_and_the_rest_are_written(ada, export):
    SkillVersion.objects.filter(skill__slug="plain").update(text="x" * 2**21)
    result = export()
    assert (result.exit_code, "plain: error: " in result.stderr, "Exported 2" in result.stdout) == (1, True, True)
    assert "left out: plain" in words(ada.client.get("/export"))


def test_the_page_warns_and_streams_the_same_files_as_an_attachment(ada, export):
    assert "These skills have it: trip-plan, 会议纪要." in words(ada.client.get("/export"))
    assert "disable-model-invocation" in words(ada.client.get("/export?strict"))
    response = ada.client.get("/export?download", headers={"Accept-Encoding": "gzip"})
    assert response["Content-Disposition"] == 'attachment; filename="skills.zip"'
    assert response["X-Content-Type-Options"] == "nosniff"
    assert unzipped(body_of(response)) == FILES


def test_with_many_skills_the_warnings_follow_the_page(ada, export, monkeypatch):
    monkeypatch.setattr(exports, "CHECKED_AT_ONCE", 2)
    assert "Looking for warnings" in words(ada.client.get("/export"))
    assert words(ada.client.get("/export", headers={"HX-Request": "true"})).endswith("trip-plan, 会议纪要.")


def test_one_visible_skill_can_be_exported(ada, export, join):
    own, built_in = (visible_skills(ada).get(slug=slug).pk for slug in ("会议纪要", "web-research"))
    assert list(unzipped(body_of(ada.client.get(f"/skills/{own}/export?download&strict")))) == ["会议纪要/SKILL.md"]
    assert "web-research/SKILL.md" in unzipped(body_of(ada.client.get(f"/skills/{built_in}/export?download")))
    assert join("cy").client.get(f"/skills/{own}/export?download").status_code == 404


def test_with_no_skills_the_page_says_what_to_do(ada):
    assert "Import some" in words(ada.client.get("/export?download"))
