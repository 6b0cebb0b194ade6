"""Files as other programs write them."""

import zipfile
from io import BytesIO

from PIL import Image, ImageDraw
from reportlab.lib.utils import ImageReader
from reportlab.pdfgen.canvas import Canvas

from tests.support.files import zipped


def saved(thing, *args, **options):
    thing.save(output := BytesIO(), *args, **options)
    return output.getvalue()


def picture(*lines, size=(700, 260), mode="RGB", background="white", step=70):
    image = Image.new(mode, size, background)
    for number, line in enumerate(lines):
        ImageDraw.Draw(image).text((30, 30 + step * number), line, "black", font_size=40)
    return image


def pdf(*pages, **options):
    """Each page is a line of text, a scan, or a function that draws."""
    canvas = Canvas(output := BytesIO(), (500, 200), **options)
    for page in pages:
        if isinstance(page, str):
            canvas.drawString(20, 100, page)
        elif callable(page):
            page(canvas)
        else:
            canvas.drawImage(ImageReader(page), 0, 0, 500, 200)
            canvas.drawString(20, 5, "Scanned with Lens")
        canvas.showPage()
    canvas.save()
    return output.getvalue()


def unzipped(data):
    archive = zipfile.ZipFile(BytesIO(data))
    return {name: archive.read(name) for name in archive.namelist()}


def patched(data, part, *changes):
    parts = unzipped(data)
    for old, new in changes:
        assert old.encode() in parts[part]
        parts[part] = parts[part].replace(old.encode(), new.encode())
    return zipped(parts)


REPORT = """# Plan

Intro with **bold**, *italic*, ~~struck~~, `x < y` and a [link](https://example.com/a?b=1&c=2). Zażółć, Привет.

## 会议纪要

营业时间是九点。한국어, 日本語です。<b>not markup</b> &amp; more

3. Third
   - Nested
   - Again
4. Fourth

> Quoted

```python
if a < b:
    print("你好")
```

## Costs

| Item | Code | Price |
|---|---|--:|
| Tea<br>green | 007 | 1.50 |
| =1+1 | 12% | -3 |

1. Anew
"""
