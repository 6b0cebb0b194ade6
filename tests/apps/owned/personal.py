def ids(ada):
    return {"kind": "calendar"}
