from skillhub.files import workspace


def ids(user):
    return {"file_id": workspace.save(user, "notes.txt", b"Private").pk}
