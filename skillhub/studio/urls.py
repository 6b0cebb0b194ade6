from django.urls import path

from skillhub.studio.views import editor, history, routing, starts

app_name = "studio"
urlpatterns = [
    path("skills/new", starts.new, name="new"),
    path("skills/start", starts.start, name="start"),
    path("skills/start/template", starts.from_starter, name="from-starter"),
    path("skills/<int:skill_id>", starts.skill, name="skill"),
    path("skills/<int:skill_id>/copy", starts.from_skill, name="from-skill"),
    path("chats/<uuid:chat_id>/skill", starts.from_chat, name="from-chat"),
    path("skills/<int:skill_id>/versions", history.history, name="history"),
    path("skills/<int:skill_id>/versions/<int:number>", history.history, name="version"),
    path("skills/<int:skill_id>/versions/<int:number>/restore", history.restore, name="restore-version"),
    path("drafts/<uuid:draft_id>", editor.editor, name="editor"),
    path("drafts/<uuid:draft_id>/writing", starts.writing, name="writing"),
    path("drafts/<uuid:draft_id>/keep", editor.keep, name="keep"),
    path("drafts/<uuid:draft_id>/open", editor.open_pane, name="open"),
    path("drafts/<uuid:draft_id>/save", editor.save, name="save"),
    path("drafts/<uuid:draft_id>/route", routing.try_message, name="try-message"),
    path("drafts/<uuid:draft_id>/examples", editor.add_examples, name="add-examples"),
    path("drafts/<uuid:draft_id>/examples/suggest", routing.suggest, name="suggest-examples"),
    path("drafts/<uuid:draft_id>/trial", editor.new_trial, name="new-trial"),
    path("drafts/<uuid:draft_id>/discard", editor.discard, name="discard"),
    path("drafts/<uuid:draft_id>/restore", editor.restore, name="restore-draft"),
    path("drafts/<uuid:draft_id>/file", editor.download, name="download"),
    path("drafts/<uuid:draft_id>/files/add", editor.add_file, name="add-file"),
    path("drafts/<uuid:draft_id>/files/upload", editor.upload, name="upload"),
    path("drafts/<uuid:draft_id>/files/move", editor.move_file, name="move-file"),
    path("drafts/<uuid:draft_id>/files/remove", editor.remove_file, name="remove-file"),
    path("drafts/<uuid:draft_id>/files/put-back", editor.put_back_file, name="put-back-file"),
]
