"""Invented people, in the forms that programs write."""


def card(*lines, version="3.0"):
    return "\r\n".join(["BEGIN:VCARD", f"VERSION:{version}", *lines, "END:VCARD", ""])


def person(name, *phones, more=()):
    return card(f"FN:{name}", *(f"TEL:{phone}" for phone in phones), *more)


IPHONE = card(
    "PRODID:-//Apple Inc.//iPhone OS 18.1//EN",
    "N:García;José;;;",
    "FN:José García",
    "ORG:Acme\\, Inc.;Sales",
    "item1.EMAIL;type=INTERNET;type=pref:jose@example.com",
    "item1.X-ABLabel:_$!<Other>!$_",
    "TEL;type=CELL;type=VOICE;type=pref:+44 7700 900123",
    "item2.TEL:020 7946 0018",
    "item2.X-ABLabel:Boat",
    "item3.ADR;type=HOME:;;1 Mill Lane\\nFlat 2;Leeds;;LS1 1AA;UK",
    "item3.X-ABADR:gb",
    "BDAY;X-APPLE-OMIT-YEAR=1604:1604-03-28",
    "X-SOCIALPROFILE;type=web:https://example.com/a,b;c",
    "PHOTO;ENCODING=b;TYPE=JPEG:" + "QUJD" * 10,
    " " + "REVG" * 18,
).encode()
ANDROID = card(
    "N;CHARSET=UTF-8;ENCODING=QUOTED-PRINTABLE:=E5=BC=A0;=E4=B8=89;;;",
    "FN;CHARSET=UTF-8;ENCODING=QUOTED-PRINTABLE:=E4=B8=89=20=E5=BC=",
    "=A0",
    "TEL;CELL;PREF:138 0013 8000",
    "PHOTO;ENCODING=BASE64;JPEG:QUJD",
    " REVG",
    "",
    version="2.1",
).encode()
OUTLOOK = card(
    "N;LANGUAGE=de;CHARSET=Windows-1252:Müller;Jörg",
    "FN;CHARSET=Windows-1252:Müller, Jörg",
    "TEL;WORK;VOICE:(030) 555 0111",
    "NOTE;ENCODING=QUOTED-PRINTABLE:Files in C:\\new=0D=0A=",
    "Ask: Tuesdays=0D=0A",
    "BDAY:19700102",
    "EMAIL;PREF;INTERNET:joerg@example.com",
    version="2.1",
).encode("cp1252")
GOOGLE = card(
    "FN:", "N:;;;;", "item1.EMAIL;TYPE=INTERNET:desk@example.com", "item1.X-ABLabel:", "CATEGORIES:a,b"
).encode()
FOURTH = card(
    "UID:urn:uuid:5d0f3c1e-0000-4000-8000-000000000001",
    "FN:Siobhán O’Brien",
    'TEL;VALUE=uri;TYPE="voice,home":tel:+1-202-555-0142',
    'ADR;LABEL="Gate: 4; left":;;4 Elm St;Salem;;;',
    "BDAY:--0229",
    "PHOTO:data:image/png;base64,QUJD",
    version="4.0",
).encode()
ALL = IPHONE + ANDROID + OUTLOOK + GOOGLE + FOURTH
