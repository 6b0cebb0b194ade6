from django.conf import settings
from django.db import models

from skillhub.teams.models import Team


class Removal(models.Model):
    """What is remembered about a removed person, until they are let back in or erased."""

    user = models.OneToOneField(settings.AUTH_USER_MODEL, models.CASCADE, primary_key=True, related_name="removal")
    # Nobody else was in these, so they come back with the person, or are erased with them.
    emptied_teams = models.ManyToManyField(Team, related_name="+")
    # Erasing takes many transactions. Once this is set there is no way back, and the hourly tidy finishes the job.
    erasing_since = models.DateTimeField(null=True)
