from django import template

from skillhub.teams.notifications import unread_count

register = template.Library()
register.simple_tag(unread_count)
