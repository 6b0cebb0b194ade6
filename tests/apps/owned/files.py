from skillhub.files import attachments


def ids(user):
    attachment = attachments.attach(user, "notes.txt", b"Private")
    return {"file_id": attachment.file_id, "attachment_id": attachment.pk}
