"""Upkeep that every web process does now and then. Each is safe to run in several at once."""

from collections.abc import Callable

from django.contrib.sessions.backends.db import SessionStore

from skillhub.accounts.keys import claim_key
from skillhub.backups.upgrading import purge_old_backups
from skillhub.chat import indexing
from skillhub.chat.actions import purge_deleted_chats
from skillhub.chat.projects import purge_deleted_projects
from skillhub.connectors.actions import restart_stalled_downloads
from skillhub.evals.sweep import purge_old_test_runs, sweep_test_runs
from skillhub.files.reading import sweep_files
from skillhub.files.trash import purge_deleted_files
from skillhub.library.actions import purge_deleted_skills
from skillhub.library.drafts import purge_old_drafts
from skillhub.library.examples import purge_removed_examples
from skillhub.library.vectors import embed_backlog
from skillhub.mirrors.sweep import sweep_mirrors
from skillhub.monitoring.heartbeat import purge_old_signs
from skillhub.people.tidy import purge_personal_data
from skillhub.personal.contacts.actions import purge_contacts
from skillhub.personal.events.actions import purge_deleted_events
from skillhub.personal.health.sweep import sweep_health
from skillhub.personal.reminders.actions import purge_deleted_reminders
from skillhub.personal.reminders.copying import sweep_task_lists
from skillhub.personal.reminders.ringing import ring_due_reminders
from skillhub.sharing.curation import count_uses
from skillhub.shortcuts.actions import purge_deleted_shortcuts
from skillhub.shortcuts.sweep import follow_zones, sweep_shortcuts
from skillhub.teams.invitations import purge_old_invitations
from skillhub.teams.notifications import purge_old_notifications
from skillhub.tools.actions import purge_deleted_tools
from skillhub.tools.mcp.actions import purge_deleted_servers
from skillhub.tools.sandbox.actions import purge_deleted_shell_tools
from skillhub.transfer.sweep import sweep_imports
from skillhub.webapp.pushing import sweep_pushes

BY_SECONDS: dict[int, list[Callable[[], object]]] = {
    1: [ring_due_reminders],
    5: [sweep_shortcuts],
    10: [
        restart_stalled_downloads,
        sweep_imports,
        sweep_files,
        sweep_health,
        sweep_test_runs,
        sweep_pushes,
        sweep_task_lists,
        sweep_mirrors,
    ],
    60: [claim_key, follow_zones, indexing.catch_up, embed_backlog],
    600: [count_uses, purge_old_signs],
    3600: [
        purge_deleted_chats,
        purge_deleted_projects,
        purge_personal_data,
        purge_deleted_skills,
        purge_deleted_tools,
        purge_deleted_shell_tools,
        purge_deleted_servers,
        purge_deleted_files,
        purge_contacts,
        purge_deleted_events,
        purge_deleted_reminders,
        purge_deleted_shortcuts,
        purge_old_backups,
        purge_old_drafts,
        purge_removed_examples,
        purge_old_test_runs,
        purge_old_invitations,
        purge_old_notifications,
        SessionStore.clear_expired,
    ],
}
