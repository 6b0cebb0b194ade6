from skillhub.tools.models import ApiDocument


def ids(user):
    return {"api_document_id": ApiDocument.objects.create(owner=user, title="Shop").pk}
