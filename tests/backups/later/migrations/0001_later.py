"""What a later version might do: add a table, fill it from secrets, and alter one whose rows it has just changed."""

import os

from django.db import migrations, models


def fill(apps, _):
    for tool in apps.get_model("tools.CustomTool").objects.all():
        apps.get_model("later.Note").objects.create(text=tool.headers, owner_id=tool.owner_id)
    apps.get_model("chat.Chat").objects.update(title="Upgraded")
    if os.environ.get("LATER_FAILS"):
        raise OSError("No space left on device")


class Migration(migrations.Migration):
    dependencies = [("tools", "0001_initial"), ("chat", "0002_initial")]
    operations = [
        migrations.CreateModel(
            "Note",
            [
                ("id", models.BigAutoField(primary_key=True)),
                ("text", models.TextField()),
                ("owner_id", models.BigIntegerField()),
            ],
        ),
        migrations.RunPython(fill),
    ]
