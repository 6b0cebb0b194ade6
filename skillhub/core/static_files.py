"""A stylesheet is served with those that it imports written into it, so a page needs one request and no build step."""

import re
from pathlib import Path
from typing import Any

from servestatic.storage import CompressedStaticFilesStorage

_IMPORT = re.compile(r'^@import "([\w-]+\.css)";$', re.MULTILINE)


def joined(sheet: Path) -> str:
    return _IMPORT.sub(lambda found: joined(sheet.with_name(found[1])), sheet.read_text("utf-8"))


class Storage(CompressedStaticFilesStorage):  # type: ignore[misc]
    def post_process(self, paths: dict[str, Any], dry_run: bool = False, **options: Any) -> Any:
        for sheet in () if dry_run else Path(self.location).glob("css/*.css"):
            sheet.write_text(joined(sheet), "utf-8")
        return super().post_process(paths, dry_run, **options)
