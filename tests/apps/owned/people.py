def ids(user):
    return {"person_id": user.pk}
