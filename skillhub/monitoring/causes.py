"""Each cause that `metrics.FAILURES` counts: what it means, and what to do about it."""

from django.utils.translation import gettext_lazy as _

CAUSES = {
    "model_key": (_("A model server refused the API key"), _("Enter a valid key under Models.")),
    "model_credit": (_("A model's account is out of credit"), _("Top it up, or make another model the default.")),
    "model_rate_limit": (
        _("A model server is limiting requests"),
        _("Ask the provider for a higher rate, or set limits under Token use."),
    ),
    "model_missing": (_("A server has no such model"), _("Check the model's name and address under Models.")),
    "model_unreachable": (
        _("A model server could not be reached"),
        _("Check that it is running, and its address under Models."),
    ),
    "model_server": (_("A model server failed or was overloaded"), _("Look at that server's log or status page.")),
    "model_broke_off": (
        _("A model fell silent or broke off"),
        _("If it is only slow, raise SKILLHUB_MODEL_TIMEOUT. Otherwise look at its log, and at any proxy before it."),
    ),
    "model_context": (
        _("A chat did not fit a model's window"),
        _("Skillhub tries again with less. If this is frequent, enter the model's window under Models."),
    ),
    "model_tools": (_("A model cannot use tools"), _("Make one that can the default, under Models.")),
    "model_other": (
        _("A model server refused a request"),
        _("The chat shows its user the server's words. Check the model's options under Models."),
    ),
    "interrupted": (
        _("An answer was interrupted"),
        _("A web process stopped while writing it. Its user can retry. If nobody stopped it, check its memory."),
    ),
    "call_failed": (
        _("A tool call failed"),
        _("Some always do, such as a page that is gone. The audit log shows which tools fail."),
    ),
    "call_unknown": (
        _("An action's outcome is unknown"),
        _("A worker or a service stopped in the middle of it. Its user was told to check, and nothing was repeated."),
    ),
    "token_limit": (_("Someone was refused at their token limit"), _("See who is at their limit under Token use.")),
    "crash": (
        _("Skillhub logged an error"),
        _("Search the log for the level “error”. Each such line says where in the code it happened."),
    ),
}
