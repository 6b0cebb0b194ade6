"""Moving and copying. Neither ever replaces anything."""

from django.db.models import QuerySet, TextField, Value
from django.db.models.functions import Concat, Substr
from django.utils.translation import gettext as _

from skillhub.accounts.models import User
from skillhub.files import paths, quota, workspace
from skillhub.files.errors import WorkspaceError
from skillhub.files.models import File


def destination(source: File, typed: str, *, moving: bool) -> str:
    """As in a shell, a folder that exists or a closing slash means "into that folder"."""
    path = paths.clean(typed)
    there = workspace.at(source.owner, path)
    if not path or typed.rstrip().endswith("/") or (there and there.is_folder and there != source):
        path = paths.clean(paths.join(path, source.name))
    check_free(source, path, moving=moving)
    return path


def check_free(source: File, path: str, *, moving: bool) -> None:
    if paths.key(path).startswith(f"{source.key}/"):
        raise WorkspaceError(_("%(path)s cannot go inside itself.") % {"path": source.path})
    if (there := workspace.at(source.owner, path)) and not (moving and there == source):
        raise WorkspaceError(
            _("%(path)s already exists. Choose another name, or delete it first.") % {"path": there.path}
        )


def move(user: User, old: str, new: str) -> File:
    """`new` is the whole new path."""
    with workspace.changing(user):
        file = workspace.find(user, old)
        check_free(file, paths.clean(new), moving=True)
        relocate(file, workspace.below(user, file.path), workspace.with_folders(user, paths.clean(new)))
        file.save()
    return file


def relocate(file: File, inside: QuerySet[File], path: str) -> None:
    """Writes the paths of what is inside. The caller saves `file`."""
    for each in inside.values_list("path", flat=True):
        paths.clean(path + each[len(file.path) :])
    starts = {"path": (file.path, path), "key": (file.key, paths.key(path)), "folder_key": (file.key, paths.key(path))}
    inside.update(
        **{
            field: Concat(Value(new), Substr(field, len(old) + 1), output_field=TextField())
            for field, (old, new) in starts.items()
        }
    )
    file.place_at(path)


def copy(user: User, old: str, new: str) -> File:
    """Copies share their bytes, so they take no room."""
    with workspace.changing(user):
        source = workspace.find(user, old)
        check_free(source, paths.clean(new), moving=False)
        path, originals = workspace.with_folders(user, paths.clean(new)), [source, *workspace.below(user, source.path)]
        quota.check_count(user, len(originals))
        return File.objects.bulk_create(
            File(owner=user, content_id=each.content_id, size=each.size).place_at(
                paths.clean(path + each.path[len(source.path) :])
            )
            for each in originals
        )[0]
