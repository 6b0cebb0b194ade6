"""Open WebUI's export: objects that hold a skill's files, or only its text."""

import base64

from skillhub.core.words import gettext as _

from ..names import slugify
from ..paths import MAIN_FILE, check_paths, check_sizes
from ..problems import Problem, SkillFileError, listed, quoted
from ..reading.bundle import parse_bundle
from ..reading.frontmatter import has_frontmatter
from ..reading.reader import read_parts
from ..source import BOM, Source, decode
from ..values import Values
from ..writing.editor import edit
from ..writing.writer import compose
from .items import Found
from .records import Record, as_record, keeping, list_in, rest_of, text_in

_READ = {"id", "name", "description", "files", "content", "meta"}
# They describe the skill's place on the server that it came from.
_LOCAL = {"is_active", "user", "user_id", "access_grants", "access_control", "write_access", "created_at", "updated_at"}


def is_skill(record: Record) -> bool:
    return "files" in record or "content" in record


def is_evident(record: Record) -> bool:
    """package.json has "files" too, and many things have "content"."""
    if isinstance(files := record.get("files"), list):
        return any(isinstance(file, dict) and _is_main(str(file.get("path"))) for file in files)
    return {"id", "name", "content", "description"} <= record.keys()


def load(path: str, record: Record) -> Found:
    warnings: list[str] = []
    original, files = _contents(record, warnings)
    identifier = text_in(record, "id")
    text, slug = _skill_file(original, record, warnings)
    meta = rest_of(record["meta"]) if isinstance(record.get("meta"), dict) else record.get("meta")
    rest = rest_of(rest_of(record, _READ | _LOCAL) | {"meta": meta, "id": "" if identifier == slug else identifier})
    try:
        skill = parse_bundle(keeping(text, "open-webui", rest), files)
    except SkillFileError:
        skill = parse_bundle(text, files)
        warnings.append(
            _("The frontmatter has no room for %(rest)s, which were left out. Add what you need.")
            % {"rest": listed(list(rest))}
        )
    if isinstance(meta, dict) and "i18n" in meta:
        warnings.append(_('The translations in "meta.i18n" are not used. Add each as a file such as SKILL.fr.md.'))
    return Found(path, slug or skill.slug, skill, files, tuple(Problem(None, warning) for warning in warnings))


def _is_main(path: str) -> bool:
    return path.lower() == MAIN_FILE.lower()


def _contents(record: Record, warnings: list[str]) -> tuple[str, dict[str, bytes]]:
    files: dict[str, bytes] = {}
    listing = [as_record(file) for file in list_in(record, "files")]
    check_sizes([0 for file in listing if not _is_main(text_in(file, "path"))])
    for file in listing:
        path = text_in(file, "path")
        if (path := MAIN_FILE if _is_main(path) else path) in files:
            raise SkillFileError(
                _("The skill holds %(path)s more than once. Remove all but one.") % {"path": quoted(path)}
            )
        files[path] = _bytes_of(file, path)
    main, content = files.pop(MAIN_FILE, None), text_in(record, "content")
    check_paths({path: len(data) for path, data in files.items()})
    if main is None and not isinstance(record.get("content"), str):
        raise SkillFileError(
            _('The skill has neither a %(main_file)s among its "files" nor any "content". Add one.')
            % {"main_file": MAIN_FILE}
        )
    text = decode(content if main is None else main)
    if content.strip() and content.strip() not in text:
        warnings.append(
            _('"content" differs from %(main_file)s and was left out. Copy in anything that you need from it.')
            % {"main_file": MAIN_FILE}
        )
    return text, files


def _bytes_of(file: Record, path: str) -> bytes:
    content, encoding = file.get("content"), text_in(file, "encoding").lower()
    if not isinstance(content, str):
        raise SkillFileError(_('%(path)s has no "content". Export the skill again.') % {"path": quoted(path)})
    if encoding in {"", "utf-8", "utf8", "text"}:
        return content.encode()
    if encoding != "base64":
        raise SkillFileError(
            _('%(path)s has the encoding %(encoding)s. Use "base64" or plain text.')
            % {"path": quoted(path), "encoding": quoted(encoding)}
        )
    try:
        return base64.b64decode("".join(content.split()), validate=True)
    except ValueError:
        raise SkillFileError(
            _("%(path)s is not valid base64. Export the skill again.") % {"path": quoted(path)}
        ) from None


def _skill_file(text: str, record: Record, warnings: list[str]) -> tuple[str, str]:
    """The text with the object's name and description, and its slug."""
    name, description, identifier = (text_in(record, key).strip() for key in ("name", "description", "id"))
    source = Source(text)
    if not has_frontmatter(source):
        if not name and not identifier:
            raise SkillFileError(_('The skill has no name. Fill in "name".'))
        text = compose(name=name or identifier, description=description, instructions=text.lstrip(BOM), tools=())
        return text, slugify(identifier)
    own, frontmatter = read_parts(source, "")
    slug = slugify(own.exported_as or own.name) or slugify(identifier)
    values = Values.tidy(name or own.name or identifier, description or own.description, own.instructions, own.tools)
    for key in ("name", "description"):
        replaced = frontmatter.text(key) if frontmatter else ""
        if replaced not in {"", slug} and getattr(own, key) != getattr(values, key):
            warnings.append(
                _("Open WebUI's %(key)s replaced the one in %(main_file)s, %(replaced)s. Check it.")
                % {"key": key, "main_file": MAIN_FILE, "replaced": quoted(replaced)}
            )
    return edit(text, **values._asdict()), slug
