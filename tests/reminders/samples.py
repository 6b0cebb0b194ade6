def calendar(*tasks):
    """Each task is its lines, with | between."""
    parts = (f"BEGIN:VTODO|DTSTAMP:20270101T000000Z|{each}|END:VTODO|" for each in tasks)
    return f"BEGIN:VCALENDAR|VERSION:2.0|PRODID:test|{''.join(parts)}END:VCALENDAR|".replace("|", "\r\n")
