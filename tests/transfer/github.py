"""GitHub's download addresses, as the replies of a `Service`. Anything else is a 404 page."""

from tests.support.files import zipped

NOT_FOUND = {"status": 404, "text": "<!DOCTYPE html><title>Not Found</title>", "content_type": "text/html"}


class GitHub(dict):
    def __init__(self, downloads):
        """As on GitHub, the contents come from another origin."""
        self.downloads = downloads

    def get(self, path, _=None):
        return super().get(path, NOT_FOUND)

    def publish(self, repository, files, ref="main", *, also_a_tag=False):
        top = f"{repository.partition('/')[2]}-{ref.replace('/', '-')}"
        archive = zipped({f"{top}/": "", **{f"{top}/{path}": data for path, data in files.items()}})
        for name in [ref, f"refs/heads/{ref}", *["HEAD"] * (ref == "main")]:
            self._redirect(f"/{repository}/archive/{name}.zip", f"/{repository}/zip/{name}", archive, "application/zip")
        for path, text in files.items():
            self._redirect(f"/{repository}/raw/{ref}/{path}", f"/{repository}/{ref}/{path}", text, "text/plain")
        if also_a_tag:
            self[f"/{repository}/archive/{ref}.zip"] = {"status": 300, "text": "Two refs have this name."}

    def _redirect(self, path, target, body, content_type):
        self[path] = {"status": 302, "headers": {"Location": self.downloads.origin + target}}
        self.downloads.replies[target] = {"body": body, "content_type": content_type}
