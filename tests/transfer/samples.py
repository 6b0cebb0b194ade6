"""Small skills, and the forms in which they travel."""

import io
import json
import zipfile

PARCEL_URL = "https://parcels.example/k3y-in-path/{code}?key=s3cret-key"
ANYLM = {
    "anylm-skills.json": json.dumps(
        {"custom": [{"name": "Parcel desk", "description": "Tracks.", "instructions": "Go.", "toolNames": ["track"]}]}
    ),
    "anylm-tools.json": json.dumps(
        {
            "custom": [
                {"name": "track", "kind": "http", "method": "POST", "url": PARCEL_URL, "params": [{"name": "code"}]}
            ]
        }
    ),
}
BROKEN = b"---\nname: broken\ndescription: Saved in Latin-1.\n---\nCaf\xe9\n"


def skill(name, body="Be brief.", more=""):
    return f"---\nname: {name}\ndescription: Helps with {name}.\n{more}---\n{body}\n"


def as_bytes(data):
    return data.encode() if isinstance(data, str) else data


def unzipped(data):
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return {path: archive.read(path) for path in archive.namelist()}


def lay_out(folder, files):
    for path, data in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_bytes(as_bytes(data))
    return folder


def files_in(folder):
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def upload_parts(files):
    """What the page's script sends."""
    listing = json.dumps([[path, len(as_bytes(data))] for path, data in files.items()])
    return {"listing": io.BytesIO(listing.encode()), "contents": io.BytesIO(b"".join(map(as_bytes, files.values())))}
