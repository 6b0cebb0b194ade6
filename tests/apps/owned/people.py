PERSON = "/admin/people/<int:person_id>"
ADMIN = ["/admin/people", "/admin/people/new", "/admin/data", PERSON]
ADMIN += [f"{PERSON}/{action}" for action in ("role", "reset", "remove", "restore", "erase")]


def ids(user):
    return {"person_id": user.pk}
