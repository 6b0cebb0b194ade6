from skillhub.personal.events.models import DeletedEvent


def ids(ada):
    text = "BEGIN:VEVENT\nUID:a\nDTSTART:20300506T090000Z\nEND:VEVENT\n"
    return {"deleted_event_id": DeletedEvent.objects.create(user=ada, event_id="a", text=text).pk}
