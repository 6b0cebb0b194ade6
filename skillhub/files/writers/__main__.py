from base64 import b64encode
from importlib import import_module

from skillhub.files.child import Json, serve
from skillhub.files.writers import blocks


def write(job: Json, _: bytes) -> Json:
    title = " ".join(blocks.writable(job["title"]).split())
    writer = import_module(f"skillhub.files.writers.{job['format']}")
    return {"data": b64encode(writer.write(title, blocks.parse(job["content"], title))).decode()}


if __name__ == "__main__":
    serve(write)
