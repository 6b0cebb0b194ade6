from skillhub.tools.models import ApiDocument
from skillhub.tools.openapi.catalogue import Catalogue, Operation


def ids(user):
    catalogue = Catalogue("Shop", ["https://shop.example"], [], [Operation("GET", "/items", "items")]).to_json()
    return {"api_document_id": ApiDocument.objects.create(owner=user, title="Shop", catalogue=catalogue).pk}
