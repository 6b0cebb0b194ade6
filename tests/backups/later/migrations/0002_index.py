from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("later", "0001_later")]
    operations = [migrations.RunSQL("CREATE INDEX later_titles ON chat_chat (title)")]
