from io import BytesIO

from PIL import Image, ImageDraw, ImageFont


def picture():
    image, data = Image.new("RGB", (600, 140), "white"), BytesIO()
    ImageDraw.Draw(image).text((30, 30), "TOTAL 42.50", "black", ImageFont.load_default(64))
    image.save(data, "PNG")
    return data.getvalue()
